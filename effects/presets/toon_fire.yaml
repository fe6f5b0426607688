description: Cel-shaded fire in four flat colours. Recolour it for any element.
params: {edge: "#c8201c", outer: "#ff6a14", inner: "#ffc22e", core: "#fff6c8"}
duration: 2
loop: true
background: {type: gradient, runs: outwards, color: [[0, "#2c1a30"], [1, "#100a1a"]]}
camera: {position: [0, 1.45, 6], look_at: [0, 1.45, 0], ortho_height: 3.8}

emitters:
  body: &sheet                    # noise rises through the shape of a flame
    position: [0, 1.55, 0]
    emit: {pool: 1}
    lifetime: 1000
    speed: 0
    size: 2.3
    stretch: [1, 1.55]
    material:
      mask: teardrop
      layers:
        - {texture: noise_cells, tiling: [0.6, 0.5], scroll: [0, -1], gain: 1.6}
        - {texture: noise, tiling: [0.7, 0.35], scroll: [0, -0.5], gain: 1.1}
      ramp: &bands
        keys: [[0, transparent], [0.09, $edge], [0.16, $outer], [0.55, $inner]]
        ease: step

  heart:
    <<: *sheet
    position: [0, 1.05, 0]
    size: 1.6
    material:
      order: 1
      mask: teardrop
      layers: [{texture: noise, tiling: [0.6, 0.4], scroll: [0, -1], gain: 1.5}]
      ramp: {keys: [[0, transparent], [0.1, $outer], [0.25, $inner], [0.6, $core]], ease: step}

  embers:
    position: [0, 1.2, 0]
    emit: {rate: 9}
    shape: {type: circle, radius: 0.6}
    lifetime: {min: 0.7, max: 1.2}
    speed: 0
    velocity: [0, 1.5, 0]
    forces: [{type: turbulence, strength: 2.5, size: 0.6}]
    size: {min: 0.12, max: 0.26}
    stretch: [0.8, 1.3]
    over_life: {size: [[0, 1], [1, 0]]}
    material: {order: -1, ramp: *bands}
