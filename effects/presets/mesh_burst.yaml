description: An energy blast of keyframed meshes, tumbling debris and a flash of light.
duration: 2.5
background: "#000000"
camera: {position: [0, 3, 7.5], look_at: [0, 0.9, 0], fov: 42}

meshes:
  ground:
    shape: plane
    scale: 26
    layers: [{texture: noise, tiling: 6}, {texture: noise_cells, tiling: 9, gain: 2}, {texture: soft_disc}]
    color: "#707888"
    roughness: 0.6

  charge:               # start and stop bound when a mesh shows
    shape: sphere
    stop: 0.45
    position: [0, 0.7, 0]
    scale: [[0, 0.2, smooth], [0.3, 0.9, smooth], [0.45, 0.1]]
    lit: false
    texture: noise_ridges
    color: "#60c8ff"
    intensity: 4
    rim: {color: "#a0e8ff", intensity: 5, power: 2}

  dome:
    shape: sphere
    start: 0.4
    stop: 1.7
    scale: {keys: [[0.4, 0.3], [1.7, 5.6]], ease: [0.05, 0.8, 0.3, 1]}
    rotation: [[0.4, [0, 0, 0]], [1.7, [0, 60, 0]]]
    layers:
      - {texture: noise_ridges, tiling: [3, 2], scroll: [0, -0.6]}
      - {texture: noise, tiling: [2, 2], scroll: [0.2, -0.3]}
    blend: additive
    color: [[0.4, "#c0f4ff"], [0.7, "#30a0ff"], [1.6, "#4030ff"]]
    alpha: {keys: [[0.55, 1], [1.7, 0]], ease: [0.3, 0.7, 0.5, 1]}
    intensity: 1.6
    rim: {color: "#60c8ff", intensity: 8, power: 4}

  pillar:
    shape: tube
    start: 0.4
    stop: 1.3
    position: [0, 3, 0]
    scale: {keys: [[0.4, [0.1, 6, 0.1]], [0.55, [1.1, 6, 1.1]], [1.3, [0.1, 6, 0.1]]], ease: smooth}
    texture: noise_ridges
    tiling: [2, 0.6]
    offset: [[0.4, [0, 0]], [1.3, [0.3, -1.6]]]
    blend: additive
    color: "#90e0ff"
    alpha: [[0.8, 1], [1.3, 0]]
    intensity: 2
    rim: {intensity: 0, fade: -1, power: 0.7}   # fades towards its sides

  wave:
    shape: disc
    start: 0.4
    stop: 1.6
    position: [0, 0.03, 0]
    scale: {keys: [[0.4, 0.5], [1.6, 11]], ease: [0.1, 0.7, 0.4, 1]}
    texture: noise_ridges
    tiling: 3
    mask: ring
    blend: additive
    color: "#50b8ff"
    alpha: [[0.5, 1], [1.6, 0]]
    intensity: 1.2

lights:
  flash:
    type: point
    position: [0, 1.3, 0]
    color: "#70c8ff"
    intensity: [[0, 0.2], [0.38, 1.5], [0.44, 22, [0.1, 0.7, 0.3, 1]], [2.2, 0]]
  moon: {type: directional, position: [-3, 4, 2], color: "#8090c0", intensity: 0.7, shadow: true}
  night: {type: ambient, color: "#5060a0", intensity: 0.05}

emitters:
  debris:
    position: [0, 0.15, 0]
    emit: {bursts: [{time: 0.42, count: 70}]}
    shape: {type: cone, angle: 55, radius: 0.5}
    lifetime: 3
    speed: {min: 3, max: 8}
    forces: [{type: gravity, strength: 12}]
    colliders: [{type: plane, bounce: 0.3, friction: 0.7, radius_scale: 0.8}]
    on_touch: bounce    # the pieces also knock into each other
    size: {min: 0.05, max: 0.22}
    color: "#8890a0"
    over_life: {spin: [[0.35, 1], [0.55, 0]]}
    mesh:
      shape: cube
      scale: {min: 0.5, max: 1.3}
      rotation: {min: [0, 0, 0], max: [360, 360, 360]}
      tumble: {min: 200, max: 700}
      texture: noise

  sparks:
    position: [0, 0.3, 0]
    emit: {bursts: [{time: 0.42, count: 320}]}
    shape: {type: sphere, radius: 0.3, hemisphere: true}
    lifetime: {min: 0.6, max: 2}
    speed: {min: 3, max: 13}
    forces: [{type: drag, strength: 2.6}, {type: turbulence, strength: 3}]
    size: {min: 0.015, max: 0.04}
    color: {between: ["#b0f4ff", "#4080ff"]}
    over_life: {alpha: [[0.4, 1], [1, 0]]}
    material: {texture: spark, blend: additive, intensity: 7, facing: velocity, streak: 0.05}

  shock:                # never seen itself: it bends what is behind it
    position: [0, 0.7, 0]
    emit: {bursts: [{time: 0.42, count: 1}]}
    lifetime: 0.7
    speed: 0
    size: 15
    over_life: {size: {keys: [[0, 0.1], [1, 1]], ease: [0.1, 0.5, 0.5, 1]}, alpha: [[0, 1], [1, 0]]}
    material: {texture: ring, distortion: 0.07, soft: 1, order: 1}

post: {bloom: {strength: 0.3}, vignette: 0.4, tonemap: filmic, dither: true}
