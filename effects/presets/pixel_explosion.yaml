description: A 64-pixel explosion in 16 colours. Preview it with --enlarge 8.
duration: 1.2
output: {size: [64, 64], fps: 15, snap: true, antialias: false}
background: "#1b1428"
blending: srgb
camera: {position: [0, 0, 100], ortho_height: 64}   # one unit is one pixel

emitters:
  flash:
    emit: {bursts: [{count: 1}]}
    lifetime: 0.13
    speed: 0
    size: 40
    over_life: {size: [[0, 0.45], [0.5, 1]], color: [[0, "#fff8e8"], [1, "#ffe066"]]}
    material: {texture: disc, order: 3}

  ring:
    emit: {bursts: [{time: 0.1, count: 1}]}
    lifetime: 0.2
    speed: 0
    size: 62
    color: "#fff8e8"
    over_life: {size: [[0, 0.7], [1, 1]]}
    material: {texture: ring, erosion: {over_life: [[0, 0.6], [1, 0.95]]}, order: -1}

  fire:                           # each ball burns down through the bands of its ramp
    emit: {bursts: [{time: 0.06, count: 10}]}
    shape: {type: circle, radius: 9, rotation: [90, 0, 0], mode: spread}
    offset: {min: [0, -2, -9], max: [0, -2, 9]}   # which lies in front
    lifetime: {min: 0.45, max: 0.7}
    speed: {min: 20, max: 85}
    acceleration: [0, 40, 0]
    forces: [{type: drag, strength: 7}]
    size: {min: 24, max: 34}
    over_life: {size: [[0, 0.8], [0.25, 1], [1, 0.5]]}
    material: &fire
      order: 2
      layers: [{texture: noise, tiling: 0.3, random_offset: true, gain: 1.4}]
      mask: soft_disc
      erosion: {over_life: [[0.15, 0], [1, 1]]}
      erosion_softness: 1
      ramp:
        keys: [[0, transparent], [0.1, "#b8283c"], [0.2, "#f0642c"], [0.38, "#ffa838"], [0.6, "#ffe066"], [0.85, "#fff8e8"]]
        ease: step

  core:
    emit: {bursts: [{time: 0.06, count: 1}]}
    offset: [0, 0, 20]
    lifetime: 0.36
    speed: 0
    size: 36
    over_life: {size: [[0, 1.1], [1, 0.6]]}
    material: *fire

  smoke:
    emit: {bursts: [{time: 0.2, count: 12}]}
    shape: {type: sphere, radius: 13}
    lifetime: {min: 0.6, max: 0.95}
    speed: {min: 10, max: 40}
    acceleration: [0, 35, 0]
    forces: [{type: drag, strength: 4}]
    size: {min: 20, max: 30}
    over_life: {size: [[0, 0.7], [0.35, 1], [1, 0.6]]}
    material:
      texture: smoke
      erosion: {over_life: [[0.4, 0], [1, 0.9]]}
      ramp: {keys: [[0, transparent], [0.1, "#3c3050"], [0.4, "#645878"], [0.8, "#9c94b0"]], ease: step}

  sparks:
    emit: {bursts: [{time: 0.06, count: 16}]}
    heading: {min: 0, max: 360}
    lifetime: {min: 0.35, max: 0.8}
    speed: {min: 90, max: 135}
    acceleration: [0, -40, 0]
    forces: [{type: drag, strength: 4.5}]
    size: 1
    over_life: {color: [[0, "#fff8e8"], [0.4, "#ffa838"], [1, "#b8283c"]]}
    material: {texture: square, facing: velocity, streak: 0.06, order: 1}

post:
  alpha_threshold: 0.5
  palette: assets/ember16.hex     # or any palette from Lospec
