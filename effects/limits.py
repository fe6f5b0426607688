"""The largest inputs that fxreel accepts. All are checked before any work."""

FILE_BYTES = 10_000_000
NODES = 100_000  # values in an effect file, with aliases expanded
NESTING = 64
NUMBER = 1e9  # keeps every product in the simulation finite
MIN_LIFETIME = 0.001  # seconds; bounds how often a pool recycles within a step
LIVE_PARTICLES = 50_000_000  # a trail's points count as particles
STEPS = 20_000_000
LOOP_RUN_IN = 120_000  # steps before a loop's first frame, unless that is under 100 periods
SUB_EMITTERS = 100  # in a chain
FLUID_CELLS = 64_000_000  # in all of an effect's fluids
FLUID_BYTES_A_CELL = 150
FRAMES = 1_000_000
FRAME_SIDE = 16_384
IMAGE_PIXELS = 8192 * 8192
MODEL_BYTES = 200_000_000
POINTS = 10_000_000  # in a point cloud, whose file has a model's limit
PALETTE_COLORS = 256
FONT_BYTES = 50_000_000
TEXT_LENGTH = 2000  # characters in a text shape
SOUND_BYTES = 700_000_000  # of a sound that is analysed, at 16 bits: an hour of 48 kHz stereo
CLUSTER_FILE_BYTES = 2_000_000_000  # of a clip or a sound that is sent to workers
TRIANGLES = 5_000_000  # in a model; an emitter's mesh particles may have ten times as many
POSE_KEYS = 5_000_000  # in a model: the keys of its clips times its nodes
LIGHTS = 1024  # at a time; beyond that, only the brightest are used
