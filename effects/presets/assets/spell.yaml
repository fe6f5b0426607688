description: A spell of three stages, cast along +x from one unit above the origin.
params: {tint: "#ff8a30", charge: 0.6}
effects:
  charge: {file: charge.yaml, position: [0, 1, 0], params: {tint: $tint, seconds: $charge}}
  missile: {file: missile.yaml, position: [0, 1, 0], start: $charge, params: {tint: $tint}}
  impact: {file: impact.yaml, from: missile/head, when: death, params: {tint: $tint}}
