description: Jets of water that fall into a pool, with splashes, ripples and mist.
duration: 4
prewarm: 2.5
step_rate: 60
background: {type: gradient, color: [[0, "#07111f"], [0.45, "#10263c"], [1, "#06131f"]]}
camera: {position: [0, 2.2, 7.1], look_at: [0, 1.25, 0], fov: 40}

emitters:
  jet: &water
    emit: {rate: 2200}
    shape: {type: cone, angle: 6, radius: 0.04}
    lifetime: 3
    speed: {min: 6.6, max: 8}
    forces: [{type: gravity}, {type: turbulence, strength: 0.8, size: 0.6, frequency: 2}]
    colliders: [{type: plane, die: true}]     # the pool
    size: {min: 0.01, max: 0.04}
    color: {between: ["#7cc0f0", "#f0faff"]}
    alpha: {min: 0.3, max: 0.8}
    material: {texture: droplet, facing: velocity, streak: 0.02, intensity: 1.5}

  arches:
    <<: *water
    # Twelve at a time, spread evenly round a hollow cone, make twelve streams.
    emit: {bursts: [{time: -2.5, count: 12, interval: 0.004}]}
    shape: {type: cone, angle: 22, radius: 0.3, emit_from: edge, mode: spread, random_direction: 0.012}
    speed: {min: 5.3, max: 5.5}
    size: {min: 0.01, max: 0.035}

  jet_splash: &splash
    emit: {from: jet, when: collision, count: {min: 0, max: 2}}
    shape: {type: cone, angle: 45}
    lifetime: 0.6
    speed: {min: 0.6, max: 2.3}
    forces: [{type: gravity}]
    colliders: [{type: plane, die: true}]
    size: {min: 0.012, max: 0.03}
    color: "#d6eeff"
    alpha: 0.6
    material: {facing: velocity, streak: 0.01}

  arch_splash:
    <<: *splash
    emit: {from: arches, when: collision, chance: 0.8}
    speed: {min: 0.5, max: 1.9}

  ripples:
    emit: {from: arches, when: collision, chance: 0.02}
    lifetime: 1.1
    speed: 0
    size: {min: 0.8, max: 1.4}
    color: "#8fd0ff"
    over_life:
      size: {keys: [[0, 0.1], [1, 1]], ease: [0.2, 0.5, 0.6, 0.9]}
      alpha: [[0, 0.16], [0.4, 0.05], [1, 0]]
    material: {texture: ring, facing: fixed, normal: [0, 1, 0], order: -1}

  mist:
    position: [0, 0.15, 0]
    emit: {rate: 16}
    shape: {type: circle, radius: 0.9}
    lifetime: 2.2
    speed: 0.3
    velocity: [0, 0.2, 0]
    size: {min: 1.2, max: 2}
    color: "#b4dcff"
    over_life:
      size: [[0, 0.5], [1, 1]]
      alpha: [[0, 0], [0.25, 0.06], [1, 0]]
    material: {texture: {choose: [smoke, smoke2]}, order: 1}

  pool:
    emit: {bursts: [{time: -2.5, count: 1}]}
    lifetime: 1000
    speed: 0
    size: 8.5
    color: "#1d76b0"
    material:
      layers:
        - {texture: noise_cells, tiling: 3, scroll: [0.04, 0.02]}
        - {texture: noise_cells, tiling: 4, scroll: [-0.03, 0.04]}
      mask: soft_disc
      blend: additive
      facing: fixed
      normal: [0, 1, 0]
      order: -2

post: {bloom: {strength: 0.25}, vignette: 0.4, dither: true}
