"""The numbers of the procedural textures. Images count from 0 up."""

# The shaders rely on `square` being next to the images.
SHAPES = {
    "square": -1.0,
    "soft_disc": -2.0,
    "disc": -3.0,
    "glow": -4.0,
    "ring": -5.0,
    "spark": -6.0,
}
WHITE = SHAPES["square"]
SHAPE_TEXELS = 256  # along a side, for a user's shader that asks
