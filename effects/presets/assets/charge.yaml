description: The first stage of a spell. Light gathers at the origin.
params: {tint: "#ff8a30", seconds: 0.6}
emitters:
  streaks:
    emit: {rate: 220, stop: $seconds - 0.25}
    shape: {type: sphere, radius: 0.9, radius_thickness: 0.3}
    lifetime: 0.3
    speed: -0.5
    forces: [{type: radial, strength: -14}]
    size: 0.022
    color: $tint
    over_life: {alpha: [[0, 0], [0.7, 1], [1, 0.5]]}
    material: {blend: additive, facing: velocity, streak: 0.05, intensity: 6}
  core:
    emit: {bursts: [{count: 1}]}
    lifetime: $seconds + 0.12
    speed: 0
    size: 1.1
    spin: 160
    color: $tint
    over_life: {size: [[0, 0], [0.75, 0.7], [0.84, 1.2], [1, 0]]}
    material: {texture: star, blend: additive, intensity: 7}
    light: {intensity: {over_life: [[0, 0], [0.84, 1.5], [1, 0]]}, range: 4}
