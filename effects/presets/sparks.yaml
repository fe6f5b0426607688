description: A grinder's shower of sparks that bounce, split and cool on the floor.
duration: 4
prewarm: 1.5
background: {type: gradient, color: [[0, "#07080c"], [0.55, "#101117"], [1, "#1a1716"]]}
camera: {position: [0.2, 1.1, 3.9], look_at: [0.2, 0.85, 0], fov: 40}

emitters:
  sparks:
    position: [-1.6, 1.05, 0]
    rotation: [0, 0, -58]         # tips the cone, which opens along +y, over to the right
    emit:
      rate: 420                   # particles a second, and on top of that...
      bursts: [{time: -1, count: {min: 40, max: 120}, interval: 0.7}]   # ...a spurt now and then
    shape: {type: cone, angle: 22}
    lifetime: {min: 0.6, max: 1.9}
    speed: {min: 1.5, max: 5.6}
    size: {min: 0.008, max: 0.02}
    forces:                       # applied in this order at every step
      - {type: gravity, strength: 7}
      - {type: drag, strength: 0.7}
    colliders:
      - {type: plane, bounce: 0.42, friction: 0.25}
    over_life:
      color: [[0, "#ffe9b8"], [0.3, "#ffab45"], [0.75, "#ff5a14"], [1, "#b81e05"]]
      alpha: [[0, 1], [0.7, 0.8], [1, 0]]
    by_speed:
      alpha: [[0, 0.35], [2.5, 1]]   # slow sparks are dimmer
    material:
      texture: spark
      blend: additive
      intensity: 7
      facing: velocity            # the sprite points where it is going...
      streak: 0.035               # ...and is longer by this many seconds of travel

  splinters:                      # a sub-emitter: born wherever a spark hits the floor
    emit: {from: sparks, when: collision, count: {min: 0, max: 2}}
    shape: {type: sphere, radius: 0, hemisphere: true, arc: 200, rotation: [0, -100, 0]}   # onwards
    inherit_color: true
    inherit_velocity: 0.4
    lifetime: {min: 0.1, max: 0.3}
    speed: {min: 0.4, max: 1.4}
    acceleration: [0, -5, 0]
    size: 0.008
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {texture: spark, blend: additive, intensity: 6, facing: velocity, streak: 0.03}

  flare:
    position: [-1.6, 1.05, 0]
    emit: {rate: 30}
    lifetime: 0.12
    speed: 0
    size: {min: 0.3, max: 0.6}
    angle: {min: 0, max: 90}
    color: "#ffc987"
    over_life: {alpha: [[0, 0], [0.3, 1], [1, 0]]}
    material: {texture: star, blend: additive, intensity: 2}

  floor_light:
    position: [0.7, 0, 0]
    emit: {rate: 8}
    lifetime: 0.4
    speed: 0
    size: {min: 3.6, max: 4.4}
    color: "#ff7a2a"
    over_life: {alpha: [[0, 0], [0.5, 0.05], [1, 0]]}
    material: {texture: glow, blend: additive, facing: fixed, normal: [0, 1, 0]}   # lies flat

post: {bloom: {strength: 0.35}, tonemap: filmic, dither: true}
