"""Gradient maps. A ramp is stored as its running sum, so that two reads give its mean over any
range, which anti-aliases hard steps."""

from functools import lru_cache

import numpy as np

from fxreel.effects.assets.textures import Texture
from fxreel.effects.schema.looks.material import Styled
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.textures.sets import AlphaMode, TextureUse

RAMP_TEXELS = 256


@lru_cache(64)
def row_texture(colors: bytes) -> Texture:
    return Texture("ramp", lambda: np.frombuffer(colors, np.float32).reshape(1, -1, 4))


def ramp_use(style: Styled) -> list[TextureUse]:
    """Return its ramp's texture, if it has one."""
    if style.ramp is None:
        return []
    colors = evaluate(style.ramp, np.arange(RAMP_TEXELS) / (RAMP_TEXELS - 1)).clip(0, 1)
    texels = np.broadcast_to(colors.T, (RAMP_TEXELS, 4)).astype(np.float32)
    return [TextureUse(row_texture(texels.tobytes()), "running_sum")]


def ramp_settings(style: Styled) -> tuple[bool, bool]:
    """Return whether the ramp's alpha replaces the texture's, and whether steps are smoothed."""
    return style.ramp is not None and evaluate(style.ramp, 0.0)[
        3, 0
    ] <= 0, style.filter != "nearest"


def styled_use(
    texture: Texture, style: Styled, is_premultiplied: bool = False, grid: tuple[int, int] = (1, 1)
) -> TextureUse:
    mode: AlphaMode = "premultiplied" if is_premultiplied else "straight"
    return TextureUse(
        texture,
        mode if style.ramp is None else "brightness",
        grid,
        style.texture_alpha,
        style.filter == "nearest",
    )
