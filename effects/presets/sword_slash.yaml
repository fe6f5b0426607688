description: Two cuts of a blade, each leaving a crescent that frays into streaks.
params: {glow: "#2a9dff", core: "#e8f8ff"}
duration: 1.5
background: {type: gradient, runs: outwards, color: [[0, "#121828"], [1, "#05060b"]]}
camera: {position: [0, 1.2, 7.5], look_at: [0, 0, 0], fov: 36}

emitters:
  cut:                            # the emitter is the sword, and turns about its hilt
    rotation: &swing
      keys:
        - [0.1, [-15, 0, 130], [0.3, 0, 0.15, 1]]
        - [0.55, [-15, 0, -150], linear]
        - [0.7, [-15, 0, -150], [0.3, 0, 0.15, 1]]
        - [1.15, [-15, 0, 140]]
    attach: {mesh: arm}
    emit: {bursts: [{time: 0.1, count: 1, interval: 0.6, cycles: 2}]}
    lifetime: 0.42
    speed: 0
    material: {visible: false, blend: additive, intensity: 3}
    trail:
      span: [[0, 0.7, 0], [0, 2.1, 0]]
      length: 0.3
      segments: 24
      width: [[0, 0.75], [0.2, 1], [1, 0.25]]
      alpha: [[0.7, 1], [1, 0]]
      texture: slash
      erosion: [[0, 0], [0.3, 0.25], [1, 0.95]]
      ramp: [[0, transparent], [0.15, "#1020c060"], [0.55, $glow], [0.95, $core]]

  sparks:                         # thrown off the tip
    rotation: *swing
    attach: {mesh: arm}
    emit: {rate: {keys: [[0, 0], [0.14, 0], [0.22, 900], [0.36, 0], [0.6, 0]], loop: true}, stop: 1.1}
    shape: {type: line, length: 0.5, rotation: [0, 0, 90], position: [0, 1.9, 0], random_direction: 1}
    velocity: [0, 2, 0]
    lifetime: {min: 0.15, max: 0.5}
    speed: {min: 0, max: 2}
    forces: [{type: drag, strength: 4}]
    size: 0.025
    over_life: {color: [[0, $core], [1, $glow]], alpha: [[0.4, 1], [1, 0]]}
    material: {texture: spark, facing: velocity, streak: 0.05, blend: additive, intensity: 5}

meshes:
  arm:                            # never shown: it tilts the plane of each cut
    shape: cube
    stop: 0
    rotation: [[0.65, [-35, 0, -20], step], [0.66, [-50, 25, 25]]]

post: {bloom: {strength: 0.35}, tonemap: filmic, dither: true}
