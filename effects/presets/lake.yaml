description: Fireworks over a moonlit lake, with a jetty and its shadows.
duration: 6
seed: 2
prewarm: 2.2
step_rate: 60
background: {type: gradient, color: [[0, "#060a1c"], [0.33, "#16244a"], [0.47, "#3c3c60"]]}
camera: {position: [0, 2, 17.5], look_at: [0, 1.3, 0], fov: 48}

water:
  color: "#1c5668"
  clarity: 0.8
  reflectivity: 0.25
  texture: noise        # patches of weed
  texture_size: 14
  drift: [0.05, 0]
  waves: {steepness: 0.035, length: 1.3, speed: 0.35}

lights:
  moon: {type: directional, position: [-5, 4, 2], color: "#a8bcff", intensity: 0.9, shadow: {softness: 0.08}}
  night: {type: ambient, color: "#6070b0", intensity: 0.12}
  lantern: {type: point, position: [-2.2, 1.5, 7.2], color: "#ffa850", intensity: 0.9, range: 5, flicker: {strength: 0.2}}

meshes:
  jetty: &wood
    shape: cube
    position: [-3, 0.5, 10]
    scale: [1.5, 0.08, 6.5]
    texture: noise
    tiling: [0.4, 9]
    color: "#b08860"
  lantern: {shape: sphere, position: [-2.2, 1.42, 7], scale: 0.16, lit: false, color: "#ffc070", intensity: 7, cast_shadow: false}
  post: {<<: *wood, shape: cylinder, position: [-2.2, 0.2, 7], scale: [0.1, 2.3, 0.1]}
  rock: &rock
    shape: sphere
    position: [3.4, -0.12, 8.6]
    rotation: [10, 30, 12]
    scale: [1.7, 1, 1.2]
    layers: [{texture: noise, tiling: [4, 2]}, {texture: noise_cells, tiling: [3, 2], gain: 2}]
    color: "#80858c"
  pebble: {<<: *rock, position: [2.45, -0.1, 9.5], scale: [0.7, 0.45, 0.6]}
  west_hill: &hill {shape: sphere, position: [-48, -3, -55], scale: [90, 17, 20], lit: false, color: "#0b1022", cast_shadow: false}
  east_hill: {<<: *hill, position: [52, -3, -60], scale: [110, 13, 20], color: "#11172e"}

emitters:
  piles: &piles         # particles make a handy row of like things
    position: [-2.3, 0, 10.4]
    rotation: [0, 90, 0]
    emit: {bursts: [{time: -2, count: 4}]}
    shape: {type: line, length: 4.4, mode: spread}
    lifetime: 1000
    speed: 0
    size: 0.14
    color: "#906c48"
    mesh: {shape: cylinder, scale: [1, 12, 1], texture: noise}
  far_piles: {<<: *piles, position: [-3.7, 0, 9.2]}

  rockets:
    position: [3, 0, -12]
    emit: {rate: 1.5, stop: 4}
    shape: {type: line, length: 22, random_direction: 0.1}
    lifetime: {min: 1.1, max: 1.4}
    speed: {min: 8.4, max: 10.6}
    forces: [{type: gravity, strength: 6}]
    size: 0.14
    color: {choose: ["#ff4838", "#ffb440", "#48ff88", "#4890ff", "#e058ff"]}
    material: {blend: additive, intensity: 4}
    trail: {length: 0.4, width: [[0, 0.7], [1, 0.1]], intensity: 0.5}

  stars:
    emit: {from: rockets, when: death, count: 140}
    inherit_color: true
    lifetime: {min: 1.4, max: 2}
    speed: {min: 8.5, max: 10}
    forces: [{type: gravity, strength: 1.7}, {type: drag, strength: 1.9}]
    size: 0.15
    over_life: {alpha: [[0, 0.4], [0.12, 1], [0.6, 0.9], [1, 0]]}
    material: {blend: additive, intensity: 7}
    trail: {length: 0.55, segments: 11, width: [[0, 0.65], [1, 0.15]], intensity: 0.45}

  flash:
    emit: {from: rockets, when: death}
    inherit_color: true
    lifetime: 1.2
    speed: 0
    size: 14
    over_life: {alpha: {keys: [[0, 0.7], [1, 0]], ease: [0.1, 0.6, 0.3, 1]}}
    material: {texture: glow, blend: additive}
    light: {intensity: 60, range: 45}

post: {bloom: {strength: 0.25}, vignette: 0.3, tonemap: filmic, dither: true}
