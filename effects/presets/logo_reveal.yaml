description: A whirl of light that becomes a logo in its own colours, and then a name.
params: {logo: assets/emblem.svg, width: 3.2, word: fxreel, color: "#8cc4ff"}
duration: 6
step_rate: 60
background: {type: gradient, runs: outwards, color: [[0, "#10162c"], [1, "#04050b"]]}
camera: {position: [0, 0, 8], fov: 36}

emitters:
  dust:
    emit: {bursts: [{time: -0.3, count: 60000}]}
    shape: {type: circle, radius: 2, emit_from: edge, rotation: [90, 0, 0], random_position: 0.2}
    lifetime: {min: 5.9, max: 6.25}
    speed: 0
    forces:
      - {type: vortex, axis: [0, 0, 1], strength: {min: 2, max: 6}, grip: 3}
      - {type: turbulence, strength: {min: 3, max: 9}, size: 1.2, octaves: 3}
      - type: gather              # a stiff spring holds them against both
        target: {type: image, file: $logo, width: $width}
        strength:
          between:
            - [[0.5, 0], [1.1, 8], [1.6, 60], [2.9, 60], [2.9, 0]]
            - [[0.9, 0], [1.5, 6], [2, 60], [3.1, 60], [3.1, 0]]
      - type: gather
        target: {type: text, text: $word, height: 1.5, max_width: 7}
        strength: [[2.9, 0], [3.5, 9], [3.9, 60], [5.1, 60], [5.1, 0]]
        stagger: 0.3
    size: {min: 0.014, max: 0.03}
    color: $color
    over_life: {alpha: [[0.04, 0], [0.1, 1], [0.9, 1], [1, 0]]}
    material: {blend: additive, intensity: 0.8}

post: {bloom: {strength: 0.25}, tonemap: filmic, dither: true}
