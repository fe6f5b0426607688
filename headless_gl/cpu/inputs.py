"""What several kernels take from a pass's context."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.color import srgb_to_linear
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.pipeline.backend import PassContext
from fxreel.headless_gl.pipeline.targets import HdrImage

if TYPE_CHECKING:
    from fxreel.headless_gl.cpu.kernels.lighting import Lights

NO_IMAGE = np.zeros((0, 0, 4), np.float32)


def is_linear(context: PassContext) -> bool:
    return Feature.LINEAR in context.draw_list.features


def as_tuples(array: Any) -> Any:
    """Return nested tuples of floats, which numba keeps in registers."""
    values = np.asarray(array, np.float64)
    return tuple(values.tolist() if values.ndim == 1 else map(as_tuples, values))


def scene_depths(context: PassContext) -> HdrImage:
    is_occluded = Feature.OCCLUDED in context.draw_list.features
    return context.read("depth").host_pixels() if is_occluded else NO_IMAGE


def tinted(rgb: list[Any], alpha: Any, intensity: Any, mode: Any, linear: bool) -> list[Any]:
    """Do what tint.glsl does: return premultiplied light and coverage."""
    weight = intensity * np.where(mode == BLEND_MODES["premultiplied"], 1, alpha)
    covers = np.asarray(mode != BLEND_MODES["additive"])
    light = [(srgb_to_linear(channel) if linear else channel) * weight for channel in rgb]
    return [*light, alpha * covers if covers.any() else np.zeros(1)]


def lights_of(context: PassContext, is_lit: bool = True) -> "Lights":
    from fxreel.headless_gl.cpu.kernels.lighting import Lights

    lighting = context.draw_list.lighting
    assert lighting is not None
    size, depths, bounds = 0, np.zeros((0, 0), np.float32), NO_IMAGE
    if is_lit and Feature.SHADOW in lighting.features:
        shadow_map = context.read("shadow_map")
        size, depths = shadow_map.size[0], shadow_map.host_pixels()
        bounds = context.read("shadow_bounds").host_pixels()
    return Lights(
        lighting.table,
        lighting.directional,
        as_tuples(lighting.ambient),
        size,
        depths,
        bounds,
        as_tuples(lighting.to_shadow[:3]),
        as_tuples(np.linalg.inv(lighting.to_shadow[:3, :3]).T),
        float(lighting.filter_radius),
    )


def light_boxes(context: PassContext) -> Any:
    """Return each local light's left, top, right and bottom on the screen, in samples."""
    lighting = context.draw_list.lighting
    assert lighting is not None
    local = lighting.table[lighting.directional :].T.astype(np.float64)
    bounds = context.draw_list.view.doubled().sphere_bounds(local[:3], 1 / np.sqrt(local[3]))
    return np.ascontiguousarray(bounds.reshape(4, -1).T)
