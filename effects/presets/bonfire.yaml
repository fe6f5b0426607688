description: A looping campfire of fluid flames, which light their logs and carry embers.
duration: 2
loop: true
output: {size: [720, 720]}
background: "#020203"
camera: {position: [0, 1.1, 3.3], look_at: [0, 0.7, 0], fov: 33}
lights:
  moon: {type: ambient, color: "#6c80b0", intensity: 0.05}

fluids:
  fire:
    position: [0, 0.95, 0]
    size: [1.1, 1.9, 1.1]
    resolution: 100
    step_rate: 60
    closed: [bottom]
    buoyancy: 7
    vorticity: 3
    cooling: 3.4
    dissipation: 2
    combustion: {rate: 4, heat: 1.15, smoke: 1.2, expansion: 0.3}
    sources:
      - shape: {type: sphere, radius: 0.34, position: [0, 0.17, 0], scale: [1, 0.4, 1]}
        fuel: 1.5
        heat: 0.8
        noise: {strength: 1, size: 0.14, frequency: 3}
    forces: [{type: turbulence, strength: 3.5, size: 0.22, frequency: 2}]
    material: {color: "#484440", temperature: 2000, intensity: 6, light_scale: 1.3, detail: 0.6}

emitters:
  embers:                         # the flames' own draught lifts them
    position: [0, 0.3, 0]
    emit: {rate: 24}
    shape: {type: circle, radius: 0.3}
    lifetime: {min: 0.6, max: 1.4}
    speed: 0.5
    forces: [{type: fluid, name: fire, strength: 6}, {type: turbulence, strength: 5, size: 0.3}]
    size: {min: 0.006, max: 0.013}
    over_life: {color: [[0, "#ffd080"], [1, "#ff3c08"]], alpha: [[0.5, 1], [1, 0]]}
    material: {texture: spark, facing: velocity, streak: 0.025, blend: additive, intensity: 8}

meshes:
  ground: {shape: plane, scale: 30, color: "#4a4038"}
  log1: &log {shape: cylinder, scale: [0.13, 0.95, 0.13], color: "#604430", texture: noise, position: [0, 0.07, 0.12], rotation: [90, 70, 0]}
  log2: {<<: *log, position: [0, 0.13, 0], rotation: [80, -48, 0]}
  log3: {<<: *log, position: [0.03, 0.17, 0], rotation: [104, 25, 0]}

post: {bloom: {strength: 0.15}, tonemap: filmic, dither: true}
