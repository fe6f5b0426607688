description: A plume of fluid smoke that parts round a ball and shades itself.
duration: 3.5
prewarm: 1.6
output: {size: [720, 720]}
background: {type: gradient, runs: outwards, color: [[0, "#2c323c"], [1, "#101216"]]}
camera: {position: [0, 2.1, 7.4], look_at: [0, 2, 0], fov: 32}
lights:
  sun: {type: directional, position: [5, 3, 0.8], color: "#fff0dc", intensity: 2}
  sky: {type: ambient, color: "#8ca8dc", intensity: 0.35}

fluids:
  plume:
    position: [0, 2.1, 0]
    size: [2.8, 4.4, 2.8]
    resolution: 144
    buoyancy: 3.5
    vorticity: 1.6
    cooling: 0.4
    dissipation: 0.4
    sources:
      - shape: {type: sphere, radius: 0.2, position: [0, 0.35, 0], scale: [1, 0.5, 1]}
        smoke: 24
        heat: 1
        velocity: [0, 0.8, 0]
        noise: {strength: 0.8, speed: 0.5, size: 0.14}
    forces: [{type: turbulence, strength: 0.6, size: 0.4}]
    colliders: [{type: sphere, position: [0.04, 1.75, 0], radius: 0.42}]   # as the mesh
    material: {color: "#c4c4c4", intensity: 0, self_shadow: 2.5}

meshes:
  ball: {shape: sphere, position: [0.04, 1.75, 0], scale: 0.84, color: "#c84828"}

post: {tonemap: filmic, dither: true}
