description: A wood fire with licking flames, a bed of coals, embers and smoke.
duration: 5
prewarm: 3.5
step_rate: 60
background: {type: gradient, color: [[0, "#070a12"], [0.7, "#101018"], [1, "#120d0b"]]}
camera: {position: [0, 1.1, 3.4], look_at: [0, 0.85, 0], fov: 42}

emitters:
  ground_light:
    emit: {rate: 9}
    lifetime: 0.45
    speed: 0
    size: {min: 3.8, max: 4.8}
    color: "#ff6a1c"
    over_life: {alpha: [[0, 0], [0.5, 0.2], [1, 0]]}
    material:
      texture: glow
      blend: additive
      facing: fixed
      normal: [0, 1, 0]
      order: -3         # low orders are drawn first

  scorch:
    emit: {bursts: [{time: -3.5, count: 1}]}
    lifetime: 1000
    speed: 0
    size: 2.3
    color: "#181008"
    material: {texture: smoke2, blend: multiply, facing: fixed, normal: [0, 1, 0], order: -2}

  coals:
    position: [0, 0.03, 0]
    emit: {pool: 170}
    shape: {type: sphere, radius: 0.66, hemisphere: true, scale: [1, 0.22, 1]}
    lifetime: {min: 3, max: 6}
    speed: 0
    size: {min: 0.1, max: 0.22}
    angle: {min: 0, max: 360}
    color: {choose: ["#ff4a0c", "#b02406", "#ff8020", "#401008", "#200a06"]}
    over_life: {alpha: [[0, 0], [0.2, 1], [0.8, 1], [1, 0]]}
    material: {texture: {choose: [smoke, smoke3]}, intensity: 1.6, order: -1}

  logs:                 # one every 10 ms, each with the next place and angle of these keys
    position: {keys: [[-3.5, [-0.27, 0.17, 0.24]], [-3.49, [0.27, 0.17, 0.2]], [-3.48, [0.03, 0.07, 0.36]]]}
    emit: {bursts: [{time: -3.5, count: 1, interval: 0.01, cycles: 3}]}
    lifetime: 1000
    speed: 0
    size: 0.24
    stretch: [1, 4]
    angle: [[-3.5, -58], [-3.49, 55], [-3.48, 96]]
    material: {texture: assets/log.png}

  smoke:
    position: [0, 0.9, -0.1]
    emit: {rate: 9}
    shape: {type: cone, angle: 10, radius: 0.2}
    lifetime: 3.2
    speed: {min: 0.6, max: 0.9}
    forces: [{type: turbulence, strength: 0.4, size: 0.8}, {type: wind, strength: 0.5, velocity: [0.3, 0.7, 0]}]
    size: {min: 1.3, max: 1.9}
    angle: {min: 0, max: 360}
    spin: {min: -25, max: 25}
    over_life:
      size: [[0, 0.4], [1, 1.2]]
      color: [[0, "#a05a30"], [0.4, "#55504f"]]
      alpha: [[0, 0], [0.25, 0.28], [1, 0]]
    material: {texture: {choose: [smoke, smoke2, smoke3, smoke4]}}

  flames:
    position: [0, 0.3, 0]
    emit: {rate: 48}
    shape: {type: circle, radius: 0.36}
    lifetime: {min: 0.6, max: 1.05}
    speed: -0.22        # negative: inwards, so that the fire tapers
    velocity: {min: [0, 0.3, 0], max: [0, 1, 0]}
    acceleration: [0, 1.4, 0]
    forces: [{type: turbulence, strength: 1.2, size: 0.5, frequency: 1.4}]
    size: {min: 0.7, max: 1.05}
    stretch: {choose: [[1, 1], [-1, 1]]}   # half are mirrored
    angle: {min: -10, max: 10}
    over_life:
      stretch: [[0, [0.9, 0.6]], [0.4, [1, 1.3]], [1, [0.6, 1.4]]]
      color: [[0, "#ffb040"], [0.35, "#ff8a22"], [0.7, "#ff5510"], [1, "#d02806"]]
      alpha: [[0, 0], [0.15, 0.8], [0.6, 0.7], [1, 0]]
    material:
      texture: flame_sheet
      flipbook: {grid: [4, 4], fps: 16, random_start: true, interpolate: true}
      erosion: {over_life: [[0, 0.3], [0.4, 0.4], [1, 0.85]]}
      erosion_softness: 0.35
      blend: additive
      sort: true        # some flames are in front of the logs, and some behind
      intensity: 0.8

  embers:
    position: [0, 0.25, 0]
    emit: {rate: 26, bursts: [{time: 1, count: 30, interval: 2.3}]}
    shape: {type: cone, angle: 28, radius: 0.3}
    lifetime: {min: 1, max: 2.6}
    speed: {min: 0.5, max: 1.7}
    forces:
      - {type: turbulence, strength: 3.2, size: 0.55, frequency: 0.9}
      - {type: wind, strength: 1.4, velocity: [0.2, 0.9, 0]}
    size: {min: 0.008, max: 0.018}
    over_life:
      color: [[0, "#ffc060"], [1, "#ff3808"]]
      alpha: [[0, 0], [0.1, 1], [0.4, 0.6], [0.55, 1], [1, 0]]
    material: {texture: spark, blend: additive, intensity: 8, facing: velocity, streak: 0.035}

post: {bloom: {strength: 0.3, radius: 0.6}, vignette: 0.3, tonemap: filmic, dither: true}
