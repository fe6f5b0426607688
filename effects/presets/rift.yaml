description: A portal whose whirlpool is a shader in polar coordinates.
duration: 4
loop: true
background: "#05040a"
camera: {position: [1.6, 1.5, 6], look_at: [0, 1.3, 0], fov: 33}

meshes:
  floor: {shape: plane, scale: 60, color: "#4c4860", roughness: 0.45}
  portal:
    shape: plane
    position: &middle [0, 1.4, 0]
    rotation: [90, 0, 0]
    scale: 3.2
    shader: assets/rift.gdshader
    uniforms:
      noise: noise
      colors: [[0, black], [0.18, "#1c0848"], [0.45, "#7a1fe0"], [0.7, "#ff5ad0"], [1, "#fff0e0"]]
      phase: {expr: fract(time / 4)}

emitters:
  motes:      # drawn in on spirals, and gone as they reach the middle
    position: *middle
    emit: {rate: 70}
    shape: {type: circle, radius: 2.1, radius_thickness: 0.45, rotation: [90, 0, 0], random_position: 0.1}
    offset: [0, 0, 0.12]
    lifetime: 2
    speed: 0
    forces:
      - type: field
        velocity: {expr: "vec3(mat2(-0.9, -1.5, 1.5, -0.9) * (position.xy - vec2(0, 1.4)), 0) / (0.3 + length(position.xy - vec2(0, 1.4)))"}
    size: {min: 0.012, max: 0.03}
    color: {between: ["#ff80d8", "#9a70ff"]}
    over_life:
      alpha: {expr: "smoothstep(0, 0.25, life) * smoothstep(1, 0.8, life) * smoothstep(0.2, 0.7, distance(position.xy, vec2(0, 1.4)))"}
    material: {blend: additive, facing: velocity, streak: 0.06, intensity: 3, order: 1}

lights:
  sky: {type: ambient, color: "#7070b0", intensity: 0.05}
  glow: {type: point, position: [0, 1.1, 0.5], color: "#b04cff", intensity: 2, flicker: {strength: 0.2, frequency: 4}, range: 8}

post: {bloom: {strength: 0.4}, tonemap: filmic, dither: true}
