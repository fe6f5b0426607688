description: A drop falls into a pool. Shaders make the crown and its spray refract and glint.
params: {hit: 0.35}
duration: 2.5
background: black
output: {shading: sample}     # its glints are thinner than a pixel
camera: {position: [0, 1.7, 3.5], look_at: [0, 0.48, 0], fov: 33}

meshes:
  pool:
    shape: plane
    scale: 60
    shader: assets/pool.gdshader
    uniforms: {noise: noise, since: {expr: time - $hit}}
  crown:
    shape: sphere       # only its grid counts: the shader places every vertex
    start: $hit
    stop: $hit + 1.2
    shader: assets/crown.gdshader
    uniforms:
      noise: noise
      radius: {expr: "0.1 + 0.62 * sqrt(max(time - $hit, 0))"}
      height: {expr: "1.05 * sin(PI * pow(clamp((time - $hit) / 1.2, 0, 1), 0.6))"}
      tear: {expr: "smoothstep(0.3, 1.2, time - $hit) * 0.7"}

emitters:
  drop:
    position: [0, 2, 0]
    emit: {bursts: [{count: 1}]}
    lifetime: $hit
    speed: 0
    velocity: [0, -2 / $hit, 0]
    size: 0.22
    material: &wet {shader: assets/drop.gdshader, facing: velocity, streak: 0.012, order: 1}
  spray:
    position: [0, 0.1, 0]
    emit: {start: $hit, stop: $hit + 0.3, rate: {over_life: [[0, 1600], [1, 100]]}}
    shape: {type: cone, angle: 30, radius: 0.25, emit_from: edge, random_direction: 0.12}
    lifetime: 2
    speed: {min: 2.4, max: 4.2}
    forces: [{type: gravity, strength: 5}, {type: drag, strength: 0.4}]
    colliders: [{type: plane, die: true}]
    size: {expr: "0.014 + 0.07 * pow(rand(0), 3)"}     # many small, and few large
    material: *wet
  ripples:
    position: [0, 0.004, 0]
    emit: {from: spray, chance: 0.5}
    inherit_size: true
    lifetime: 0.6
    speed: 0
    size: 11
    color: "#b0e0ff"
    over_life: {size: {expr: sqrt(life)}, alpha: {expr: "0.22 * pow(1 - life, 2)"}}
    material: {texture: ring, facing: fixed, normal: [0, 1, 0], blend: additive, order: -1}

post: {bloom: {strength: 0.15}, tonemap: filmic, dither: true}
