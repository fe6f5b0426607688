description: The third stage of a spell. It bursts on the ground, at the origin.
params: {tint: "#ff8a30"}
duration: 1
emitters:
  flash:
    position: [0, 0.25, 0]
    emit: {bursts: [{count: 1}]}
    lifetime: 0.6
    speed: 0
    size: 2.8
    color: $tint
    over_life: {alpha: [[0, 1], [0.2, 0.3], [1, 0]]}
    material: {texture: glow, blend: additive, intensity: 10, soft: 0.3}
    light: {intensity: 3, range: 5}
  ring:
    position: [0, 0.02, 0]
    emit: {bursts: [{count: 1, interval: 0.12, cycles: 2}]}
    lifetime: 0.7
    speed: 0
    size: 2.8
    color: $tint
    over_life: {size: {expr: "1 - pow(1 - life, 3)"}, alpha: {expr: "pow(1 - life, 3)"}}
    material: {texture: ring, facing: fixed, normal: [0, 1, 0], blend: additive, intensity: 3}
  sparks:
    emit: {bursts: [{count: 130}]}
    shape: {type: cone, angle: 65, radius: 0.05}
    position: [0, 0.03, 0]
    lifetime: {min: 0.4, max: 1.1}
    speed: {min: 1.5, max: 6}
    forces: [{type: gravity, strength: 7}, {type: drag, strength: 1.5}]
    colliders: [{type: plane, bounce: 0.4}]
    size: 0.025
    color: $tint
    over_life: {alpha: [[0.4, 1], [1, 0]]}
    material: {texture: spark, facing: velocity, streak: 0.035, blend: additive, intensity: 9}
  flames:
    emit: {rate: [[0, 160], [0.15, 60], [0.6, 0]]}
    shape: {type: cone, angle: 25, radius: 0.25}
    lifetime: {min: 0.4, max: 0.7}
    speed: {between: [[[0, 1], [0.6, 0.3]], [[0, 4], [0.6, 1]]]}   # these count from the hit
    forces: [{type: drag, strength: 3}]
    size: {min: 0.5, max: 0.9}
    angle: {min: 0, max: 360}
    color: $tint
    over_life: {size: [[0, 0.5], [1, 1.2]]}
    material: {texture: {choose: [smoke, smoke3]}, erosion: {over_life: [[0, 0], [1, 1]]}, erosion_softness: 0.6, blend: additive, intensity: 1.6, soft: 0.2}
