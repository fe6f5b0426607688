description: A rigged figure runs, casts a spell and rests, with an aura rising from its skin.
duration: 6
prewarm: 1
step_rate: 60
background: "#000000"
camera: {position: [0, 1.5, 4.1], look_at: [0, 1.08, 0], fov: 38}

meshes:
  hero:
    file: assets/figure.fxm
    rotation: {keys: [[1.7, [0, 65, 0]], [2.5, [0, 12, 0]]], ease: smooth}
    animation:
      timeline:
        - {time: -1, clip: run}
        - {time: 2, clip: cast, loop: false}
      fallback: idle    # takes over when the cast ends
      crossfade: 0.4
    color: "#5a6484"
    metallic: 0.3
    roughness: 0.45
    rim: {color: "#40b0ff", intensity: 0.5}
    outline: {width: 2, color: [[2.4, "#50c8ff"], [2.7, "#ffe090"], [4.6, "#ffe090"], [5.6, "#50c8ff"]], alpha: 0.9}
    highlight: {color: "#ffe8b0", alpha: [[2.5, 0], [2.7, 0.7], [3.4, 0]]}
  ground:
    shape: plane
    scale: 11
    layers:
      - {texture: noise_cells, tiling: 7, offset: &stride [[-1, [0, 0]], [2, [4.4, -2.05]], [2.4, [4.7, -2.2]]]}
      - {texture: noise, tiling: 7, offset: *stride, gain: 2}
      - {texture: soft_disc}   # fades it into the dark
    color: "#686884"
    metallic: 0.5
  circle:
    shape: disc
    start: 2.6
    stop: 4.4
    position: [0, 0.01, 0]
    scale: {keys: [[2.6, 0.5], [4.4, 4]], ease: [0.1, 0.7, 0.3, 1]}
    texture: ring
    blend: additive
    color: "#ffb040"
    alpha: [[2.7, 1], [4.4, 0]]

lights:
  key: {type: directional, position: [-2, 4, 3], color: "#c0c8ff", intensity: 0.55, shadow: {softness: 0.06}}
  night: {type: ambient, color: "#6060b0", intensity: 0.07}
  orb:
    type: point
    attach: &hand {mesh: hero, bone: right_hand}
    position: [0, -0.12, 0.12]
    color: &mood [[2.4, "#40a8ff"], [2.7, "#ffb040"], [4.6, "#ffb040"], [5.6, "#40a8ff"]]
    intensity: [[2.5, 0.25], [2.75, 2.5], [4, 0.25]]

emitters:
  aura: &skin
    shape: {type: mesh, mesh: hero, emit_from: surface}   # follows the animated skin
    emit: {rate: 420}
    lifetime: {min: 0.4, max: 0.8}
    speed: 0.12
    forces:
      - {type: wind, strength: 3, velocity: [[1.7, [-1.7, 0.5, -0.8]], [2.5, [0, 1.1, -0.15]]]}
      - {type: turbulence, strength: 1.5, size: 0.4, frequency: 1.5}
    size: {min: 0.2, max: 0.38}
    color: *mood
    over_life: {size: [[0, 0.6], [0.4, 1], [1, 0.6]], alpha: [[0, 0], [0.25, 0.3], [1, 0]]}
    material: {texture: flame, blend: additive, facing: velocity, streak: 0.1, soft: 0.1}

  motes:
    <<: *skin
    emit: {rate: 160, bursts: [{time: 2.65, count: 700}]}
    lifetime: {min: 0.6, max: 1.5}
    speed: {between: [0.1, [[2.6, 0.4], [2.65, 6], [2.7, 0.4]]]}
    size: {min: 0.008, max: 0.02}
    over_life: {alpha: [[0.4, 1], [1, 0]]}
    material: {texture: spark, blend: additive, intensity: 7, facing: velocity, streak: 0.03}

  orb:
    attach: *hand
    position: [0, -0.12, 0.05]
    space: local
    emit: {rate: 20}
    lifetime: 0.2
    speed: 0
    size: {min: 0.3, max: 0.5}
    angle: {min: 0, max: 90}
    color: *mood
    over_life: {alpha: [[0, 0], [0.5, 1], [1, 0]]}
    material: {texture: {choose: [glow, star]}, blend: additive, intensity: 4}

post: {bloom: {strength: 0.25}, vignette: 0.4, tonemap: filmic, dither: true}
