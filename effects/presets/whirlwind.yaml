description: A dust devil that lifts autumn leaves and whirls them round.
duration: 4
prewarm: 3
background: {type: gradient, color: [[0, "#2b3442"], [0.75, "#5c5348"], [1, "#3a3028"]]}
camera: {position: [0, 2.4, 7.5], look_at: [0, 1.75, 0]}

emitters:
  funnel:
    emit: {rate: 260}
    shape: {type: circle, radius: 0.12, emit_from: edge}
    speed: 0
    lifetime: {min: 2, max: 2.8}
    size: {min: 0.7, max: 1.1}
    color: {between: ["#e6cfa6", "#7d6a52"]}
    angle: {min: -12, max: 12}
    stretch: [1.5, 0.55]
    forces:
      # Drift is a velocity that does not build up, so the funnel's outline can be keyed.
      - type: drift
        velocity: {over_life: [[0, [0.45, 1.3, 0]], [0.5, [-0.5, 1.5, 0]], [1, [0.4, 1.3, 0]]]}
        radial: {over_life: [[0, 0], [1, 0.25]]}
      - {type: tangential, strength: 0.5}
      - {type: turbulence, mode: drift, strength: 0.3, size: 1.2}
    over_life:
      size: [[0, 0.25], [0.5, 0.6], [1, 1.3]]
      alpha: [[0, 0], [0.06, 0.5], [0.6, 0.3], [1, 0]]
    material: {texture: smoke}

  skirt:
    emit: {rate: 50}
    shape: {type: circle, radius: 1.7, radius_thickness: 0.6}
    speed: 0
    lifetime: 1.6
    size: {min: 0.6, max: 1.1}
    stretch: [1.4, 0.6]
    color: "#b59d78"
    forces: [{type: drift, orbital: 220, radial: -0.6, velocity: [0, 0.1, 0]}]
    over_life: {alpha: [[0, 0], [0.4, 0.22], [1, 0]]}
    material: {texture: smoke2}

  leaves:
    emit: {rate: 70}
    shape: {type: circle, radius: 0.8, radius_thickness: 0.6, direction: [0, 1, 0], scatter: 20}
    speed: {min: 0.4, max: 0.9}
    lifetime: {min: 2, max: 2.8}
    size: {min: 0.09, max: 0.16}
    color: {choose: ["#e8892b", "#c7431f", "#f2c14b", "#8f5a22"]}
    angle: {min: 0, max: 360}
    spin: {min: -500, max: 500}
    forces:
      - {type: thrust, strength: 0.2}    # along the way that each already goes
      - {type: drift, orbital: {over_life: [[0, 480], [1, 160]]}, radial: {over_life: [[0, -0.3], [0.3, 0.3], [1, 0.9]]}}
    over_life:
      stretch: [[0, [1, 0.6]], [0.25, [1, 0.15]], [0.5, [1, 0.6]], [0.75, [1, 0.15]], [1, [1, 0.6]]]
      alpha: [[0, 0], [0.08, 1], [0.85, 1], [1, 0]]
    material: {texture: disc}

post: {vignette: 0.3, dither: true}
