description: A turning crystal of light that draws in wisps from a summoning circle.
duration: 5
prewarm: 3
step_rate: 60
background: {type: gradient, runs: outwards, color: [[0, "#1c1020"], [1, "#060409"]]}
camera: {position: [0, 2.4, 7], look_at: [0, 1.15, 0], fov: 40}

emitters:
  facets:
    position: &centre [0, 1.75, 0]
    rotation: &turning {keys: [[-3, [0, 0, 8]], [97, [0, 3600, 8]]]}
    scale: &pulse {keys: [[0, 1.15], [1.25, 1.25], [2.5, 1.15], [3.75, 1.25], [5, 1.15]], ease: smooth}
    space: local        # the particles turn and swell with the emitter
    emit: {pool: 14000}
    shape: {type: mesh, file: assets/crystal.obj, emit_from: surface}
    lifetime: {min: 1, max: 2}
    speed: 0
    size: {min: 0.015, max: 0.04}
    color: {between: ["#ff3c78", "#ff9a50"]}
    over_life: {alpha: [[0, 0], [0.5, 1], [1, 0]]}
    material: {blend: additive, intensity: 0.35}

  corners:
    position: *centre
    rotation: *turning
    scale: *pulse
    space: local
    emit: {rate: 8}
    shape: {type: mesh, file: assets/crystal.obj, mode: loop}   # vertex by vertex
    lifetime: 1.2
    speed: 0
    size: 0.7
    color: "#ffd8b0"
    over_life: {size: {keys: [[0, 0], [0.3, 1], [1, 0]], ease: smooth}}
    material: {texture: star, blend: additive, intensity: 3}

  circle:
    emit: {rate: 1500}
    shape: {type: circle, radius: 2.1, emit_from: edge, mode: loop, arc_speed: 200, random_position: 0.025}
    lifetime: {min: 1, max: 2.4}
    speed: 0
    forces: [{type: radial, strength: {min: -0.05, max: 0.15}}]
    size: 0.03
    over_life: {color: [[0, "#ffe0a0"], [0.3, "#ff8a40"], [1, "#ff3070"]], alpha: [[0, 1], [1, 0]]}
    material: {blend: additive, intensity: 3}

  wisps:
    emit: {rate: 11}
    shape: {type: circle, radius: 2.1, emit_from: edge, mode: ping_pong, arc_speed: 1500}
    lifetime: 2.4
    speed: 0
    velocity: [0, 0.5, 0]
    forces:
      - {type: tangential, strength: 2.2}
      - {type: attractor, position: *centre, strength: 16, radius: 1.2}
      - {type: drag, strength: 1.1}
    colliders: [{type: sphere, position: *centre, radius: 0.7, bounce: 0}]
    size: 0.07
    color: {between: ["#ff70c0", "#ffc060"]}
    over_life: {alpha: [[0, 0], [0.15, 1], [0.7, 1], [1, 0]]}
    material: {blend: premultiplied, intensity: {over_life: [[0, 0], [0.15, 4], [0.7, 4], [1, 0]]}}
    trail: {length: 0.7, segments: 20, width: [[0, 0.9], [1, 0.3]], texture: spark, blend: additive, intensity: 0.5}

  floor:
    emit: {pool: 1}
    lifetime: 1000
    speed: 0
    size: 6
    color: "#ff4870"
    material: {texture: glow, blend: additive, facing: fixed, normal: [0, 1, 0], intensity: 0.35}

post: {bloom: {strength: 0.35}, tonemap: filmic, dither: true}
