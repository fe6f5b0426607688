description: The classic torch, whose flame of 100 recycled particles lights the ground.
duration: 4             # seconds of output
prewarm: 1              # seconds simulated before frame 0, so it is already burning
background: "#05050a"
camera: {position: [0, 0.66, -3.84], look_at: [0, 0.46, -5], fov: 45}

meshes:
  ground:
    shape: plane
    position: [0, 0, -5]
    scale: 30
    layers: [{texture: noise, tiling: 26}, {texture: noise_cells, tiling: 45, gain: 2}]
    color: "#a08c78"
  shaft:
    shape: cylinder
    position: [0, 0.17, -5]
    scale: [0.036, 0.36, 0.036]
    texture: noise
    tiling: [2, 0.3]    # stretched along it, as grain
    color: "#b0703a"
  cup:
    shape: cone
    position: [0, 0.345, -5]
    rotation: [180, 0, 0]
    scale: [0.125, 0.15, 0.125]
    texture: noise_cells
    tiling: [2, 1]
    color: "#a09080"
    metallic: 0.4
    roughness: 0.45
  band: {shape: torus, position: [0, 0.415, -5], scale: 0.145, color: "#d09040", metallic: 0.7, roughness: 0.4}

lights:
  flame:                # a little in front of the flame, so that it reaches the torch's side too
    type: point
    position: [0.03, 0.56, -4.83]
    color: "#ffa050"
    intensity: 0.3
    flicker: {strength: 0.35, frequency: 11}
  night: {type: ambient, color: "#5060a0", intensity: 0.12}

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
      flipbook: {grid: [4, 4], fps: 20, random_start: true, interpolate: true}
      erosion: {over_life: [[0, 0.1], [1, 0.4]]}   # eats the faint parts, which sharpens the tongues
      blend: additive   # light adds up, so the crowded base burns brightest
      intensity: {over_life: [[0, 0.5], [0.2, 1.1], [0.5, 1.7], [1, 3]]}

post:
  bloom: {strength: 0.25, radius: 0.6}
  tonemap: filmic       # rolls bright light off towards white rather than clipping it
  dither: true
