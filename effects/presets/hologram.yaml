description: A point cloud that turns as a hologram, and scatters. Give it your own scan.
params: {points: assets/globe.npy, count: 8900}
duration: 4
step_rate: 60
background: {type: gradient, runs: outwards, color: [[0, "#0a1626"], [1, "#03050a"]]}
camera:
  position: [0, 1.2, 6]
  fov: 36
  orbit: {speed: 20}
  depth_of_field: {aperture: 0.1, focus: 4.9}   # the far side is soft

emitters:
  cloud:
    emit: {bursts: [{count: $count}]}
    shape: {type: points, file: $points, size: 3, random_position: 0.02}   # each point once, in its own colour
    lifetime: {min: 3, max: 3.95}
    speed: 0
    forces:
      - {type: turbulence, strength: 2, size: 1, octaves: 3}
      - {type: wind, strength: 1.5, velocity: [1.2, 0.4, -1]}
    size: 0.03
    over_life:
      speed: {keys: [[0.55, 0], [0.9, 1]], ease: smooth}
      alpha: [[0.8, 1], [1, 0]]
    material: {blend: additive, intensity: 1}

post: {bloom: {strength: 0.35}, tonemap: filmic, dither: true}
