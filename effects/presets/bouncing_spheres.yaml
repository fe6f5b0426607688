description: Five spheres bounce inside a cube, and vanish when they touch.
duration: 6
seed: 31
background: {type: gradient, runs: outwards, color: [[0, "#1b2233"], [1, "#07090f"]]}
camera:
  position: {keys: [[0, [3, 2.1, 6.5]], [6, [4.3, 2.1, 5.7]]]}
  look_at: [0, -0.15, 0]
  fov: 38

emitters:
  spheres:
    emit: {bursts: [{time: 0, count: 5}]}
    shape: {type: circle, radius: 1, emit_from: edge, mode: spread, rotation: [35, 0, 20], random_direction: 0.8}
    lifetime: 1000
    speed: {min: 1.8, max: 2.6}
    size: 0.56
    color: {choose: ["#ff5040", "#ffb830", "#40e080", "#40a8ff", "#d060ff"]}
    colliders:
      - {type: box, size: 3, inside: true, bounce: 1, radius_scale: 1}   # hit with their rims
    on_touch: die
    mesh: {shape: sphere, roughness: 0.3}   # a model in place of each sprite

  wakes:
    emit: {from: spheres, rate: 60}
    inherit_color: true
    lifetime: 0.45
    speed: 0
    size: 0.55
    over_life: {size: [[0, 1], [1, 0.2]], alpha: [[0, 0], [0.15, 0.06], [1, 0]]}
    material: {blend: additive, order: -1}

  knocks:
    emit: {from: spheres, when: collision}
    inherit_color: true
    lifetime: 0.35
    speed: 0
    size: 1.2
    over_life: {size: [[0, 0.45], [1, 1]], alpha: [[0, 0.5], [1, 0]]}
    material: {texture: ring, blend: additive}

  pops:
    emit: {from: spheres, when: death, count: 220}
    shape: {type: sphere, radius: 0.28, emit_from: surface}
    inherit_color: true
    lifetime: {min: 0.5, max: 1.3}
    speed: {min: 0.5, max: 4}
    forces: [{type: drag, strength: 2.5}, {type: gravity, strength: 1.5}]
    colliders: [{type: box, size: 3, inside: true}]
    size: {min: 0.02, max: 0.05}
    over_life: {alpha: [[0.3, 1], [1, 0]]}
    material: {texture: spark, blend: additive, intensity: 5, facing: velocity, streak: 0.04}

meshes:
  frame: {shape: cube, scale: 3, wireframe: 2, blend: alpha, lit: false, color: "#7fb0ff"}
  glass: {shape: cube, scale: 3, blend: additive, color: "#04080e", rim: {color: "#4080ff", intensity: 0.05}}
  floor: {shape: plane, position: [0, -1.51, 0], scale: 3, color: "#3c465c"}

lights:
  key: {type: directional, position: [0.3, 3, 0.8], intensity: 1.1, shadow: {softness: 0.15}}
  fill: {type: spot, position: [5, 1, 4], angle: 25, color: "#a0c0ff", intensity: 16}
  sky: {type: ambient, intensity: 0.08}

post: {bloom: {strength: 0.25}, tonemap: filmic, dither: true}
