# Saved with fxreel 0.3.0. Never edit anything in this folder.
version: 1
params: {word: Hi, rate: 20}
duration: 1
step_rate: 30
output: {size: [96, 54], fps: 5, retime: [[0, 0], [0.5, 0.2], [1, 1]]}
camera: {file: track.chan}
budget: {particles: 500, overdraw: 9}
lights:
  sun: {type: directional, position: [1, 3, 2], shadow: true}
background: "#405060"
meshes:
  tile: {file: tile.fxm, position: [-2.5, 0, 0], shader: tint.gdshader, uniforms: {tint: orange}}
  word: {shape: {type: text, text: "${word}!", depth: 0.2}}
  floor: {shape: plane, scale: 9, position: [0, -0.6, 0], blend: shadow}
effects:
  rain: {file: rain.yaml, position: [0, 1.5, 0], params: {rate: $rate * 2}}
emitters:
  motes:
    emit: {rate: {expr: $rate + 10 * sin(time)}}
    position: [0, 1, 0]
    size: 0.15
    color: {expr: "vec3(rand(0), 0.5, 1)"}
    forces: [{type: gravity}]
    colliders: [{type: mesh, mesh: word}]
