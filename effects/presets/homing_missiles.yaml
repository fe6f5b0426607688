description: A salvo that fans out, curls back, and runs down a dodging target.
duration: 3.6
background: {type: gradient, color: [[0, "#0c1630"], [1, "#3a3450"]]}
camera: {position: [0, 0.4, 12], look_at: [0, 0.4, 0], fov: 36}

emitters:
  target:
    position:
      keys: [[0, [2, 2.2, 0]], [1, [4.4, 1, 0]], [2, [3, -1.2, 0]], [3.6, [4.6, 1.4, 0]]]
      ease: spline
      constant_speed: true
    space: local
    emit: {pool: 1}
    lifetime: 100
    speed: 0
    size: 0.5
    color: "#60e0ff"
    material: {texture: ring, blend: additive, intensity: 2}

  missiles:
    position: [-5, -1.6, 0]
    emit: {rate: 13, start: 0, stop: 0.95}
    shape: {type: cone, angle: 50, rotation: [0, 0, -45]}
    lifetime: 3
    speed: {min: 4, max: 5.5}
    forces:
      - {type: turbulence, strength: 9, size: 1.5, frequency: 2}
      - {type: seek, target: {emitter: target}, strength: {over_life: [[0.05, 20], [0.22, 200], [0.45, 700]]}, radius: 0.3, die: true}
    over_life: {speed: [[0, 1], [0.45, 2]]}
    size: 0.24
    color: "#ffe0b8"
    material: {texture: spark, facing: velocity, streak: 0.04, blend: additive, intensity: 6}
    trail:                        # smoke that stays where it was left
      length: 1.3
      segments: 48
      width: [[0, 0.25], [0.15, 0.9], [1, 2.6]]
      color: [[0, "#ffb060"], [0.08, "#c8e0ff"], [1, "#98b0ff"]]
      alpha: [[0, 1], [0.5, 0.6], [1, 0]]
      tile_length: 2.5
      layers: [{texture: noise, tiling: [0.25, 1], random_offset: true, gain: 1.4}]
      erosion: [[0.2, 0], [1, 0.6]]
      erosion_softness: 0.6
      blend: alpha
      intensity: 0.1

  fire:
    emit: {from: missiles, when: arrival, count: 12}
    lifetime: {min: 0.3, max: 0.6}
    speed: {min: 1, max: 3.5}
    forces: [{type: drag, strength: 6}]
    size: {min: 0.7, max: 1.2}
    angle: {min: 0, max: 360}
    over_life:
      size: [[0, 0.4], [0.3, 1], [1, 1.3]]
      color: [[0, "#fff0c0"], [0.25, "#ff9030"], [1, "#601008"]]
      alpha: [[0, 0.7], [1, 0]]
    material: {texture: smoke, blend: additive, intensity: 2.5, erosion: {over_life: [[0.2, 0], [1, 0.7]]}}
  sparks:
    emit: {from: missiles, when: arrival, count: 40}
    lifetime: {min: 0.3, max: 0.9}
    speed: {min: 2, max: 7}
    forces: [{type: drag, strength: 2.5}, {type: gravity, strength: 3}]
    size: 0.035
    over_life: {color: [[0, "#fff0c0"], [1, "#ff5010"]], alpha: [[0.5, 1], [1, 0]]}
    material: {texture: spark, facing: velocity, streak: 0.04, blend: additive, intensity: 5}

post: {bloom: {strength: 0.25}, tonemap: filmic, dither: true}
