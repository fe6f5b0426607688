description: An afterburner with a blue core, shock diamonds and a ragged orange tail.
duration: 3
prewarm: 1
background: {type: gradient, color: [[0, "#070b16"], [1, "#141a2b"]]}
camera: {position: [-0.6, 0.3, 5.6], look_at: [0.1, 0, 0], fov: 38}

emitters:
  core:
    position: &nozzle [-2.7, 0, 0]
    rotation: &rearwards [0, 0, -90]   # shapes open along +y; this turns that to +x
    emit: {rate: 420}
    shape: {type: cone, angle: 0, radius: 0.16}
    lifetime: {min: 0.2, max: 0.38}
    speed: {min: 8, max: 10}
    size: {min: 0.55, max: 0.75}
    over_life:
      size: [[0, 1.25], [0.4, 1.15], [1, 0.7]]
      stretch: [[0, [1, 0.4]], [0.3, [1, 2]]]
      color: [[0, "#6fb4ff"], [0.35, "#3a66ff"], [1, "#8a3cff"]]
      alpha: [[0, 0], [0.05, 0.22], [0.4, 0.1], [1, 0]]
    material: {blend: additive, facing: velocity, intensity: 0.45}

  tail:
    position: *nozzle
    rotation: *rearwards
    emit: {rate: 170}
    shape: {type: cone, angle: 1.5, radius: 0.22}
    lifetime: {min: 0.4, max: 0.72}
    speed: {min: 9, max: 12}
    forces:
      - {type: drag, strength: 0.7}
      - {type: turbulence, strength: {over_life: [[0.2, 0], [1, 22]]}, size: 0.7, frequency: 6}
    size: {min: 0.7, max: 1.05}
    stretch: {choose: [[1, 2.2], [-1, 2.2]]}
    over_life:
      size: [[0, 0.65], [0.55, 1], [1, 0.7]]
      color: [[0.1, "#7a50ff"], [0.35, "#ff7a55"], [0.6, "#ff7a1e"], [1, "#e03008"]]
      alpha: [[0.15, 0], [0.55, 0.5], [1, 0]]
    material:
      texture: flame_sheet
      flipbook: {grid: [4, 4], cycles: 2, random_start: true, interpolate: true}
      blend: additive
      facing: velocity
      erosion: {over_life: [[0.4, 0], [1, 0.7]]}
      intensity: 0.6

  diamonds:             # they stand still in the flow, and flicker
    position: *nozzle
    emit: {bursts: [{time: -1, count: 5, interval: 0.02}]}
    shape: {type: line, length: 2.3, position: [1.65, 0, 0], mode: spread}   # five in a row
    lifetime: 0.08
    speed: 0
    size: {min: 0.26, max: 0.34}
    stretch: [2.3, 1.2]
    color: "#ffd9c4"
    over_life: {alpha: [[0, 0], [0.5, 0.7], [1, 0]]}
    material: {texture: glow, blend: additive, intensity: 1.8}

  rim:
    position: *nozzle
    emit: {rate: 50}
    lifetime: 0.08
    speed: 0
    size: {min: 0.86, max: 0.9}
    color: "#7fb2ff"
    over_life: {alpha: [[0, 0], [0.5, 0.6], [1, 0]]}
    material: {texture: ring, blend: additive, intensity: 0.6, facing: fixed, normal: [1, 0, 0]}

  specks:
    position: *nozzle
    rotation: *rearwards
    emit: {rate: 45}
    shape: {type: cone, angle: 6, radius: 0.3}
    lifetime: {min: 0.3, max: 0.6}
    speed: {min: 9, max: 15}
    size: 0.014
    color: "#ffb060"
    over_life: {alpha: [[0, 0], [0.3, 1], [1, 0]]}
    material: {texture: spark, blend: additive, intensity: 4, facing: velocity, streak: 0.025}

post: {bloom: {strength: 0.3}, tonemap: filmic, dither: true}
