"""The largest inputs that fxreel accepts. All are checked before any work."""

FILE_BYTES = 10_000_000
NODES = 100_000  # values in an effect file, with aliases expanded
NESTING = 64
NUMBER = 1e9  # keeps every product in the simulation finite
SHORTEST_LIFE = 0.001  # seconds; bounds how often a pool recycles within a step
LIVE_PARTICLES = 50_000_000  # a trail's points count as particles
STEPS = 20_000_000
FRAMES = 1_000_000
FRAME_SIDE = 16_384
IMAGE_PIXELS = 8192 * 8192
MODEL_BYTES = 200_000_000
