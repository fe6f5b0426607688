description: A bolt that leaps from a caster to three targets in turn, and lights the ground.
params: {glow: "#4a7dff", core: "#d8e8ff"}
duration: 2
background: "#04050a"
camera: {position: [0, 2.4, 8.2], look_at: [0, 0.85, 0], fov: 36}
lights:
  sky: {type: ambient, color: "#8090c0", intensity: 0.12}
meshes:
  floor: {shape: plane, scale: 60, color: "#565c78", roughness: 0.6}
  a: &target {shape: sphere, position: [-1, 1.5, -0.8], scale: 0.55, color: "#8890a0", roughness: 0.4}
  b: {<<: *target, position: [1.2, 0.45, 1]}
  c: {<<: *target, position: [3.5, 1.7, -0.5]}

beams:
  first: &bolt
    from: [-3.8, 1.1, 0.5]
    to: {mesh: a}
    start: 0.15
    duration: 1.1
    reach: {over_life: [[0, 0], [0.08, 1]]}
    width: {over_life: [[0, 0.3], [0.15, 0.2], [1, 0.12]]}
    intensity: {over_life: [[0.08, 9], [0.2, 4], [0.45, 6], [0.6, 3], [0.7, 5], [1, 0]]}
    ramp: [[0, transparent], [0.1, "#1020a010"], [0.8, $glow], [0.97, $core]]   # a white-hot core
    over_length: {width: [[0, 0.5], [0.3, 1], [1, 0.7]]}
    bend: [0, 0.25, 0]
    jitter: {strength: 0.4, frequency: 14, gain: 0.62}
    branches: 5
    color: "#a0b8ff"
    light: {intensity: {over_life: [[0.08, 3], [0.3, 1.5], [1, 0]]}, count: 2, range: 6}
  second: {<<: *bolt, from: {mesh: a}, to: {mesh: b}, start: 0.3}
  third: {<<: *bolt, from: {mesh: b}, to: {mesh: c}, start: 0.45}

emitters:
  caster:
    position: [-3.8, 1.1, 0.5]
    emit: {rate: 40, start: 0, stop: 1.15}
    lifetime: 0.12
    speed: 0
    size: {min: 0.6, max: 1.5}
    angle: {min: 0, max: 90}
    color: $glow
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {texture: star, blend: additive, intensity: 6}
  sparks_a: &sparks
    attach: {mesh: a}
    emit: {bursts: [{time: 0.24, count: 70}], rate: 70, start: 0.24, stop: 1.1}
    shape: {type: sphere, radius: 0.5, emit_from: surface}
    lifetime: {min: 0.2, max: 0.7}
    speed: {min: 1, max: 4.5}
    forces: [{type: gravity, strength: 6}, {type: drag, strength: 2}]
    colliders: [{type: plane}]
    size: 0.025
    over_life: {color: [[0, $core], [1, $glow]], alpha: [[0.4, 1], [1, 0]]}
    material: {texture: spark, facing: velocity, streak: 0.04, blend: additive, intensity: 6}
  sparks_b: {<<: *sparks, attach: {mesh: b}, emit: {bursts: [{time: 0.39, count: 70}], rate: 70, start: 0.39, stop: 1.25}}
  sparks_c: {<<: *sparks, attach: {mesh: c}, emit: {bursts: [{time: 0.54, count: 70}], rate: 70, start: 0.54, stop: 1.4}}

post: {bloom: {strength: 0.45}, tonemap: filmic, dither: true}
