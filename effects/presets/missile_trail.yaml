description: A missile climbs across the dusk, leaving a corkscrew of smoke.
duration: 4
background: {type: gradient, color: [[0, "#101c38"], [0.6, "#34486e"], [1, "#a0705c"]]}
camera: {position: [0, 0, 12], look_at: [0, 0, 0], fov: 40}

emitters:
  smoke:
    position: &flight {keys: [[-0.4, [-9, -4.6, 2]], [3.7, [11, 5.2, -5]]]}
    orbit: &corkscrew {radius: {keys: [[0, 0.25], [3, 0.75]]}, speed: 330, rotation: [0, 20, -64]}
    emit: {per_distance: 22, start: -0.4}   # by distance, so the trail is even at any speed
    lifetime: {min: 2.8, max: 4}
    speed: {min: 0, max: 0.35}
    inherit_velocity: -0.3                  # thrown backwards
    forces:
      - {type: wind, strength: 2.5, velocity: [0.1, 0.08, 0]}
      - {type: turbulence, strength: 0.55, size: 1.1}
    size: {min: 1.2, max: 2}
    color: {between: ["#9aa0b0", "#f4eee8"]}
    angle: {min: -40, max: 40}
    spin: {min: -15, max: 15}
    over_life:
      size: {keys: [[0, 0.13], [1, 1]], ease: [0.1, 0.4, 0.5, 0.85]}
      color: [[0, "#ffb070"], [0.06, white]]
      alpha: [[0, 0], [0.02, 0.85], [0.35, 0.42], [1, 0]]
    material: {texture: {choose: [smoke, smoke2, smoke3, smoke4]}}

  flame:
    position: *flight
    orbit: *corkscrew
    emit: {rate: 260}
    lifetime: {min: 0.08, max: 0.17}
    speed: {min: 0, max: 0.5}
    inherit_velocity: -0.3
    size: {min: 0.3, max: 0.45}
    over_life:
      size: [[0, 0.6], [0.3, 1], [1, 0.4]]
      color: [[0, "#fff0c8"], [0.3, "#ffa53a"], [1, "#ff4410"]]
      alpha: [[0, 0.8], [1, 0]]
    material: {blend: additive, intensity: 2.5}

  glare:
    position: *flight
    orbit: *corkscrew
    space: local        # its particles ride along with the emitter
    emit: {rate: 40}
    lifetime: 0.1
    speed: 0
    size: {min: 1.2, max: 2}
    color: "#ffc488"
    over_life: {alpha: [[0, 0], [0.5, 0.6], [1, 0]]}
    material: {texture: {choose: [glow, star]}, blend: additive, intensity: 1.6}

  sparks:
    position: *flight
    orbit: *corkscrew
    emit: {rate: 70}
    lifetime: {min: 0.3, max: 0.8}
    speed: {min: 0.3, max: 1.5}
    inherit_velocity: {min: -0.3, max: 0.3}
    acceleration: [0, -2, 0]
    size: 0.03
    color: "#ffa040"
    over_life: {alpha: [[0, 1], [1, 0]]}
    material: {texture: spark, blend: additive, intensity: 6, facing: velocity, streak: 0.05}

post: {bloom: {strength: 0.3, threshold: 0.8}, vignette: 0.25, tonemap: filmic, dither: true}
