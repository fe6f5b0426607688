description: A comet crosses the stars, with a blue ion tail and a golden one of dust.
duration: 5
prewarm: 3
step_rate: 60
background: {type: image, file: assets/nebula.png}
camera:
  position: {keys: [[0, [-2.4, 1, 9]], [5, [1, -0.5, 9]]]}
  look_at: {keys: [[0, [-2.4, 1, 0]], [5, [1, -0.5, 0]]]}
  fov: 40

emitters:
  stars:
    position: [0, 0, -14]
    emit: {bursts: [{time: -3, count: 1500}]}
    shape: {type: box, size: [44, 26, 10]}
    lifetime: 1000
    speed: 0
    size: {choose: [0.03, 0.03, 0.04, 0.04, 0.05, 0.09]}
    color: {between: ["#9db8ff", "#ffe2b8"]}
    alpha: {min: 0.15, max: 1}
    material: {blend: additive, intensity: 1.5}

  ion_tail:
    position: &path {keys: [[-3, [-3.4, 1.3, 0]], [5, [4.6, -2.2, 0]]]}
    emit: {rate: 300}
    shape: {type: sphere, radius: 0.12}
    lifetime: {min: 1.6, max: 3}
    speed: {min: 0, max: 0.3}
    inherit_velocity: {min: -2.2, max: -1}   # against the comet's motion
    forces: [{type: turbulence, strength: 0.12, size: 1.2}]
    size: {min: 0.05, max: 0.3}
    over_life:
      stretch: [[0, [1, 1]], [0.3, [1.2, 7]], [1, [2, 10]]]
      color: [[0, "#a8f0ff"], [0.3, "#3c9cff"], [1, "#3c40ff"]]
      alpha: [[0, 0.1], [0.3, 0.05], [1, 0]]
    material: {blend: additive, facing: velocity}

  dust_tail:
    position: *path
    emit: {rate: 60}
    lifetime: 3
    speed: {min: 0, max: 0.22}
    inherit_velocity: -1
    acceleration: {between: [[-0.3, 0, 0], [-0.2, -0.45, 0]]}   # lags behind in a curved fan
    size: {min: 1.4, max: 2.1}
    angle: {min: 0, max: 360}
    over_life:
      size: [[0, 0.2], [1, 1.2]]
      color: [[0, "#fff0d0"], [1, "#d8b080"]]
      alpha: [[0, 0.12], [0.3, 0.03], [1, 0]]
    material: {texture: smoke3, blend: additive}

  grains:
    position: *path
    emit: {rate: 320}
    lifetime: {min: 1, max: 3}
    speed: {min: 0.05, max: 0.45}
    inherit_velocity: -1
    acceleration: {between: [[0, 0, 0], [0, -0.45, 0]]}
    size: {min: 0.01, max: 0.03}
    color: {between: ["#ffd9a0", "#c0eaff"]}
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {blend: additive, intensity: 2.5}

  head:
    position: *path
    space: local
    emit: {rate: 12}
    lifetime: 0.5
    speed: 0
    size: {min: 0.6, max: 1.1}
    color: "#b8f4ff"
    over_life: {alpha: [[0, 0], [0.5, 0.7], [1, 0]]}
    material: {texture: glow, blend: additive, intensity: 1.4}

post: {bloom: {strength: 0.3}, tonemap: filmic, dither: true}
