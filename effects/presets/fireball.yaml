description: A fluid fireball that rolls up into a mushroom of dark smoke.
duration: 3.4
output: {size: [720, 720]}
background: {type: gradient, color: [[0, "#3c4c64"], [0.75, "#7c8088"], [1, "#4a4440"]]}
camera: {position: [0, 2.2, 11.2], look_at: [0, 2.9, 0], fov: 32}
lights:
  sun: {type: directional, position: [-4, 5, 2], color: "#fff0dc", intensity: 2.2}
  sky: {type: ambient, color: "#9cb4dc", intensity: 0.6}

fluids:
  blast:
    position: [0, 3.5, 0]
    size: [5.2, 7, 5.2]
    resolution: 168
    step_rate: 30
    closed: [bottom]
    buoyancy: 2.6
    vorticity: 2
    cooling: 1.05
    dissipation: 0.3
    combustion: {rate: 2.2, heat: 1.05, smoke: 16, expansion: 0.7}
    sources:
      - shape: {type: sphere, radius: 0.55, position: [0, 0.6, 0]}
        stop: 0.25
        fuel: 2.6
        heat: 1.3
        speed: 1.5
        velocity: [0, 2.5, 0]
        noise: {strength: 0.6, speed: 2, size: 0.25}
      - {emitter: debris, fuel: 0.25, heat: 1, smoke: 3, inherit_velocity: 0.1}
      - shape: {type: sphere, radius: 0.3, position: [0, 0.1, 0]}    # feeds the stem
        strength: [[0.3, 1], [2, 0]]
        fuel: 0.4
        heat: 0.9
        smoke: 6
        noise: {strength: 1, size: 0.3}
    forces: [{type: turbulence, strength: 1.4, size: 0.5, frequency: 1.5}]
    material: {color: "#4c4846", temperature: 1750, intensity: 0.9}

emitters:
  debris:                         # never shown: each piece draws an arm of fire
    position: [0, 0.5, 0]
    emit: {bursts: [{count: 9}]}
    shape: {type: sphere, radius: 0.3, hemisphere: true}
    lifetime: {min: 0.15, max: 0.26}
    speed: {min: 4, max: 7}
    size: 0.2
    over_life: {size: [[0, 1.3], [1, 0.4]]}
    material: {visible: false}

  embers:
    position: [0, 0.6, 0]
    emit: {bursts: [{time: 0.05, count: 160}]}
    shape: {type: sphere, radius: 0.5, hemisphere: true}
    lifetime: {min: 0.6, max: 2.4}
    speed: {min: 3, max: 11}
    forces: [{type: gravity, strength: 2}, {type: fluid, name: blast, strength: 2.5}]
    size: {min: 0.015, max: 0.035}
    over_life: {color: [[0, "#ffe0a0"], [1, "#ff4810"]], alpha: [[0.5, 1], [1, 0]]}
    material: {texture: spark, facing: velocity, streak: 0.03, blend: additive, intensity: 6}

post: {bloom: {strength: 0.15}, tonemap: filmic, dither: true}
