description: Lorenz's butterfly, traced by particles in a velocity field.
params: {sigma: 10, rho: 28, beta: 2.6667}
duration: 5
prewarm: 3
background: {type: gradient, runs: outwards, color: [[0, "#0b0918"], [1, "#020205"]]}
camera: {position: [48, 30, -72], look_at: [0, 25, 0], fov: 35, orbit: {speed: -6}}

emitters:
  tracers:
    emit: {rate: 900}
    position: [0, 22, 0]
    shape: {type: sphere, radius: 20}     # wherever they start, they fall onto it
    lifetime: 5
    speed: 0
    forces:
      - type: field       # Lorenz's equations, with his z as our y
        strength: 0.45
        velocity:
          expr: >
            vec3($sigma * (position.z - position.x),
                 position.x * position.z - $beta * position.y,
                 position.x * ($rho - position.y) - position.z)
    size: 0.13
    by_speed: {color: [[8, "#2848ff"], [32, "#b040e0"], [58, "#ff6040"], [100, "#ffe8a0"]]}
    over_life: {alpha: [[0.2, 0], [0.4, 1], [0.8, 1], [1, 0]]}
    material: {blend: additive, intensity: 2}
    trail: {length: 0.16, segments: 6, subdivisions: 2, alpha: [[0, 0.3], [1, 0]]}

post: {bloom: {strength: 0.4}, tonemap: filmic, dither: true}
