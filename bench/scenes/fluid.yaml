# A fire plume on 64 x 128 x 64 cells, with one step for each frame. bench/fluid.py times it.
duration: 2
output: {size: [512, 512], fps: 30}
camera: {position: [0, 2, 7], look_at: [0, 2, 0], fov: 35}
lights:
  sun: {type: directional, position: [3, 5, 2]}
fluids:
  fire:
    position: [0, 2, 0]
    size: [2, 4, 2]
    resolution: 128
    step_rate: 30
    buoyancy: 4
    vorticity: 1
    cooling: 1
    dissipation: 0.1
    sources:
      - {shape: {type: sphere, radius: 0.3, position: [0, 0.5, 0]}, smoke: 4, heat: 1, fuel: 1}
