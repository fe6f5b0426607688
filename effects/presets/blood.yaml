description: A hit that sprays mist and droplets, which stain the floor.
duration: 2
background: {type: gradient, color: [[0, "#3a3e45"], [0.5, "#70737a"], [0.56, "#7f8082"], [1, "#a3a19c"]]}
camera: {position: [0.2, 1.25, 2.9], look_at: [0.2, 0.55, 0], fov: 40}

emitters:
  drops:
    position: &wound [-0.95, 0.72, 0]
    rotation: &away [0, -8, -58]
    # A gush that dies down: these keys run from start to stop.
    emit: {start: 0.1, stop: 0.45, rate: {over_life: [[0, 4200], [0.25, 900], [1, 0]]}}
    shape: {type: cone, angle: 24, radius: 0.02, random_direction: 0.12}
    lifetime: 3
    speed: {between: [[[0.1, 1], [0.45, 0.3]], [[0.1, 4.6], [0.45, 2]]]}   # slower as it ebbs
    forces: [{type: gravity, strength: 7}, {type: drag, strength: 0.6}]
    colliders: [{type: plane, die: true}]
    size: {choose: [0.01, 0.012, 0.016, 0.02, 0.028, 0.045]}
    color: {between: ["#6e0408", "#b80c12"]}
    by_speed: {stretch: [[0, [1, 1]], [4, [0.8, 1.8]]]}
    material: {texture: droplet, facing: velocity, streak: 0.006}
    trail: {length: 0.06, segments: 5, width: [[0, 0.7], [1, 0]], color: "#c0c0c0"}

  splash:               # sheets of liquid that tear apart
    position: *wound
    rotation: *away
    emit: {bursts: [{time: 0.1, count: 16}]}
    shape: {type: cone, angle: 32, random_direction: 0.15}
    lifetime: {min: 0.4, max: 0.75}
    speed: {min: 1.5, max: 6.5}
    forces: [{type: gravity, strength: 4}, {type: drag, strength: 4}]
    size: {min: 0.45, max: 0.85}
    stretch: [0.8, 1.7]
    color: {between: ["#5a0306", "#94080e"]}
    over_life: {size: {keys: [[0, 0.2], [1, 1.1]], ease: [0.1, 0.7, 0.4, 1]}, alpha: [[0.7, 1], [1, 0]]}
    material:
      layers:
        - {texture: noise_cells, tiling: [1.5, 0.8], random_offset: true}
        - {texture: noise, tiling: 0.7, random_offset: true}
        - {texture: soft_disc, gain: 4}
      erosion: {over_life: [[0, 0.4], [0.6, 0.9], [1, 1]]}
      erosion_softness: 0.06
      intensity: 0.15
      facing: velocity

  mist:
    position: *wound
    rotation: *away
    emit: {bursts: [{time: 0.1, count: 14}]}
    shape: {type: cone, angle: 28}
    lifetime: {min: 0.5, max: 1.1}
    speed: {min: 0.5, max: 4.5}
    forces: [{type: gravity, strength: 1}, {type: drag, strength: 5}]
    size: {min: 0.6, max: 1}
    angle: {min: 0, max: 360}
    color: "#8a0a10"
    over_life:
      size: {keys: [[0, 0.2], [1, 1]], ease: [0.1, 0.7, 0.4, 1]}
      alpha: [[0, 0.7], [0.3, 0.2], [1, 0]]
    material: {texture: {choose: [smoke, smoke2, smoke3]}}

  stains:
    emit: {from: drops, when: death}
    inherit_size: true  # `size` multiplies the drop's
    lifetime: 100
    speed: 0
    size: {min: 3, max: 5.5}
    stretch: [1.4, 1]
    angle: {min: -25, max: 25}
    color: {between: ["#4a0205", "#70060a"]}
    over_life: {size: [[0, 0.3], [0.001, 0.9], [0.02, 1.1]]}
    material:
      layers: [{texture: noise, tiling: 0.6, random_offset: true}, {texture: soft_disc, gain: 6}]
      erosion: 0.8
      erosion_softness: 0.2
      intensity: 0.1    # the gain brightens colour as well as alpha
      facing: fixed
      normal: [0, 1, 0]
      order: -1

post: {vignette: 0.5, dither: true}
