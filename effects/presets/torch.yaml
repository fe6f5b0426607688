description: The classic point-sprite flame, from 100 recycled particles.
duration: 4             # seconds of output
prewarm: 1              # seconds simulated before frame 0, so it is already burning
background:
  type: gradient
  direction: outwards   # the flame's glow on a wall
  color: {keys: [[0, "#2a170c"], [0.75, "#08070a"]], ease: smooth}
camera: {position: [0, 0.62, -4.37], look_at: [0, 0.62, -5], fov: 45}

emitters:
  flame:                # the name lets --set reach it: --set emitters.flame.size=0.08
    position: [0, 0.42, -5]
    emit: {pool: 100}   # always 100 alive: each is born again when it dies
    fade_rate: {min: 1.22, max: 2.6}   # life lost per second; {min, max} is random per particle
    speed: 0
    velocity: {min: [-0.13, 0.0435, 0], max: [0.1333, 0.652, 0]}
    size: 0.05
    stretch: [5.2, 7]   # a tongue of flame fills only the middle of its texture
    color: [0.7, 0.8, 0, 1]
    over_life:          # multipliers, keyed from 0 at birth to 1 at death
      size: [[0, 1], [1, 0]]
      alpha: [[0, 1], [1, 0]]
      stretch: [[0, [0.15, 0.1]], [0.4, [0.95, 0.85]], [1, [1.7, 2.6]]]
      color: [[0, [1, 0.62, 1]], [0.4, [1, 0.46, 1]], [1, [1, 0.2, 1]]]   # cools to red
    material:
      texture: flame_sheet
      flipbook: {grid: [4, 4], fps: 20, random_start: true, blend: true}
      erosion: [[0, 0.1], [1, 0.4]]   # eats the faint parts, which sharpens the tongues
      blend: additive   # light adds up, so the crowded base burns brightest
      intensity: {over_life: [[0, 0.5], [0.2, 1.1], [0.5, 1.7], [1, 3]]}

post:
  bloom: {strength: 0.25, radius: 0.6}
  tonemap: filmic       # rolls bright light off towards white rather than clipping it
  dither: true
