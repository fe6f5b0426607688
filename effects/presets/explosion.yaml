description: A fireball with a shock wave, sparks and smoke, all gone at the same instant.
duration: 2.5
background: {type: gradient, runs: outwards, color: [[0, "#23242b"], [1, "#0a0b0f"]]}
camera: {position: [0, 1.2, 9], look_at: [0, 0.45, 0], fov: 42}

# Every particle is born at 0.1 s and lives 2.2 s. Curves decide when each layer shows.
emitters:
  smoke:
    emit: {bursts: [{time: 0.1, count: 70}]}
    shape: {type: sphere, radius: 0.3, scale: [0.6, 1, 1]}
    lifetime: 2.2
    speed: {min: 3, max: 10.5}
    color: {between: ["#909090", white]}
    acceleration: [0, 1.2, 0]
    forces: [{type: drag, strength: 4}, {type: turbulence, strength: 1.6, size: 1.5}]
    size: {min: 1.7, max: 2.8}
    angle: {min: -50, max: 50}
    spin: {min: -20, max: 20}
    over_life:
      size: {keys: [[0, 0.2], [1, 1.15]], ease: [0, 0.75, 0.3, 0.9]}
      color: [[0, "#ff9040"], [0.12, "#a0502a"], [0.3, "#4d3a32"], [0.6, "#6a6766"]]
      alpha: [[0, 0], [0.08, 0.9], [0.5, 0.7], [1, 0]]
    material:
      texture: {choose: [smoke, smoke2, smoke3, smoke4]}
      erosion: {over_life: [[0.4, 0], [1, 0.6]]}
      erosion_softness: 0.6

  fireball:
    emit: {bursts: [{time: 0.1, count: 80}]}
    shape: {type: sphere, radius: 0.3, scale: [0.6, 1, 1]}
    lifetime: 2.2
    speed: {min: 2, max: 10}
    acceleration: [0, 1.6, 0]
    forces: [{type: drag, strength: 4.5}, {type: turbulence, strength: 1.6, size: 1.5}]
    size: {min: 1.3, max: 2.3}
    angle: {min: 0, max: 360}
    spin: {min: -50, max: 50}
    over_life:
      size: {keys: [[0, 0.25], [1, 1.1]], ease: [0, 0.85, 0.2, 0.95]}
      color: [[0, "#ffdf9a"], [0.07, "#ffa63d"], [0.22, "#ff7a1c"], [0.5, "#d83c08"]]
      alpha:
        between:        # each puff burns out at its own rate
          - [[0, 1], [0.06, 0.9], [0.22, 0]]
          - [[0, 1], [0.25, 0.8], [0.6, 0]]
    material:
      texture: {choose: [smoke, smoke2, smoke3, smoke4]}
      blend: additive
      sort: true        # among the smoke, so that smoke in front hides it
      intensity: {over_life: [[0, 0.8], [0.12, 3], [0.5, 1.8]]}
      erosion: {over_life: [[0.03, 0.1], [0.2, 0.55], [0.55, 0.95]]}
      erosion_softness: 0.6

  flash:
    emit: {bursts: [{time: 0.1, count: 1}]}
    lifetime: 2.2
    speed: 0
    size: 11
    color: "#ffc880"
    over_life:
      size: [[0, 0.3], [0.02, 1]]
      alpha: {keys: [[0, 1], [0.12, 0]], ease: [0.1, 0.7, 0.4, 1]}
    material: {texture: glow, blend: additive, intensity: 3}

  shock_wave:
    emit: {bursts: [{time: 0.1, count: 1}]}
    lifetime: 2.2
    speed: 0
    size: 12
    color: "#ffb070"
    over_life:
      size: {keys: [[0, 0.05], [0.25, 1]], ease: [0.1, 0.6, 0.4, 1]}
      alpha: {keys: [[0, 1], [0.17, 0]], ease: [0.2, 0.6, 0.5, 1]}
    material:
      layers: [{texture: noise, tiling: 2}]
      mask: ring
      blend: additive
      intensity: 2
      facing: fixed
      normal: [0.12, 1, 0.1]

  sparks:
    emit: {bursts: [{time: 0.1, count: 260}]}
    lifetime: 2.2
    speed: {min: 4, max: 17}
    forces: [{type: gravity, strength: 2.4}, {type: drag, strength: {min: 1.8, max: 3}}]
    size: {min: 0.02, max: 0.05}
    over_life:
      color: [[0, "#ffe2a8"], [0.3, "#ff9430"], [1, "#d82a08"]]
      alpha: {between: [[[0, 1], [0.45, 0]], [[0.5, 1], [1, 0]]]}
    material: {texture: spark, blend: additive, intensity: 6, facing: velocity, streak: 0.06}

post: {bloom: {strength: 0.25}, tonemap: filmic, dither: true}
