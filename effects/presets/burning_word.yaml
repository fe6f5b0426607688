description: A word that catches fire. Set `word` to your own.
params: {word: BURN}
duration: 3.5
background: "#070608"
camera: {position: [0, 0.55, 6.6], look_at: [0, 0.55, 0], fov: 28}

fluids:
  fire:
    position: [0, 0.7, -0.1]
    size: [5.2, 2.8, 0.9]
    resolution: 224
    step_rate: 60
    buoyancy: 6
    vorticity: 2.5
    cooling: 3.2
    dissipation: 2
    combustion: {rate: 4, heat: 1.15, smoke: 0.8, expansion: 0.3}
    sources:
      - shape: {type: text, text: $word, height: 0.95, max_width: 4.2, letter_spacing: 0.08, position: [0, 0, -0.1]}
        strength: [[0, 0.5], [0.5, 1]]
        fuel: 1.6
        heat: 0.8
        noise: {strength: 1, size: 0.16, frequency: 3}
    forces: [{type: turbulence, strength: 5, size: 0.22, frequency: 2}]
    material: {color: "#484440", temperature: 2000, intensity: 10, fade_edges: 0.06, detail: 0.6}

emitters:
  letters:                        # glowing coals, in front of the flames
    emit: {bursts: [{count: 14000}]}
    shape: {type: text, text: $word, height: 0.95, max_width: 4.2, letter_spacing: 0.08}
    lifetime: 1000
    speed: 0
    size: 0.035
    color: {choose: ["#1c0a06", "#140806", "#100606", "#3c1006"]}
    material: {texture: disc, order: 1}

  rims:
    emit: {pool: 7000}
    shape: {type: text, text: $word, height: 0.95, max_width: 4.2, letter_spacing: 0.08, emit_from: edge}
    lifetime: {min: 0.4, max: 1}
    speed: 0
    size: 0.03
    color: {min: "#ff3c08", max: "#ff9020"}
    over_life: {alpha: [[0, 0], [0.5, 1], [1, 0]]}
    material: {blend: additive, intensity: 1.5, order: 2}

post: {bloom: {strength: 0.15}, tonemap: filmic, dither: true}
