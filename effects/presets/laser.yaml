description: A laser that charges, fires, and drags a molten scar across the ground.
params: {glow: "#ff2a3c", core: "#ffe8d8"}
duration: 3
background: {type: gradient, runs: outwards, color: [[0, "#140c14"], [1, "#040306"]]}
camera: {position: [0, 2.2, 8], look_at: [0, 0.9, 0], fov: 36}

beams:
  ray:
    from: {emitter: muzzle}
    to: {emitter: impact}
    start: 0.6
    stop: 2.3
    reach: [[0.6, 0], [0.68, 1]]
    width: {over_life: [[0, 0.9], [0.12, 0.42], [0.9, 0.42], [1, 0]]}
    over_length: {width: [[0, 0.3], [0.06, 1], [1, 0.8]]}
    tile_length: 5
    layers: [{texture: noise, tiling: [0.5, 0.5], scroll: [0, 2.5], gain: 1.4}]   # energy runs down it
    ramp: [[0, "#ff000000"], [0.55, $glow], [0.8, $glow], [1, $core]]
    intensity: 3.5

emitters:
  muzzle:
    position: [-3.3, 2.2, 0]
    emit: {rate: 30, stop: 2.25}
    lifetime: 0.15
    speed: 0
    size: [[0, 0.1], [0.55, 1], [0.6, 2.8], [0.8, 1.5]]
    angle: {min: -15, max: 15}
    color: $glow
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {texture: star, blend: additive, intensity: 5}
  charge:
    position: [-3.3, 2.2, 0]
    emit: {rate: 220, stop: 0.35}
    shape: {type: sphere, radius: 0.9, emit_from: surface}
    lifetime: 0.3
    speed: -3
    size: 0.03
    color: $glow
    over_life: {alpha: [[0, 0], [0.6, 1]]}
    material: &streak {texture: spark, facing: velocity, streak: 0.05, blend: additive, intensity: 6}
  motes:                          # shed by the beam
    emit: {rate: 200}
    shape: {type: beam, beam: ray}
    lifetime: {min: 0.3, max: 0.7}
    speed: {min: 0.2, max: 0.9}
    size: 0.03
    color: $glow
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {blend: additive, intensity: 5}
  impact:
    position: &aim {keys: [[0.6, [0.3, 0, 1.6]], [1.5, [2.4, 0, 0.8]], [2.3, [2.8, 0, -1.6]]], ease: spline}
    emit: {rate: 50, start: 0.68, stop: 2.25}
    lifetime: 0.1
    speed: 0
    size: {min: 1, max: 2.2}
    angle: {min: 0, max: 90}
    color: "#ff9060"
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {texture: star, blend: additive, intensity: 3}
  sparks:
    position: *aim
    emit: {rate: 600, start: 0.68, stop: 2.25}
    shape: {type: cone, angle: 60, rotation: [0, 0, -25]}
    lifetime: {min: 0.25, max: 0.7}
    speed: {min: 1.5, max: 6.5}
    forces: [{type: gravity}, {type: drag, strength: 1}]
    colliders: [{type: plane, bounce: 0.4}]
    size: 0.022
    over_life: {color: [[0, $core], [0.3, "#ffa030"], [1, $glow]], alpha: [[0.5, 1], [1, 0]]}
    material: *streak
  scar:
    position: *aim
    emit: {per_distance: 70, start: 0.68, stop: 2.3}
    shape: {type: circle, radius: 0.08}
    lifetime: {min: 0.7, max: 1.5}
    speed: 0
    size: {min: 0.15, max: 0.4}
    over_life: {color: [[0, "#ffd090"], [0.25, "#ff5010"], [1, "#500400"]], alpha: [[0.4, 0.6], [1, 0]]}
    material: {texture: smoke, facing: fixed, normal: [0, 1, 0], blend: additive, intensity: 1.5}

post: {bloom: {strength: 0.4}, tonemap: filmic, dither: true}
