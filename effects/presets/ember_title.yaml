description: A word that burns itself into the dark, letter by letter, and cools to embers.
params: {word: Embers, font: bold_italic, seconds: 2}
duration: 6.5
step_rate: 60
background: {type: gradient, runs: outwards, color: [[0, "#180c0a"], [1, "#050304"]]}
camera: {position: [0, 0.25, 8], look_at: [0, 0.25, 0], fov: 36}

emitters:
  letters:
    emit: {rate: 22000, start: 0, stop: $seconds}
    shape: &pen
      {type: text, text: $word, font: $font, height: 1.3, max_width: 7.2, write_on: [[0, 0], [$seconds, 1]]}
    lifetime: {min: 3.9, max: 4.45}
    speed: 0
    forces:
      - {type: turbulence, strength: 3, size: 0.5}
      - {type: wind, strength: 2, velocity: [0.3, 1.1, 0]}
    size: {min: 0.016, max: 0.04}
    over_life:
      speed: [[0.8, 0], [1, 1]]   # each lies still, until it drifts off at the end
      color: [[0, "#fff4d0"], [0.08, "#ffc050"], [0.3, "#ff7a1c"], [0.75, "#f04c10"], [1, "#ff6018"]]
      alpha: [[0.85, 1], [1, 0]]
    material: {blend: additive, intensity: {over_life: {between: [[[0, 2], [0.1, 0.5]], [[0, 3], [0.2, 1.2], [0.75, 1.4], [1, 4]]]}}}

  flames:
    emit: {rate: 260, start: 0, stop: $seconds}
    shape: *pen
    lifetime: {min: 0.25, max: 0.6}
    speed: 0
    velocity: {min: [-0.3, 0.6, 0], max: [0, 1.8, 0]}
    size: {min: 0.4, max: 0.8}
    over_life:
      size: [[0, 0.5], [0.3, 1], [1, 0.3]]
      color: [[0, "#ffd070"], [0.4, "#ff6a14"], [1, "#901004"]]
      alpha: [[0, 0], [0.15, 0.3], [1, 0]]
    material: {texture: flame, blend: additive, intensity: 1.5}

  sparks:
    emit: {rate: 420, start: 0, stop: $seconds}
    shape: {<<: *pen, random_direction: 1}
    lifetime: {min: 0.3, max: 1.1}
    speed: {min: 0.5, max: 3.5}
    forces: [{type: gravity, strength: 3}, {type: drag, strength: 1.5}]
    size: 0.022
    over_life: {color: [[0, "#fff0b0"], [0.4, "#ff9020"], [1, "#c02004"]], alpha: [[0.5, 1], [1, 0]]}
    material: {texture: spark, facing: velocity, streak: 0.04, blend: additive, intensity: 5}

post: {bloom: {strength: 0.4}, tonemap: filmic, dither: true}
