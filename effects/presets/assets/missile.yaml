description: The second stage of a spell. A ball of light flies along +x, until it hits the ground.
params: {tint: "#ff8a30", ground: -1}
emitters:
  head:
    emit: {bursts: [{count: 1}]}
    lifetime: 3
    speed: 0
    velocity: [5.6, 2.4, 0]
    forces: [{type: gravity, strength: 8}]
    colliders: [{type: plane, position: [0, $ground, 0], die: true}]
    size: 0.6
    color: $tint
    material: {texture: glow, blend: additive, intensity: 14}
    trail: {length: 0.3, width: [[0, 0.35], [1, 0]], intensity: 0.3}
    light: {intensity: 1.2, range: 4}
  wisps:
    emit: {from: head, rate: 110}
    lifetime: {min: 0.25, max: 0.55}
    speed: {min: 0, max: 0.4}
    size: {min: 0.25, max: 0.45}
    angle: {min: 0, max: 360}
    color: $tint
    over_life: {size: [[0, 0.5], [1, 1.3]], alpha: [[0, 0.7], [1, 0]]}
    material: {texture: {choose: [smoke, smoke2]}, blend: additive, intensity: 1.2}
  glitter:
    emit: {from: head, rate: 130}
    lifetime: {min: 0.3, max: 0.9}
    speed: {min: 0.1, max: 0.8}
    inherit_velocity: 0.1
    acceleration: [0, -1, 0]
    size: {min: 0.015, max: 0.04}
    color: $tint
    over_life: {alpha: [[0.3, 1], [1, 0]]}
    material: {blend: additive, intensity: 9}
