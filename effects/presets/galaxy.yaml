description: A spiral galaxy of a million stars, wound up by a vortex.
duration: 4
prewarm: 2
step_rate: 5            # a vortex keeps circles exactly, so long steps will do
background: "#04040c"
camera:
  position: {keys: [[0, [0, 7.2, 8.6]], [4, [0.5, 6.5, 8.4]]]}
  look_at: [0, -0.95, 0]
  up: [0.2, 1, 0]
  fov: 40

emitters:
  arms: &arms
    # A straight bar of stars. The inner ones go round sooner, which winds it into two arms:
    # fast during the prewarm, and slowly once the clip begins.
    scale: [1, 0.08, 1]   # flattens all into a disc
    emit: {bursts: [{time: -2, count: 560000}]}
    shape: {type: sphere, radius: 1, scale: [4.5, 0.1, 0.7], random_position: 1.25}
    lifetime: 1000
    speed: 0
    forces:
      - &whirl {type: vortex, strength: [[-0.2, 12.5], [0, 0.45]], radius: 1.7, grip: 40}
      - {type: turbulence, strength: [[-0.6, 0], [-0.4, 2.2], [-0.2, 0]], size: 0.25, octaves: 3, frequency: 0}
      - {type: drag, strength: [[-0.2, 0], [-0.1, 50], [0, 0]]}
    size: 0.011
    color: {between: ["#4f7dff", "#d0dcff"]}
    alpha: 0.4
    material: {blend: additive}

  disc:                 # older, yellower stars between the arms
    <<: *arms
    emit: {bursts: [{time: -2, count: 320000}]}
    shape: {type: sphere, radius: 2.7, random_position: 2.7}   # thins out towards its rim
    forces: [*whirl]
    color: {between: ["#ffc896", "#7c98ff"]}
    alpha: 0.2

  bulge:
    <<: *arms
    emit: {bursts: [{time: -2, count: 115000}]}
    shape: {type: sphere, radius: 0.7, scale: [1.2, 5, 1.2], random_position: 0.8}
    forces: [*whirl]
    color: "#ffd2a0"

  nurseries:            # pink knots of gas along the arms
    <<: *arms
    emit: {bursts: [{time: -2, count: 900}]}
    shape: {type: sphere, radius: 1, scale: [5, 0.1, 0.4], random_position: 0.5}
    size: {min: 0.02, max: 0.14}
    color: {choose: ["#ff5c9c", "#ff80c0", "#a0c8ff", "#e0ecff"]}
    alpha: {min: 0.2, max: 1}
    material: {texture: glow, blend: additive, intensity: 2.5, order: 2}

  lanes:                # dust on the arms' inner edges
    <<: *arms
    rotation: [0, 14, 0]
    emit: {bursts: [{time: -2, count: 1100}]}
    shape: {type: sphere, radius: 1, scale: [4.4, 0.1, 0.1], random_position: 0.3}
    size: {min: 0.15, max: 0.5}
    angle: {min: 0, max: 360}
    color: "#6a3c26"
    alpha: {min: 0.1, max: 0.5}
    material: {texture: smoke4, blend: multiply, facing: fixed, normal: [0, 1, 0], order: 1}

  core:
    emit: {pool: 2}
    lifetime: 1000
    speed: 0
    size: 2.6
    stretch: [1, 0.7]
    color: "#ffd9a8"
    material: {texture: glow, blend: additive, intensity: 1.2, order: 2}

  sky:
    emit: {bursts: [{time: -2, count: 2998}]}
    shape: {type: sphere, radius: 30, emit_from: surface, hemisphere: true, rotation: [-130, 0, 0]}
    lifetime: 1000
    speed: 0
    size: {choose: [0.04, 0.05, 0.06, 0.07, 0.14]}
    color: {between: ["#a0b8ff", "#ffe0c0"]}
    alpha: {min: 0.2, max: 1}
    material: {blend: additive, intensity: 1.5}

post: {bloom: {strength: 0.3}, tonemap: filmic, dither: true}
