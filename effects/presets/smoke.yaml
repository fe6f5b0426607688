description: A plume of chimney smoke that billows, leans with the wind and thins out.
duration: 5
prewarm: 6
step_rate: 60
background: {type: gradient, color: [[0, "#18222f"], [0.7, "#39434f"], [1, "#5b5650"]]}
camera: {position: [1.3, 2.1, 6.6], look_at: [1.3, 2.25, 0], fov: 42}

emitters:
  plume:
    position: [-0.6, -0.3, 0]
    emit: {rate: 26}
    shape: {type: cone, angle: 18, radius: 0.08}
    lifetime: {min: 4.5, max: 6}
    speed: {min: 1.3, max: 1.9}
    size: {min: 2, max: 3.1}
    color: {between: ["#8d8f94", "#e4e2de"]}   # one random blend, so it stays grey
    angle: {min: -35, max: 35}                 # the puffs are lit from above, so turn them little
    spin: {min: -14, max: 14}
    forces:
      - {type: wind, strength: 0.5, velocity: [1.25, 0.35, 0]}
      - {type: turbulence, strength: {over_life: [[0, 0.25], [1, 0.8]]}, size: 1.1, frequency: 0.3}
    over_life:
      size: {keys: [[0, 0.1], [1, 1]], ease: [0.2, 0.35, 0.6, 0.85]}   # a Bezier, as in CSS
      alpha: [[0, 0], [0.03, 0.85], [0.35, 0.45], [0.7, 0.14], [1, 0]]
      color: [[0, "#8a8580"], [0.4, white]]
    material:
      texture: {choose: [smoke, smoke2, smoke3, smoke4]}   # each particle picks one
      erosion: {over_life: [[0.4, 0], [1, 0.4]]}           # thin parts vanish first
      erosion_softness: 0.6

post: {vignette: 0.3, dither: true}
