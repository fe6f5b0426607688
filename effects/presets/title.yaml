description: A word that gathers out of golden dust, holds, and blows away.
params: {word: FOLLOW, color: "#ffb54d", accent: "#ff5a2e", font: bold}
duration: 5
step_rate: 60
background: {type: gradient, runs: outwards, color: [[0, "#161226"], [1, "#05050b"]]}
camera: {position: [[0, [0, 0, 8.6]], [5, [0, 0, 7.8]]], fov: 36}

emitters:
  letters:
    emit: {bursts: [{time: -0.6, count: 50000}]}
    shape: {type: circle, radius: 2.2, emit_from: edge, scale: [2, 1, 0.6], rotation: [35, 0, 10], random_position: 0.5}
    lifetime: {min: 4.9, max: 5.55}
    speed: 0.2
    forces:
      - type: turbulence          # calm while the word holds
        strength: [[0, 5], [1.3, 4], [2, 0.25], [3.1, 0.25], [3.9, 4]]
        size: 1.4
        octaves: 3
      - type: wind
        strength: {min: 0.2, max: 3}   # light and heavy grains part
        velocity: [[2.8, [0, 0, 0]], [3.3, [3, 1.2, 0.4]]]
      - type: gather              # it forms, and lets go, from left to right
        target: {type: text, text: $word, font: $font, height: 1.25, max_width: 7.4}
        strength:
          between:
            - [[0, 0], [0.9, 12], [2.9, 20], [3.1, 0]]
            - [[0.3, 0], [1.4, 9], [2.9, 30], [3.4, 0]]
        stagger: 0.55
    size: {min: 0.012, max: 0.034}
    color: {between: [$color, white]}
    over_life: {alpha: [[0.08, 0], [0.2, 1], [0.82, 1], [1, 0]]}
    by_speed:                     # what flies is hotter
      color: [[0, $color], [0.4, $color], [3, $accent]]
    material: {blend: additive, intensity: [[0.8, 1.8], [2, 0.8], [3.2, 0.8], [3.9, 2]]}

  glints:
    emit: {rate: 22, start: 1.7, stop: 3}
    shape: {type: text, text: $word, font: $font, height: 1.25, max_width: 7.4, emit_from: edge}
    lifetime: 0.5
    speed: 0
    size: {min: 0.2, max: 0.55}
    over_life: {size: {keys: [[0, 0], [0.4, 1], [1, 0]], ease: smooth}}
    material: {texture: star, blend: additive, intensity: 2.5}

post: {bloom: {strength: 0.3}, tonemap: filmic, dither: true}
