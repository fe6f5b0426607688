description: A game's mana orb and its gauge, made of 2D sprites alone.
duration: 5
background: {type: gradient, runs: outwards, color: [[0, "#161a2c"], [1, "#05060a"]]}

# Sizes and positions are in frame heights. Sprites are layered in the order written.
sprites:
  halo: {texture: glow, height: 1.7, color: "#2060ff", blend: additive, intensity: 0.8}
  frame: {texture: disc, height: 0.86, color: "#6c7898"}
  track: {texture: disc, height: 0.845, color: "#0c0f1c"}
  gauge:
    texture: disc
    height: 0.82
    fill: {keys: [[0, 0.12], [3, 1], [3.6, 1], [4.1, 0.4], [5, 0.55]], ease: smooth}   # clockwise
    color: [[0, "#ff6a20"], [3, "#ffc040"], [3.6, "#ffc040"], [4.1, "#ff8428"]]
    intensity: 0.8
  gap: {texture: disc, height: 0.735, color: "#0c0f1c"}
  bezel: {texture: disc, height: 0.7, color: "#6c7898"}
  depths: {texture: disc, height: 0.68, color: "#061858"}
  liquid: &swirl
    texture: noise
    mask: disc
    height: 0.68
    rect: [[0, [0, 0, 0.9, 0.9]], [5, [0.5, -0.4, 0.9, 0.9]]]   # a window that slides over the texture
    fisheye: 1                                                   # as if it lay on a ball
    color: "#1c58ff"
    blend: additive
    intensity: 0.7
  veins:
    <<: *swirl
    texture: noise_ridges
    rect: [[0, [0, 0, 1.1, 1.1]], [5, [-0.7, -0.6, 1.1, 1.1]]]
    color: "#40c8ff"
    intensity: 0.75
  shade: {texture: soft_disc, height: 0.62, position: [-0.03, 0.1], color: "#0a1860", alpha: 0.75}
  heart:
    texture: glow
    height: {keys: [[0, 0.4], [3.3, 0.75], [4.1, 0.45], [5, 0.5]], ease: smooth}
    position: [0.02, -0.08]
    color: "#60e0ff"
    blend: additive
    intensity: 1.2
  gloss: {texture: soft_disc, height: 0.13, stretch: [2, 1], angle: 33, position: [-0.135, 0.21], alpha: 0.6, intensity: 2.5}
  full:
    texture: star
    start: 2.9
    stop: 3.6
    position: [0, 0.4]
    height: {keys: [[2.9, 0], [3.1, 0.45], [3.6, 0]], ease: smooth}
    angle: [[2.9, 0], [3.6, -40]]
    color: "#ffe0a0"
    blend: additive
    intensity: 4

post: {bloom: {strength: 0.2}, tonemap: filmic, dither: true}
