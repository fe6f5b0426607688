description: One spell, made of three reusable stages, and cast three times.
duration: 4
background: "#05060b"
camera: {position: [0, 2.6, 8.6], look_at: [0, 0.8, 0], fov: 33}
meshes:
  floor: {shape: plane, scale: 80, color: "#585c70", roughness: 0.6}
lights:
  sky: {type: ambient, color: "#8090c0", intensity: 0.2}

effects:      # each is a charge, a missile, and an impact wherever that lands
  fire: {file: assets/spell.yaml, start: 0, position: [-3, 0, 0.6], rotation: [0, 6, 0]}
  ice: {file: assets/spell.yaml, start: 0.6, position: [3, 0, 0.8], rotation: [0, 170, 0], scale: 0.85, params: {tint: "#38a8ff"}}
  void: {file: assets/spell.yaml, start: 1.1, position: [-3.8, 0, -5], rotation: [0, -46, 0], scale: 1.3, params: {tint: "#b050ff", charge: 0.8}}

post: {bloom: {strength: 0.4}, tonemap: filmic, dither: true}
