"""What drawing a batch requires."""

from collections.abc import Iterable
from enum import Flag, auto
from functools import reduce
from operator import or_


class Feature(Flag):
    """Shaders see each as a `#define`."""

    # Of a whole view
    LINEAR = auto()  # blending is in linear light, not in sRGB
    OCCLUDED = auto()  # the `depth` target hides transparent things
    CLIPPED = auto()  # by the view's clip plane, in a reflection
    DEPTH_BUFFER = auto()  # the colour target has one, for sprites that write depth
    DATA = auto()  # a pass's values are drawn in place of colour: those of one of these layers
    MOTION_LAYER = auto()
    NORMAL_LAYER = auto()
    SIX_WAY_A_LAYER = auto()
    SIX_WAY_B_LAYER = auto()

    # Of the lights
    LOCAL_LIGHTS = auto()
    SPOT_LIGHTS = auto()
    SHADOW = auto()
    SMOKE_SHADOW = auto()

    # Of the textures in a batch
    IMAGES = auto()
    SOFT_DISC = auto()
    DISC = auto()
    GLOW = auto()
    RING = auto()
    SPARK = auto()
    SQUARE_EDGES = auto()  # an image or `square`, whose edges are anti-aliased
    NEAREST = auto()
    MIXED_SOURCES = auto()  # anything but a single procedural shape

    # Of materials
    MULTIPLY = auto()
    LIT = auto()
    TEXTURE = auto()
    RAMP = auto()
    ALIASED = auto()  # a pixel is inside an edge or outside it
    LAYER_0 = auto()
    LAYER_1 = auto()
    LAYER_2 = auto()
    LAYER_3 = auto()

    # Of users' shaders
    USER_SHADER = auto()
    USER_IMAGES = auto()
    DISPLACED = auto()  # it moves vertices
    PREMULTIPLIED = auto()
    NO_DEPTH_TEST = auto()
    SCREEN_TEXTURE = auto()  # it reads a copy of what has been drawn
    BLURRED_SCREEN = auto()
    SCREEN_DEPTH = auto()
    CELL_UV = auto()  # a sprite's uv covers one cell of its flipbook
    CULL_FRONT = auto()
    POST_SHADER = auto()
    BEFORE_SHADER = auto()  # the resolve that gives that its frame

    # Of sprites
    ROTATED = auto()  # or stretched
    TILTED = auto()  # not parallel to the image plane
    FLIPBOOK = auto()
    FLIPBOOK_BLEND = auto()
    FLIPBOOK_MOTION = auto()
    SIX_WAY = auto()
    EROSION = auto()
    MOTION_BLUR = auto()
    DEFOCUS = auto()
    DISTORTION = auto()  # they write screen-space offsets in place of colour
    DEPTH_WRITE = auto()
    DEPTH_ONLY = auto()

    # Of meshes
    OPAQUE = auto()
    HOLDOUT = auto()  # it shows the background
    SHADOW_CATCHER = auto()
    MASK = auto()
    ALPHA_TEST = auto()
    ONE_SIDED = auto()
    WRAPPED = auto()  # the model's images do not simply repeat
    EMISSIVE_MAP = auto()
    NORMAL_MAP = auto()
    RIM = auto()
    WIREFRAME = auto()
    WATER = auto()
    BRIGHT_EDGES = auto()  # samples are clipped to white before they are averaged
    SAMPLE_SHADING = auto()  # every sample must be shaded

    # Of post-processing
    GRADE = auto()  # anything is done in linear light before encoding
    BLOOM = auto()
    FILMIC = auto()
    TONE_CURVE = auto()
    DITHER = auto()
    FOOTAGE = auto()  # the graded frame is laid over it
    PLATE_TARGET = auto()  # it has been drawn on, and is in the target `plate`
    TRANSPARENT = auto()
    COVERAGE_ALPHA = auto()
    UINT16_OUTPUT = auto()
    FLOAT_OUTPUT = auto()

    def when(self, condition: object) -> "Feature":
        return self if condition else NO_FEATURES


NO_FEATURES = Feature(0)


def layer_features(count: int) -> Feature:
    return union(Feature[f"LAYER_{index}"] for index in range(count))


def union(features: Iterable[Feature]) -> Feature:
    return Feature(reduce(or_, (each.value for each in features), 0))
