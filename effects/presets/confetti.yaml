description: An endless shower of coloured paper, from 500 recycled particles.
duration: 6
prewarm: 0.4
blending: srgb          # mix colours as 8-bit game engines do
background: {type: gradient, runs: outwards, color: [[0, "#23264a"], [1, "#0a0a18"]]}
camera: {position: [10, 0, 30], look_at: [10, 0, 10], fov: 45}

emitters:
  burst:
    position: [10, 0, 10]
    emit: {pool: 500}
    # With no shape, particles leave one point in all directions.
    lifetime: {min: 1, max: 5}
    speed: {min: 1, max: 5}
    size: 0.25
    color: {min: [0, 0, 0, 1], max: [1, 1, 1, 1]}   # each channel is random by itself
    stretch: [1.3, 2.2]
    angle: {min: 0, max: 360}
    spin: {min: -300, max: 300}                     # degrees a second
    over_life:
      size: [[0, 0], [0.04, 1], [0.88, 1], [1, 0]]
      # Flipping the width back and forth makes paper tumble; `between` keeps them out of step.
      stretch:
        between:
          - {keys: [[0, [1, 1]], [0.2, [-1, 1]], [0.4, [1, 1]], [0.6, [-1, 1]], [0.8, [1, 1]], [1, [-1, 1]]], ease: smooth}
          - {keys: [[0, [1, -1]], [0.25, [-1, 1]], [0.5, [1, -1]], [0.75, [-1, 1]], [1, [1, -1]]], ease: smooth}
    material:
      texture: square
      blend: alpha             # sorted back to front
      intensity: 1.25
      attenuation: [0, 0, 1]   # Direct3D's point size: frame height * size / distance
      pixel_size: {min: 0}
