description: A wand's tip draws loops of glittering dust.
duration: 5
prewarm: 2.5
step_rate: 60
background: {type: gradient, runs: outwards, color: [[0, "#1a1238"], [1, "#050510"]]}
camera: {position: [0, 0.3, 6.5], look_at: [0, -0.1, 0], fov: 42}

emitters:
  dust:
    position: &sweep
      keys: [[-2.5, [1.9, 0.2, 0]], [0, [-1.9, 0.2, 0]], [2.5, [1.9, 0.2, 0]], [5, [-1.9, 0.2, 0]]]
      ease: smooth
    orbit: &loops {radius: 1.3, speed: 216, rotation: [65, 0, 0]}
    emit: {rate: 3500}
    shape: {type: sphere, radius: 0.05}
    lifetime: {min: 0.8, max: 2.6}
    speed: {min: 0, max: 0.35}
    inherit_velocity: 0.1
    forces:
      - {type: turbulence, strength: 0.9, size: 0.6, octaves: 2}
      - {type: gravity, strength: {min: 0, max: 0.5}}
      - {type: drag, strength: 1.6}
    size: {min: 0.008, max: 0.028}
    over_life:
      color: [[0, "#ffe6a0"], [0.25, "#ffb060"], [0.55, "#ff62c0"], [1, "#5a6cff"]]
      alpha: [[0, 1], [0.6, 0.7], [1, 0]]
    material: {blend: additive, intensity: 3}

  glints:
    position: *sweep
    orbit: *loops
    emit: {rate: 70}
    shape: {type: point, random_position: 0.15}
    lifetime: {min: 0.8, max: 2.2}
    speed: {min: 0.1, max: 0.7}
    forces: [{type: gravity, strength: 0.35}, {type: drag, strength: 1.2}]
    size: {min: 0.15, max: 0.55}
    color: {choose: ["#fff0c0", "#ffc0e8", "#b0d0ff"]}
    spin: {min: -40, max: 40}
    over_life:          # twinkles
      size: {keys: [[0, 0], [0.1, 1], [0.25, 0.3], [0.4, 0.9], [0.55, 0.25], [0.7, 0.7], [1, 0]], ease: smooth}
    material: {texture: star, blend: additive, intensity: 2.5}

  haze:
    position: *sweep
    orbit: *loops
    emit: {per_distance: 9}
    lifetime: 2
    speed: 0.1
    size: {min: 0.9, max: 1.4}
    angle: {min: 0, max: 360}
    over_life:
      size: [[0, 0.3], [1, 1.1]]
      color: [[0, "#ff9a60"], [0.4, "#c040e0"], [1, "#3040ff"]]
      alpha: [[0, 0], [0.05, 0.14], [1, 0]]
    material: {texture: smoke, blend: additive}

  tip:
    position: *sweep
    orbit: *loops
    space: local
    emit: {pool: 1}
    lifetime: 1000
    speed: 0
    size: 1.1
    spin: 50
    color: "#ffeec0"
    material: {texture: star, blend: additive, intensity: 4}

post: {bloom: {strength: 0.35}, tonemap: filmic, dither: true}
