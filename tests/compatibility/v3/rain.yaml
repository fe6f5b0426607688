params: {rate: 1}
emitters:
  drops: {emit: {rate: $rate}, size: 0.1, velocity: [1, -2, 0]}
