description: A fair-weather cloud that slowly churns, sunlit above and shaded below.
duration: 6
prewarm: 14
step_rate: 10           # it barely moves, and frames between steps are interpolated
background: {type: gradient, color: [[0, "#2764b8"], [0.65, "#6aa6e0"], [1, "#b4d4ee"]]}
camera:
  position: {keys: [[0, [-0.5, -0.6, 9.6]], [6, [0.5, -0.6, 9.6]]]}
  look_at: [0, 0.75, 0]
  fov: 36

emitters:
  base: &puffs
    position: [0, -0.35, 0]
    emit: {rate: 7}
    shape: {type: sphere, radius: 1, scale: [3.9, 0.15, 1.3]}
    lifetime: {min: 10, max: 13}
    speed: {min: 0, max: 0.03}
    forces: [{type: turbulence, strength: 0.03, size: 1.5, frequency: 0.1}, {type: drag, strength: 0.6}]
    size: {min: 1.5, max: 2.3}
    stretch: [1.3, 0.65]
    color: {between: ["#9cb2d6", "#c2d2ea"]}
    angle: {min: -8, max: 8}
    over_life:
      size: [[0, 0.75], [1, 1.15]]
      alpha: {keys: [[0, 0], [0.25, 0.6], [0.7, 0.6], [1, 0]], ease: smooth}
    material:
      texture: {choose: [smoke, smoke2, smoke3, smoke4]}
      intensity: 1.12

  body:
    <<: *puffs
    position: [0, 0, 0]
    emit: {rate: 10}
    shape: {type: sphere, radius: 1, hemisphere: true, scale: [3.4, 1.15, 1.2]}
    velocity: [0, 0.06, 0]
    stretch: [1.05, 0.95]
    color: {between: ["#d0def4", "#f6f8fc"]}
    angle: {min: -25, max: 25}
    spin: {min: -1.5, max: 1.5}

  tower:
    <<: *puffs
    position: [-0.6, 0.9, 0.1]
    emit: {rate: 7}
    shape: {type: sphere, radius: 1, hemisphere: true, emit_from: surface, scale: [1.45, 1.45, 1]}
    speed: {min: 0.05, max: 0.14}
    size: {min: 1.2, max: 1.9}
    stretch: 1
    color: {between: ["#ecf2fc", "#fffdf8"]}
    angle: {min: -25, max: 25}
    spin: {min: -2, max: 2}

post: {dither: true}
