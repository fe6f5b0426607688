description: Roiling magic from only 16 particles, each two scrolling textures under a mask.
duration: 5
prewarm: 4
background: {type: gradient, runs: outwards, color: [[0, "#140b26"], [1, "#04030a"]]}
camera: {position: [0, 0, 5.6], look_at: [0, 0, 0], fov: 42}

emitters:
  cloud:
    emit: {pool: 16}
    shape: {type: sphere, radius: 1, scale: [1.7, 0.45, 0.5]}
    lifetime: {min: 2, max: 3.6}
    speed: 0.08
    size: {min: 3, max: 4.2}
    angle: {min: 0, max: 360}
    color: {choose: ["#8a3cff", "#b040ff", "#4a5cff", "#30b0ff", "#ff48c8"]}
    over_life:
      size: [[0, 0.5], [1, 1.1]]
      alpha: {keys: [[0, 0], [0.4, 1], [1, 0]], ease: smooth}
    material:
      # The layers multiply. At different scales they slide through each other, and never
      # show the same shape twice. The mask stays still and hides the square's edges.
      layers:
        - {texture: noise_ridges, tiling: 0.7, scroll: [0, 0.5], random_offset: true}
        - texture: noise
          tiling: {over_life: [[0, [1.5, 1.5]], [1, [1.1, 1.1]]]}
          scroll: [0, 0.5]
          random_offset: true
          gain: 1.6
      mask: soft_disc
      erosion: 0.12
      blend: additive
      intensity: 0.6

post: {bloom: {strength: 0.4}, tonemap: filmic, dither: true}
