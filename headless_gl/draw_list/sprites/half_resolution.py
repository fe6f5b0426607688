"""Off-screen particles: large, soft sprites are drawn at half resolution and upsampled, where that
changes no pixel by more than a level or two. Fill rate is what limits a software driver."""

import math

import numpy as np
from msgspec.structs import replace

from fxreel.effects.schema.looks.material import Material
from fxreel.headless_gl.draw_list.batch import Batch, DrawList
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.sprites.batches import Sprites

# The width in pixels from which a full-strength sprite is smooth enough. The error of upsampling
# grows with the shape's curvature: with the sprite's strength over its width squared.
_SMOOTH_FROM = {"soft_disc": 160.0, "glow": 480.0}
MIN_OVERDRAW = 4.0
MAX_SPRITES = 100_000  # more are not worth looking through
_FULL_RESOLUTION_ONLY = (
    Feature.TILTED | Feature.LIT | Feature.DEFOCUS | Feature.MOTION_BLUR | Feature.DISTORTION
) | (Feature.OCCLUDED | Feature.DEPTH_BUFFER)


class Upsample(Batch, frozen=True, eq=False, kw_only=True):
    """Composites `half_resolution`, which has a border of one pixel."""

    pass_name = "transparent"
    source = "half_resolution"


def smooth_width(material: Material, linear: bool) -> float:
    is_plain = (
        not (material.layers or material.shader) and material.erosion is material.ramp is None
    )
    if not (is_plain and material.blend in ("alpha", "additive")):
        return math.inf
    names = (texture.name if texture.computed else "" for texture in material.textures)
    # In linear light, sRGB's steep toe magnifies an error at a sprite's dark rim.
    return max(_SMOOTH_FROM.get(name, math.inf) for name in names) * (1.5 if linear else 1)


def suits(sprites: Sprites, smooth: float, view_features: Feature) -> bool:
    is_excluded = (sprites.features | view_features) & _FULL_RESOLUTION_ONLY
    if smooth == math.inf or is_excluded or sprites.count > MAX_SPRITES:
        return False
    if sprites.count > 5000 and not _are_smooth(sprites.reordered(np.arange(16)), smooth):
        return False  # most crowds are ruled out by their first few
    across, up = np.minimum(sprites.pixel_sizes.T, 1e9)
    overdraw = (across * up).sum(dtype=np.float64) / math.prod(sprites.view.size)
    return bool(overdraw >= MIN_OVERDRAW) and _are_smooth(sprites, smooth)


def _are_smooth(sprites: Sprites, smooth: float) -> bool:
    across, up = np.minimum(sprites.pixel_sizes.T, 1e9)
    alpha, intensity = sprites.columns["alpha"], sprites.columns["intensity"]
    strength = np.maximum(alpha, 0.01) * np.maximum(intensity, 1)
    narrowest = np.minimum(across, up)
    return bool(((narrowest * narrowest >= strength * smooth * smooth) | (across == 0)).all())


def upsampled(sprites: Sprites, view_features: Feature) -> Upsample:
    view = sprites.view.halved()
    layer = DrawList(view, view_features, [replace(sprites, view=view)])
    return Upsample(order=sprites.order, queue=sprites.queue, offscreen=("half_resolution", layer))
