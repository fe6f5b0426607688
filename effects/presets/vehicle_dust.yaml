description: Dust and gravel thrown up by a vehicle that races across a desert.
duration: 4
background:
  type: gradient
  color: [[0, "#41699c"], [0.42, "#b4b2a6"], [0.47, "#b09a7c"], [0.5, "#8a6a45"], [1, "#4e3822"]]
camera:                 # it pans a little, to follow
  position: [0, 1.5, 8]
  look_at: {keys: [[0, [-3.6, 1.15, 0]], [4, [1.6, 1.15, 0]]], ease: smooth}
  fov: 36

emitters:
  dust:
    position: &route {keys: [[-2, [-11, 0.1, -6]], [4, [5.5, 0.1, 2.2]]]}
    rotation: &heading [0, 65, 0]
    emit: {per_distance: 22, start: -2}
    shape: &axle {type: line, length: 1.1, random_direction: 0.45}
    lifetime: {min: 2.4, max: 4}
    speed: {min: 0.4, max: 2}
    inherit_velocity: 0.3   # dragged along in the vehicle's wake
    forces:
      - {type: wind, strength: 1.5, velocity: [-0.3, 0.3, 0]}
      - {type: turbulence, strength: 0.9, size: 1.4}
    colliders: [{type: plane, bounce: 0, radius_scale: 0.35}]   # puffs rise as they swell
    size: {min: 2, max: 3.3}
    color: {between: ["#a07c50", "#f4dcb4"]}
    angle: {min: -35, max: 35}
    spin: {min: 0, max: 22}
    over_life:
      size: {keys: [[0, 0.12], [1, 1]], ease: [0.15, 0.45, 0.5, 0.85]}
      alpha: [[0, 0], [0.03, 0.85], [0.3, 0.45], [1, 0]]
      color: [[0, "#b8a898"], [0.3, white]]
    material: {texture: {choose: [smoke, smoke2, smoke3, smoke4]}}

  shadow:
    position: *route
    emit: {per_distance: 4, start: -2}
    lifetime: 3
    speed: 0
    velocity: [-0.2, 0, 0]
    size: 3.6
    color: "#70584a"
    over_life: {size: [[0, 0.3], [0.5, 1]], alpha: [[0, 0], [0.05, 0.25], [1, 0]]}
    material: {blend: multiply, facing: fixed, normal: [0, 1, 0], order: -1}

  gravel:
    position: *route
    rotation: *heading
    emit: {per_distance: 70, start: -2}
    shape: *axle
    lifetime: {min: 0.7, max: 1.3}
    speed: {min: 1.5, max: 4.5}
    inherit_velocity: {min: -0.7, max: 0}
    forces: [{type: gravity}]
    colliders: [{type: plane, bounce: 0.35, friction: 0.6}]
    size: {min: 0.015, max: 0.05}
    stretch: {min: [0.7, 0.7], max: [1.3, 1.3]}
    color: {between: ["#2e2114", "#6a5236"]}
    spin: {min: -400, max: 400}
    over_life: {size: [[0.75, 1], [1, 0]]}
    material: {texture: disc}

post: {vignette: 0.35, dither: true}
