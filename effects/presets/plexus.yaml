description: A drifting web of points, each linked to its neighbours.
duration: 5
prewarm: 1.5
background: {type: gradient, runs: outwards, color: [[0, "#0a1a30"], [1, "#02050c"]]}
camera: {position: [0, 0.3, 6], fov: 38, orbit: {speed: 5}, depth_of_field: {aperture: 0.07, focus: 5.2}}

emitters:
  web:
    emit: {pool: 420}
    shape: {type: box, size: [9, 4.6, 4], random_direction: 1}
    lifetime: 1000
    speed: 0.1
    forces:
      - {type: turbulence, strength: 0.45, size: 2.5, frequency: 0.15}
      - {type: flock, radius: 0.6, separation: 1, alignment: 0, cohesion: 0}   # keeps them apart
      - {type: field, acceleration: {expr: "-position * vec3(0.004, 0.02, 0.02)"}}
      - {type: drag, strength: 1.2}
    size: {expr: "0.04 + 0.1 * pow(rand(0), 6)"}
    color: {expr: "mix(vec3(0.15, 0.75, 1), vec3(0.75, 0.4, 1), smoothstep(-3, 4, position.x + position.y))"}
    over_life:    # a wave of light runs outwards
      alpha: {expr: "(0.3 + 0.7 * pow(0.5 + 0.5 * sin(length(position) * 1.5 - time * 2), 4)) * smoothstep(-4, 1, position.z)"}
    material: {blend: additive, intensity: 6}
    links: {distance: 1.1, max: 6, width: 0.012, intensity: 0.6}

post: {bloom: {strength: 0.35}, tonemap: filmic, dither: true}
