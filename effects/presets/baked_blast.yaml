description: Three blasts that are one sprite each, baked from a fluid and relit as the sun moves.
duration: 4.2
background: {type: gradient, color: [[0, "#28344c"], [0.72, "#6c6874"], [1, "#38322e"]]}
camera: {position: [0, 2.2, 12.5], look_at: [0, 2.7, 0], fov: 30}
lights:
  sun: {type: directional, position: [[0, [-5, 3, 1]], [2, [0, 5, 2]], [4, [5, 2, 0]]], color: "#ffe8cc", intensity: 2.4}
  sky: {type: ambient, color: "#9cb4dc", intensity: 0.5}

emitters:
  blasts:
    position: [[0.1, [-3.4, 2.7, -1], step], [0.5, [0.2, 2.7, 0], step], [1.1, [3.6, 2.7, -2]]]
    emit: {bursts: [{count: 1}, {time: 0.6, count: 1}, {time: 1.2, count: 1}]}
    lifetime: 3
    speed: 0
    size: 4.5
    stretch: {choose: [[1, 1.29], [-1, 1.29]]}
    color: "#5c5854"
    material:                     # 36 frames at 12 a second, from --pass motion --pass six_way
      texture: assets/blast_six_way_a.png
      flipbook:
        grid: [6, 6]
        six_way: assets/blast_six_way_b.png
        emission_scale: 14.74
        motion: assets/blast_motion.png
        motion_scale: [0.060071, 0.046722]
      ramp: [[0, "#ff4008"], [0.08, "#ff8020"], [0.5, "#ffb058"]]   # colours the fire

post: {bloom: {strength: 0.15}, tonemap: filmic, dither: true}
