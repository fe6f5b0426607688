# bench/title.py makes the clip.
params: {word: FOLLOW}
background: {type: video, file: clip.mp4}
camera: {position: [0,0,8]}
step_rate: 60
emitters:
  letters:
    emit: {bursts: [{count: 50000}]}
    shape: {type: sphere, radius: 4}
    lifetime: 3
    size: 0.03
    color: "#ffb060"
    material: {blend: additive}
    forces:
      - {type: turbulence, strength: 2}
      - type: gather
        target: {type: text, text: $word, height: 1, max_width: 9}
        strength: [[0, 0], [0.5, 8], [2, 8], [2.2, 0]]
post: {bloom: {strength: 0.3}, tonemap: filmic, dither: true}
