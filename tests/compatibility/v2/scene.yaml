# Saved with fxreel 0.2.0. Never edit anything in this folder.
version: 1
params: {word: Hi}
duration: 1
step_rate: 30
output: {size: [96, 54], fps: 5}
camera: {position: {keys: [[0, [0, 1, 5]], [0.5, [1, 1, 5]], [1, [1, 2, 5]]], ease: spline}}
move: {orbit: {radius: 0.1}}
meshes:
  tiles: {file: tiles.fxm, position: [-2.2, 0, 0], scale: 0.6, double_sided: true}
beams:
  bolt:
    from: {mesh: tiles}
    to: [2, 1, 0]
    bend: [0, 0.5, 0]
    width: 0.15
    over_length: {width: [[0, 1], [1, 0.5]]}
    jitter: {strength: 0.1}
    branches: 2
    ramp: [[0, transparent], [1, skyblue]]
fluids:
  fire:
    position: [2, 0, 0]
    size: [1.5, 2, 1.5]
    resolution: 16
    sources: [{shape: {type: sphere, radius: 0.3}, position: [2, -0.5, 0], fuel: 1, heat: 1}]
    material: {intensity: 3, light_scale: 0.5, self_shadow: 2, fade_edges: 0.2}
emitters:
  word:
    emit: {bursts: [{count: 300}]}
    shape: {type: sphere, radius_thickness: 0.5}
    lifetime: 2
    forces: [{type: gather, strength: 12, target: {type: text, text: $word}}]
  seekers:
    emit: {rate: 4, min_alive: 2}
    shape: {type: beam, beam: bolt}
    forces: [{type: seek, target: [0, -1, 0]}, {type: thrust}, {type: drift, velocity: [0, 0.2, 0]}]
    trail: {length: 0.3}
