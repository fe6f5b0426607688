description: A shell hits the ground and throws earth, dust and embers upwards.
duration: 3
background:
  type: gradient
  color: [[0, "#33486a"], [0.62, "#9c9a96"], [0.7, "#857662"], [0.73, "#54452f"], [1, "#30251a"]]
camera: {position: [0, 0.9, 8.4], look_at: [0, 2.35, 0], fov: 42}

emitters:
  earth:
    emit: {bursts: [{time: 0.1, count: 1400}]}
    shape: {type: cone, angle: 27, radius: 0.35}   # upwards only
    lifetime: {min: 1.8, max: 2.8}
    speed: {min: 3, max: 12}
    acceleration: {min: [-1.2, -12, -1.2], max: [1.2, -8, 1.2]}   # random for each clod
    colliders: [{type: plane, bounce: 0.25, friction: 0.9}]
    size: {choose: [0.04, 0.05, 0.06, 0.08, 0.1, 0.2]}
    stretch: {min: [0.7, 0.7], max: [1.3, 1.3]}
    color: {between: ["#20160e", "#5a4630"]}
    angle: {min: 0, max: 360}
    spin: {min: -300, max: 300}
    over_life:
      size: [[0.8, 1], [1, 0]]
      spin: [[0.5, 1], [0.8, 0]]
    material:
      layers: [{texture: noise, tiling: 0.4, random_offset: true, gain: 2}]
      mask: soft_disc
      erosion: 0.35
      erosion_softness: 0.1

  jets:                 # unseen clods that lay fingers of dust
    emit: {bursts: [{time: 0.1, count: 22}]}
    shape: {type: cone, angle: 38, radius: 0.25}
    lifetime: {min: 0.35, max: 0.6}
    speed: {min: 9, max: 21}
    acceleration: {min: [-2, -8, -2], max: [2, -4, 2]}
    forces: [{type: drag, strength: 2.4}]
    size: 1
    alpha: 0
    over_life: {size: [[0, 1.3], [1, 0.45]]}

  dust:
    emit: {from: jets, rate: 42}   # along each living jet
    inherit_size: true
    inherit_velocity: 0.22
    lifetime: {min: 1.7, max: 2.4}
    speed: {min: 0, max: 0.6}
    acceleration: {min: [0, -1.5, 0], max: [0.8, -0.3, 0]}
    forces: [{type: drag, strength: 2.5}]
    colliders: [{type: plane, bounce: 0}]
    size: {min: 1.2, max: 1.9}
    color: {between: ["#57432f", "#a08765"]}
    angle: {min: -45, max: 45}
    spin: {min: -20, max: 20}
    over_life:
      size: {keys: [[0, 0.3], [1, 1.15]], ease: [0.1, 0.55, 0.4, 0.9]}
      alpha: [[0, 0.95], [0.3, 0.6], [1, 0]]
      color: [[0, "#a89888"], [0.6, white]]
    material: &puffs {texture: {choose: [smoke, smoke2, smoke3, smoke4]}}

  skirt:                # a ring of dust that rolls out along the ground
    position: [0, 0.2, 0]
    emit: {bursts: [{time: 0.1, count: 44}]}
    shape: {type: circle, radius: 0.3, emit_from: edge, mode: spread}
    lifetime: {min: 2, max: 2.8}
    speed: {min: 4, max: 8}
    acceleration: {min: [0, 0, 0], max: [0.3, 0.5, 0]}
    forces: [{type: drag, strength: 2.3}]
    size: {min: 1.5, max: 2.2}
    stretch: [1.25, 0.75]
    color: {between: ["#806b50", "#b09a7a"]}
    over_life:
      size: {keys: [[0, 0.25], [1, 1.1]], ease: [0.1, 0.55, 0.4, 0.9]}
      alpha: [[0, 0.8], [0.3, 0.4], [1, 0]]
    material: *puffs

  flash:
    position: [0, 0.6, 0.3]
    emit: {bursts: [{time: 0.1, count: 14}]}
    shape: {type: cone, angle: 45}
    lifetime: {min: 0.15, max: 0.35}
    speed: {min: 1, max: 6}
    size: {min: 1.4, max: 2.4}
    over_life:
      color: [[0, "#ffd080"], [1, "#ff4a10"]]
      alpha: [[0, 1], [1, 0]]
    material: {texture: flame, blend: additive, intensity: 1.3, facing: velocity}

  embers:
    emit: {bursts: [{time: 0.1, count: 90}]}
    shape: {type: cone, angle: 42, radius: 0.2}
    lifetime: {min: 0.4, max: 1.3}
    speed: {min: 5, max: 13}
    acceleration: {min: [-2, -12, -2], max: [2, -6, 2]}
    colliders: [{type: plane, die: true}]
    size: 0.04
    color: "#ff9a3c"
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {texture: spark, blend: additive, intensity: 6, facing: velocity, streak: 0.03}

post: {bloom: {strength: 0.3, threshold: 0.8}, vignette: 0.35, tonemap: filmic, dither: true}
