description: Dozens of coloured lamps wander through a bank of smoke.
duration: 5
prewarm: 6
step_rate: 30
background: "#030306"
camera: {position: [0, 2, 6.6], look_at: [0, 0.8, 0], fov: 40}

meshes:
  floor: {shape: plane, scale: 60, texture: noise, tiling: 10, color: "#70707a", roughness: 0.35}

lights:
  night: {type: ambient, color: "#6070b0", intensity: 0.035}

emitters:
  smoke:
    position: [0, 0.6, 0]
    emit: {rate: 13}
    shape: {type: box, size: [7.5, 0.8, 3]}
    lifetime: {min: 4.5, max: 6}
    speed: {min: 0.1, max: 0.3}
    forces: [{type: turbulence, strength: 0.15, size: 2}, {type: drag, strength: 0.4}]
    size: {min: 1.8, max: 2.9}
    angle: {min: 0, max: 360}
    spin: {min: -10, max: 10}
    over_life:
      size: [[0, 0.7], [1, 1.15]]
      alpha: {keys: [[0, 0], [0.3, 0.45], [0.6, 0.45], [1, 0]], ease: smooth}
    material:
      texture: {choose: [smoke, smoke2, smoke3, smoke4]}
      lit: true         # each pixel is shaded by the lights round it
      soft: 0.6         # fades where it meets the floor, rather than being cut by it

  lamps:
    position: [0, 1.1, 0.4]
    emit: {pool: 40}
    shape: {type: box, size: [7.5, 1.8, 3.4], random_direction: 1}
    lifetime: {min: 3, max: 6}
    speed: 0.3
    forces: [{type: turbulence, strength: 0.7, size: 1.5}, {type: drag, strength: 0.8}]
    colliders: [{type: plane, position: [0, 0.25, 0]}]
    size: 0.2
    color: {choose: ["#ff3040", "#ff9020", "#30ff80", "#20c0ff", "#4050ff", "#f040ff"]}
    over_life: {alpha: {keys: [[0, 0], [0.2, 1], [0.8, 1], [1, 0]], ease: smooth}}
    light: {intensity: 0.36, range: 1.9}   # every particle is a point light of its colour
    material: {texture: glow, blend: additive, sort: true, intensity: 14}

post: {bloom: {strength: 0.2}, vignette: 0.3, tonemap: filmic, dither: true}
