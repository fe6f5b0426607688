description: A rolling air burst for a flipbook of 512-pixel cells. Render it with `--frame-count 64`.
output:
  size: [512, 512]
  retime: [[0, 0.06], [1.3, 0.9], [2.4, 2], [3.2, 3.2]]   # most cells go to the fire
background: {type: gradient, color: [[0, "#34465e"], [1, "#78828e"]]}
camera: {position: [0, 0.3, 16], look_at: [0, 0.3, 0], fov: 21.5}
lights:
  sun: {type: directional, position: [-4, 4.5, 1.2], color: "#fff2e0", intensity: 3.4}
  sky: {type: ambient, color: "#a4b8dc", intensity: 0.55}

fluids:
  blast:
    position: [0, 0.3, 0]
    size: 6.2
    resolution: 200
    buoyancy: 0.7
    vorticity: 2.8
    cooling: [[0, 1.4], [0.8, 0.7]]
    dissipation: [[1.6, 0.1], [3, 2.5]]
    combustion: {rate: 3, heat: 1, smoke: 26, expansion: 1.05}
    sources:
      - shape: {type: sphere, radius: 0.45, position: [0, -0.35, 0]}
        stop: 0.12
        fuel: 2.6
        heat: 1.4
        speed: 2.5
        noise: {strength: 0.8, speed: 3, size: 0.2}
      - {emitter: lobes, fuel: 1.8, heat: 1.2, inherit_velocity: 0.6, noise: {strength: 0.7, speed: 1.5, size: 0.15}}
    forces:
      - {type: turbulence, strength: 3, size: 0.22, frequency: 1.5, octaves: 2}
      - {type: drag, strength: 0.35}
    material:
      color: [[0.6, "#24201e"], [2.2, "#58524e"]]   # black soot sets the fire off
      temperature: 1750
      intensity: [[0.05, 5], [0.3, 0.8], [1.2, 1.3]]
      detail: 1.5
      multiple_scattering: 0.25
      opacity: [[2.5, 1], [3.2, 0]]

emitters:
  lobes:                          # never shown: each one rolls up into a billow
    position: [0, -0.35, 0]
    emit: {bursts: [{count: 30}, {time: 0.07, count: 30}, {time: 0.16, count: 16}]}
    shape: {type: sphere, radius: 0.35, emit_from: surface}
    lifetime: {min: 0.1, max: 0.18}
    speed: {min: 3, max: 4.6}
    size: {min: 0.16, max: 0.34}
    material: {visible: false}

post: {tonemap: filmic, dither: true}
