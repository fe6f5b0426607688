description: A logo that crumbles into embers and blows away.
duration: 4
step_rate: 60
background: {type: gradient, runs: outwards, color: [[0, "#12142a"], [1, "#05060c"]]}
camera: {position: [0.1, 0.2, 8], look_at: [0.1, 0.2, 0], ortho_height: 4.4}

emitters:
  logo:
    emit: {bursts: [{time: 0, count: 70000}]}
    shape: {type: image, file: assets/letters.png, width: 5}   # on its pixels, in their colours
    lifetime: {min: 2.4, max: 3.95}
    speed: 0
    forces:
      - {type: turbulence, strength: 2.6, size: 0.8, octaves: 3, frequency: 0.4}
      - {type: wind, strength: 1.5, velocity: [0.9, 0.5, 0]}
      - {type: speed_limit, strength: 2}
    size: {min: 0.015, max: 0.035}
    over_life:
      speed: {keys: [[0.2, 0], [0.7, 1]], ease: smooth}   # each holds still until its time comes
      size: [[0.3, 1], [1, 0.4]]
      alpha: [[0.6, 1], [1, 0]]
    by_speed:           # the fast ones are smaller and warmer
      size: [[0, 1], [1.5, 0.75]]
      color: [[0.6, white], [2, "#ffd0a0"]]
    material: {blend: additive, intensity: {over_life: [[0.25, 0.3], [0.55, 1.8]]}}

post: {bloom: {strength: 0.3}, tonemap: filmic, dither: true}
