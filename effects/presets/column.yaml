description: A pillar of light, from billboards that travel along the y axis only.
duration: 4
prewarm: 3
step_rate: 60
background: {type: gradient, color: [[0, "#04070d"], [0.75, "#08141c"], [1, "#050a0e"]]}
camera: {position: [0, 2.6, 7], look_at: [0, 1.75, 0], fov: 42}   # fixed

emitters:
  beam:
    position: [0, 0.3, 0]
    emit: {rate: 11}
    lifetime: {min: 1.8, max: 2.6}
    speed: 0
    velocity: {min: [0, 1.2, 0], max: [0, 2, 0]}
    size: {min: 2, max: 2.8}
    over_life:
      stretch: [[0, [1, 0.3]], [0.35, [0.9, 1.6]], [1, [0.7, 2]]]
      color: [[0, "#50ffd0"], [0.5, "#20b0ff"], [1, "#5050ff"]]
      alpha: [[0, 0], [0.1, 0.8], [0.5, 0.5], [1, 0]]
    material:
      layers:
        - {texture: noise_ridges, tiling: [0.8, 0.5], scroll: [0, -0.25], random_offset: true}
      mask: soft_disc
      blend: additive
      facing: upright   # turns about y alone, so it stays upright whatever the camera's tilt
      intensity: 0.55

  core:
    position: [0, 0.2, 0]
    emit: {rate: 22}
    lifetime: 2
    speed: 0
    velocity: [0, 2.2, 0]
    size: 0.55
    color: "#b0fff0"
    over_life:
      stretch: [[0, [1.5, 0.7]], [0.2, [1, 3.5]], [1, [0.4, 5]]]
      alpha: [[0, 0], [0.04, 0.18], [1, 0]]
    material: {blend: additive, facing: upright}

  motes:
    emit: {rate: 110}
    shape: {type: circle, radius: 1.15}
    lifetime: {min: 1, max: 2.4}
    speed: 0
    velocity: {min: [0, 0.8, 0], max: [0, 2.6, 0]}
    size: {min: 0.015, max: 0.035}
    color: {between: ["#70ffd8", "#80b8ff"]}
    over_life:
      speed: {keys: [[0, 0.2], [1, 1.7]], ease: smooth}   # they speed up
      stretch: [[0, [1, 1]], [1, [1, 14]]]
      alpha: [[0, 0], [0.15, 1], [1, 0]]
    material: {texture: spark, blend: additive, facing: upright, intensity: 4}

  halos:
    emit: {rate: 1.4}
    lifetime: 2.6
    speed: 0
    velocity: [0, 1.3, 0]
    size: 3
    spin: 60
    color: "#40e8ff"
    over_life:
      speed: [[0, 0], [0.5, 1.3]]
      size: [[0, 1], [1, 0.35]]
      alpha: [[0, 0], [0.12, 1], [1, 0]]
    material:
      layers: [{texture: noise_ridges, random_offset: true}]
      mask: ring
      blend: additive
      facing: fixed
      normal: [0, 1, 0]
      intensity: 2

  floor:
    emit: {pool: 1}
    lifetime: 1000
    speed: 0
    size: 6
    color: "#28d8d8"
    material: {texture: glow, blend: additive, facing: fixed, normal: [0, 1, 0], intensity: 0.9}

post: {bloom: {strength: 0.3}, tonemap: filmic, dither: true}
