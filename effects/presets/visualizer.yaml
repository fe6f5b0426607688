description: A ring that moves to music, with sparks on its beats. Give it your own track.
params: {music: assets/beat.wav, low: "#ff3d8b", high: "#3dd2ff"}
audio: $music                     # the clip is as long as this
step_rate: 60
background: {type: gradient, runs: outwards, color: [[0, "#150f2a"], [1, "#04040a"]]}
camera: {position: [0, 0, 8], fov: 40}

emitters:
  ring:                           # the bass swells it
    space: local
    scale: {audio: $music, band: [40, 150], min: 1, max: 1.3}
    emit: {rate: 16000, start: -1}
    shape: {type: circle, radius: 1.15, emit_from: edge, rotation: [90, 0, 0], random_position: 0.015}
    lifetime: {min: 0.4, max: 1}
    speed: {audio: $music, band: [400, 2000], min: 0, max: 0.6}
    forces: [{type: turbulence, strength: 2.2, size: 0.5, frequency: 1}, {type: drag, strength: 1.5}]
    size: 0.022
    over_life: {color: [[0, white], [0.25, $high], [1, "#5030ff"]], alpha: [[0, 1], [1, 0]]}
    material: {blend: additive, intensity: {audio: $music, band: [400, 2000], min: 0.6, max: 2.2}}

  core:
    emit: {pool: 1}
    lifetime: 100000
    speed: 0
    size: 3.4
    color: $low
    material: {texture: glow, blend: additive, intensity: {audio: $music, band: [40, 150], min: 0.05, max: 1.8}}

  beats:                          # each kick throws a wave of sparks
    emit: {bursts: [{count: 1500, onsets: {audio: $music, band: [40, 150]}}]}
    shape: {type: circle, radius: 1.45, emit_from: edge, rotation: [90, 0, 0]}
    lifetime: {min: 0.5, max: 1.4}
    speed: {min: 3.5, max: 6}
    forces: [{type: drag, strength: 2.4}, {type: turbulence, strength: 4, size: 0.9}]
    size: {min: 0.012, max: 0.026}
    color: {between: [$low, "#ffb070"]}
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {texture: spark, facing: velocity, streak: 0.035, blend: additive, intensity: 3}

  glitter:                        # the cymbals
    emit: {rate: {audio: $music, band: [4000, 7500], min: 0, max: 500, release: 0.04}}
    shape: {type: box, size: [10, 5.6, 1]}
    lifetime: 0.35
    speed: 0
    size: {min: 0.08, max: 0.3}
    color: $high
    over_life: {size: [[0, 1], [1, 0]]}
    material: {texture: star, blend: additive, intensity: 2}

post: {bloom: {strength: 0.35}, tonemap: filmic, dither: true}
