description: A 64-pixel healing spell in 16 colours, as a loop. Preview it with --enlarge 8.
duration: 1.6
loop: true
output: {size: [64, 64], fps: 15, snap: true, antialias: false}
background: "#1b1428"
blending: srgb
camera: {position: [0, 40, 100], ortho_height: 64}   # one unit is one pixel

emitters:
  circle:
    position: [0, -21, 0]
    emit: {bursts: [{count: 1, interval: 0.8}]}
    lifetime: 1.3
    speed: 0
    size: 50
    over_life: {size: [[0, 0.3], [0.4, 0.85], [1, 1]], color: [[0, "#fff8e8"], [0.3, "#a8f078"], [0.6, "#38b868"], [1, "#186058"]]}
    material: {texture: ring, facing: fixed, normal: [0, 1, 0], order: -1, ramp: {keys: [[0, transparent], [0.15, white]], ease: step}}

  wisps:                          # they wind upwards
    position: [0, -21, 0]
    emit: {bursts: [{count: 2, interval: 0.8}]}
    shape: {type: circle, radius: 14, emit_from: edge, mode: spread}
    lifetime: 1
    speed: 0
    velocity: [0, 40, 0]
    forces: [{type: vortex, strength: 95, radius: 1, pull: 5, grip: 60}]
    size: 3
    color: "#fff8e8"
    over_life: {size: [[0.7, 1], [1, 0.3]]}
    material: {texture: disc}
    trail:
      length: 0.35
      texture: square
      alpha: 1
      width: [[0, 1], [1, 0.1]]
      color: {keys: [[0, white], [0.15, "#a8f078"], [0.5, "#38b868"], [0.8, "#186058"]], ease: step}

  crosses:
    position: [0, -17, 0]
    emit: {rate: 5}
    shape: {type: circle, radius: 19}
    lifetime: {min: 0.8, max: 1.1}
    speed: 0
    velocity: {min: [0, 22, 0], max: [0, 36, 0]}
    size: 7
    material: {texture: assets/cross.png, filter: nearest, flipbook: {grid: [6, 1]}, order: 1}

  motes:
    position: [0, -21, 0]
    emit: {rate: 14}
    shape: {type: circle, radius: 20}
    lifetime: {min: 0.4, max: 0.9}
    speed: 0
    velocity: {min: [0, 15, 0], max: [0, 45, 0]}
    size: 1
    color: {choose: ["#a8f078", "#78e0f0", "#38b868"]}
    material: {texture: square, facing: velocity, streak: 0.05}

post:
  alpha_threshold: 0.5
  palette: assets/ember16.hex     # or any palette from Lospec
