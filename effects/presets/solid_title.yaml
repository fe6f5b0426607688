description: Solid letters in a shower of sparks, which bounce off them. Set `word` to your own.
params: {word: FORGE}
duration: 3
prewarm: 1.5
background: {type: gradient, color: [[0, "#020203"], [0.4, "#14151a"]]}
camera: {position: [[0, [-1.6, 0.9, 7]], [3, [0.8, 0.7, 6.6]]], look_at: [0, 0.25, 0], fov: 32}
lights:
  key: {type: directional, position: [-2, 4, 3], color: "#d8e8ff", intensity: 1.5, shadow: {softness: 0.08}}
  sky: {type: ambient, color: "#8090c0", intensity: 0.06}
  glow: {type: point, position: [0, 1.4, 0.3], color: "#ff9030", intensity: 3, flicker: {strength: 0.2}, range: 9}

meshes:
  word:
    shape: {type: text, text: $word, height: 1, depth: 0.4, max_width: 5.2, letter_spacing: 0.04}
    color: "#c4ccd0"
    metallic: 0.4
    roughness: 0.4
  floor: {shape: plane, position: [0, -0.52, 0], scale: 400, color: "#1c1c1e", roughness: 0.7}

emitters:
  sparks:
    position: [0, 2.6, 0]
    emit: {rate: 420}
    shape: {type: box, size: [4.6, 0, 0.5], random_direction: 1}
    speed: {min: 0, max: 0.5}
    lifetime: {min: 1.2, max: 2}
    forces: [{type: gravity, strength: 6}]
    colliders:
      - {type: mesh, mesh: word, bounce: 0.4, friction: 0.1}    # whatever the word is
      - {type: plane, position: [0, -0.51, 0], bounce: 0.3, friction: 0.3}
    size: {min: 0.01, max: 0.022}
    over_life: {color: [[0, "#ffe0a0"], [0.5, "#ff9030"], [1, "#ff3808"]], alpha: [[0.6, 1], [1, 0]]}
    material: {texture: spark, facing: velocity, streak: 0.025, blend: additive, intensity: 5}

post: {bloom: {strength: 0.18}, tonemap: filmic, dither: true}
