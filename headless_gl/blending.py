"""The blend modes, as the shaders and GL know them."""

from collections.abc import Collection
from typing import get_args

import moderngl

from fxreel.effects.schema.material import Blend

MODES = {name: float(number) for number, name in enumerate(get_args(Blend))}
_SRC1_COLOR = 0x88F9  # moderngl has no name for it


def blend_features(modes: Collection[str], linear: bool) -> set[str]:
    features = {f"{name.upper()}_MODE {number}" for name, number in MODES.items()}
    return (
        features
        | ({"MULTIPLY"} if "multiply" in modes else set())
        | ({"LINEAR"} if linear else set())
    )


def blend_function(features: Collection[str]) -> tuple[int, int]:
    # To multiply, the shader's second output says how much of each channel stays.
    return moderngl.ONE, _SRC1_COLOR if "MULTIPLY" in features else moderngl.ONE_MINUS_SRC_ALPHA


def use_blending(target: moderngl.Framebuffer, features: Collection[str]) -> None:
    """Set the state for drawing transparent things: depth is tested but not written."""
    context = target.ctx
    flags = moderngl.BLEND | moderngl.PROGRAM_POINT_SIZE
    if target.depth_attachment is not None:
        flags |= moderngl.DEPTH_TEST
    target.depth_mask = False
    target.use()
    context.enable_only(flags)
    context.depth_func = "<="
    context.blend_func = blend_function(features)
