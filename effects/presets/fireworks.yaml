description: Rockets that burst into coloured stars, trails and crackling glitter.
duration: 7
seed: 3
prewarm: 2.2
step_rate: 60
background: {type: gradient, color: [[0, "#03040c"], [0.7, "#0a1026"], [1, "#1c1a34"]]}
camera: {position: [0, 5, 19], look_at: [0, 6.8, 0], fov: 42}

emitters:
  rockets:
    emit: {rate: 1.7, stop: 4.3}
    shape: {type: line, length: 16, random_direction: 0.14}
    lifetime: {min: 1.1, max: 1.4}
    speed: {min: 9, max: 11.5}
    forces: [{type: gravity, strength: 6}]
    size: 0.1
    color: {choose: ["#ff4838", "#ffb440", "#48ff88", "#4890ff", "#e058ff", "#58e8ff"]}
    material: {blend: additive, intensity: 4}
    trail: {length: 0.35, width: [[0, 0.7], [1, 0.1]], intensity: 0.5}

  exhaust:
    emit: {from: rockets, rate: 110}     # along each living rocket
    lifetime: {min: 0.3, max: 0.9}
    speed: {min: 0, max: 0.5}
    acceleration: [0, -1.5, 0]
    size: 0.045
    color: "#ffb060"
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {blend: additive, intensity: 4}

  launch:
    emit: {from: rockets, when: birth}
    lifetime: 0.3
    speed: 0
    size: 3
    color: "#ff9040"
    over_life: {alpha: [[0, 0.6], [1, 0]]}
    material: {texture: glow, blend: additive}

  stars:
    emit: {from: rockets, when: death, count: 150}
    inherit_color: true
    inherit_velocity: 0.2
    lifetime: {min: 1.2, max: 1.7}
    speed: {min: 8.4, max: 10}
    forces: [{type: gravity, strength: 1.7}, {type: drag, strength: 1.9}]
    size: 0.1
    over_life: {alpha: [[0, 0.4], [0.12, 1], [0.6, 0.9], [1, 0]]}
    material: {blend: additive, intensity: 7}
    trail:              # its keys run from 0 at the star to 1 at the tail
      length: 0.55
      segments: 11
      width: [[0, 0.65], [1, 0.15]]
      color: [[0, white], [1, "#ffa060"]]
      intensity: 0.45

  flash:
    emit: {from: rockets, when: death}
    inherit_color: true
    lifetime: 0.7
    speed: 0
    size: 11
    over_life: {alpha: {keys: [[0, 0.7], [1, 0]], ease: [0.1, 0.7, 0.3, 1]}}
    material: {texture: glow, blend: additive}

  glitter:              # a sub-emitter of a sub-emitter
    emit: {from: stars, when: death, count: 2, max_alive: 600}
    lifetime: {min: 0.25, max: 0.8}
    speed: {min: 0.2, max: 0.9}
    acceleration: [0, -1, 0]
    size: {min: 0.15, max: 0.35}
    color: "#ffe2b0"
    over_life:
      alpha: {keys: [[0, 1], [0.2, 0.1], [0.4, 0.8], [0.55, 0.05], [0.75, 0.4], [0.9, 0]], ease: step}
    material: {texture: star, blend: additive, intensity: 2.5}

post: {bloom: {strength: 0.3, radius: 0.6}, tonemap: filmic, dither: true}
