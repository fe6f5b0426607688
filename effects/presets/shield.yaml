description: A force field, drawn by a shader, that dissolves with a burning edge.
params: {tint: "#3a9cff", ember: "#ff7420", hit: 0.7, burn: 2.4}
duration: 4
background: "#05070c"
camera: {position: [0, 1.5, 5.2], look_at: [0, 0.75, 0], fov: 34}

meshes:
  floor: {shape: plane, scale: 60, color: "#4a5060", roughness: 0.5}
  relic: {shape: torus, position: [0, 0.62, 0], scale: 0.8, rotation: {expr: "vec3(75, 35 * time, 0)"}, color: "#e0b060", metallic: 0.6, roughness: 0.35}
  shield:
    shape: sphere
    scale: 3.2
    shader: assets/shield.gdshader
    uniforms:
      tint: $tint
      ember: $ember
      noise: noise
      cut: {expr: "clamp((time - $hit) / $burn, 0, 1)"}

emitters:
  embers:     # on the circle where the shader's edge is, as its `left` has it
    position: {expr: "vec3(0, 1.6 * clamp(1.45 - 1.7 * (time - $hit) / $burn, 0, 1), 0)"}
    scale: {expr: "sqrt(1.02 - pow(clamp(1.45 - 1.7 * (time - $hit) / $burn, 0, 1), 2))"}
    emit: {rate: 520, start: $hit + 0.25 * $burn, stop: $hit + 0.85 * $burn}
    shape: {type: circle, radius: 1.6, emit_from: edge, random_position: 0.12}
    lifetime: {min: 0.3, max: 1.1}
    speed: {min: 0, max: 0.4}
    acceleration: [0, 0.9, 0]
    forces: [{type: turbulence, strength: 2.5, size: 0.6}, {type: drag}]
    size: {min: 0.012, max: 0.035}
    color: $ember
    over_life: {alpha: [[0, 1], [0.4, 0.7], [1, 0]]}
    material: {blend: additive, facing: velocity, streak: 0.03, intensity: 9}

lights:
  sky: {type: ambient, color: "#8090c0", intensity: 0.08}
  key: {type: spot, position: [2, 5, 3], look_at: [0, 0.4, 0], intensity: 12, angle: 17, softness: 1}
  field: {type: point, position: [0, 1.3, 0], color: $tint, intensity: {expr: "1.5 * smoothstep($hit + $burn * 0.8, $hit, time)"}, range: 7}
  fire: {type: point, position: [0, 1.2, 0.3], color: $ember, intensity: {expr: "1.6 * pow(sin(PI * clamp((time - $hit) / $burn, 0, 1)), 2)"}, flicker: {}, range: 7}

post: {bloom: {strength: 0.4}, tonemap: filmic, dither: true}
