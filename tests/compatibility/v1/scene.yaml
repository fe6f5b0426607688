# Saved with format version 1. Never edit anything in this folder.
version: 1
params: {heat: 2}
duration: 1
seed: 3
prewarm: 0.5
output: {size: [128, 72], fps: 10}
background: {type: gradient, runs: outwards, color: [[0, "#203050"], [1, black]]}
camera:
  position: {keys: [[0, [0, 1.5, 4]], [1, [1, 1.5, 4]]], ease: smooth}
  look_at: [0, 0.7, 0]
  shake: {strength: 0.01, frequency: 5}
water: {height: -0.1, texture: noise, texture_size: 3, drift: [0.5, 0]}
meshes:
  arm:
    file: arm.fxm
    position: [-1.3, 0, 0]
    scale: 0.8
    animation: {timeline: [{time: 0, clip: bend}, {time: 0.6, clip: slide, crossfade: 0.3}]}
    outline: {color: gold, width: 1}
  stone: {shape: cube, position: [1.3, 0.2, 0], scale: 0.5, texture: tile.png}
lights:
  sun: {type: directional, position: [2, 4, 3], shadow: {softness: 0.2}}
  glow: {type: point, attach: {mesh: arm, bone: elbow}, flicker: {strength: 0.5}}
emitters:
  fire:
    emit: {rate: 40, bursts: [{time: 0.2, count: {min: 5, max: 9}}]}
    shape: {type: cone, angle: 15, radius: 0.2}
    lifetime: {min: 0.4, max: 0.8}
    speed: $heat * 0.5 + 0.5
    size: {choose: [0.4, 0.6]}
    color: {between: [orange, "#ff3300"]}
    over_life: {alpha: [[0, 0], [0.2, 1, smooth], [1, 0]], size: {from: 0.5, to: 1.5}}
    forces: [{type: turbulence, size: 0.5, frequency: 1}, {type: drag, strength: {over_life: [[0, 0], [1, 2]]}}]
    material: {texture: flame_sheet, flipbook: {grid: [4, 4], interpolate: true}, blend: additive}
  embers:
    emit: {from: fire, when: death, count: 1, chance: 0.5}
    acceleration: [0, -9, 0]
    colliders: [{type: plane, bounce: 0.6}]
    trail: {length: 0.2}
sprites:
  timer: {texture: disc, height: 0.2, position: [0.7, 0.35], fill: {keys: [[0, 0], [0.6, 1]], loop: true}}
post: {bloom: {strength: 0.2}, tonemap: filmic}
