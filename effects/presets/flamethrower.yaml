description: A jet of burning fluid that sweeps, billows and leaves soot.
duration: 3.5
background: {type: gradient, color: [[0, "#1c222e"], [1, "#0c0c10"]]}
camera: {position: [0, 1.7, 9.4], look_at: [0, 1.7, 0], fov: 28}
lights:
  sun: {type: directional, position: [-2, 5, 2], color: "#c8d8ff", intensity: 1}
  sky: {type: ambient, color: "#8ca0c8", intensity: 0.25}

fluids:
  jet:
    position: [0, 2, 0]
    size: [8.4, 4.4, 2.8]
    resolution: 200
    step_rate: 60
    buoyancy: 4
    vorticity: 2
    cooling: 2.1
    dissipation: 0.9
    combustion: {rate: 2.8, heat: 1, smoke: 8, expansion: 0.8}
    sources:
      - {emitter: fuel, fuel: 2, heat: 1.2, inherit_velocity: 0.8, noise: {strength: 0.7, speed: 1.2, size: 0.25}}
    forces: [{type: turbulence, strength: 5, size: 0.45, frequency: 2}]
    material: {color: "#3c3836", temperature: 1800, intensity: 1.3, fade_edges: 0.06}

emitters:
  fuel:                           # never shown: the drops that burn
    position: [-3.6, 0.9, 0]
    rotation: {keys: [[0, [0, 0, -88]], [1.2, [0, 0, -80]], [2.3, [0, 0, -90]]], ease: spline}
    emit: {rate: 260, stop: 2.3}
    shape: {type: cone, angle: 3, radius: 0.02}
    lifetime: {min: 0.3, max: 0.6}
    speed: {min: 10, max: 12}
    forces: [{type: drag, strength: 1.2}, {type: gravity, strength: 2}]
    size: 0.2
    over_life: {size: [[0, 0.3], [1, 1.2]]}
    material: {visible: false}

post: {bloom: {strength: 0.15}, tonemap: filmic, dither: true}
