description: A flat vortex, from the forces that 2D engines use.
duration: 3
prewarm: 2.2
background: {type: gradient, runs: outwards, color: [[0, "#071a24"], [1, "#020408"]]}
camera: {ortho_height: 5}

emitters:
  whirl:
    emit: {rate: 900}
    lifetime: {min: 1.2, max: 2.2}
    size: {min: 0.015, max: 0.05}
    forces:
      # The radius goes from one random value to another, slowly at first.
      - type: spiral
        strength: {min: 110, max: 170}
        phase: {min: 0, max: 360}
        radius:
          over_life:
            from: {min: 1.5, max: 1.75}
            to: {min: 0.1, max: 0.9}
            along: [[0, 0], [0.5, 0.2], [1, 1]]
    over_life:
      color: [[0, "#d0fff4"], [0.35, "#20d8c8"], [1, "#2038ff"]]
      alpha: [[0, 0], [0.15, 1], [0.6, 0.6], [1, 0]]
    material: {blend: additive, facing: velocity, streak: 0.07, intensity: 1.6}

  haze:
    emit: {rate: 30}
    lifetime: 1.5
    size: {min: 0.7, max: 1.1}
    color: {between: ["#10c8b0", "#2050ff"]}
    angle: {min: 0, max: 360}
    spin: 120
    forces:
      - {type: spiral, strength: 120, phase: {min: 0, max: 360}, radius: {over_life: [[0, 1.7], [1, 1.2]]}}
    over_life: {alpha: [[0, 0], [0.4, 0.3], [1, 0]]}
    material: {texture: smoke2, blend: additive}

  glints:
    emit: {rate: 20}
    shape: {type: circle, radius: 1.65, emit_from: edge, rotation: [90, 0, 0]}
    lifetime: {min: 0.6, max: 1.2}
    color: "#c0fff0"
    size: 1
    # With no heading, steer sends them away from the centre.
    forces: [{type: steer, strength: {over_life: [[0, 1], [1, 0.1]]}, drift_y: 0.15}]
    over_life:
      size: {from: 0, to: {min: 0.12, max: 0.3}, along: [[0, 0], [0.2, 1], [1, 0]]}
      angle: {from: {min: 0, max: 90}, by: 60}
    material: {texture: star, blend: additive, intensity: 3}

post: {bloom: {strength: 0.4}, tonemap: filmic, dither: true}
