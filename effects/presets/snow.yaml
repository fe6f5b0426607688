description: Snow drifting on a night wind, from a far haze to flakes at the lens.
duration: 6
prewarm: 8
step_rate: 30           # slow, smooth motion needs few steps
background: {type: gradient, color: [[0, "#0a1226"], [0.65, "#1f3555"], [1, "#46628a"]]}
camera: {position: [0, 0, 7], look_at: [0, 0, 0], fov: 45}

emitters:
  far: &snow            # & names these settings, so that others can start from them
    position: [-2, 2, -7]
    emit: {rate: 1100}
    shape: {type: box, size: [30, 18, 8]}
    lifetime: 7
    speed: 0
    velocity: [0.4, -0.8, 0]
    size: {min: 0.025, max: 0.07}
    color: "#c4d6f5"
    alpha: {min: 0.25, max: 0.8}
    forces:
      - type: wind      # drags flakes towards the air's velocity, which gusts
        strength: {min: 0.8, max: 2}
        velocity: {keys: [[0, [0.3, -0.9, 0]], [3, [1.4, -1, 0]], [6, [0.3, -0.9, 0]]], ease: smooth}
      - {type: turbulence, strength: 0.8, size: 2, frequency: 0.25}
    over_life:
      alpha: [[0, 0], [0.12, 1], [0.88, 1], [1, 0]]

  flakes:
    <<: *snow           # all of the above, except...
    position: [-2, 2.5, 1]
    emit: {rate: 110}
    shape: {type: box, size: [16, 11, 6]}
    size: {min: 0.07, max: 0.2}
    color: "#f0f6ff"
    alpha: {min: 0.6, max: 1}
    angle: {min: 0, max: 60}
    spin: {min: -70, max: 70}
    material: {texture: snowflake, facing: fixed, normal: {min: [-1, -1, 0.7], max: [1, 1, 1]}}

  blurred:              # large and faint, like flakes too near to be in focus
    <<: *snow
    position: [-2, 2.5, 5]
    emit: {rate: 14}
    shape: {type: box, size: [9, 7, 1]}
    size: {min: 0.15, max: 0.3}
    alpha: {min: 0.06, max: 0.2}

post: {vignette: 0.45, dither: true}
