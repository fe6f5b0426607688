"""Curves and gradients."""

import numpy as np

from fxreel.core.color import decode_srgb, encode_srgb
from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.files.project import Resource, components
from fxreel.effects.importers.sampled_curves import Curve, Key
from fxreel.effects.importers.translation import expected

_LINEAR, _OKLAB = 1, 2
# Ottosson's, to the cones' responses. Oklab is a linear map of their cube roots.
_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)


def curve_of(resource: Resource | None) -> Curve | None:
    """Of a Curve, a CurveTexture or, with three components, a CurveXYZTexture."""
    if resource is not None and resource.type == "CurveXYZTexture":
        x, y, z = (curve_of(resource.resource(f"curve_{a}")) or Curve.constant(0) for a in "xyz")
        return x.beside(y).beside(z)
    if resource is not None and resource.type != "Curve":
        resource = resource.resource("curve")
    if resource is None or not (data := resource.raw("_data")):
        return None
    data, keys = expected(data, list, "_data"), []
    for at, *slopes in (data[first : first + 3] for first in range(0, len(data), 5)):
        (time, value), (left, right) = components(at, "_data"), slopes
        keys.append(
            Key(time, value, expected(left, float, "_data"), expected(right, float, "_data"))
        )
    return Curve.bezier(keys)


def _mixable(colors: Floats, space: float) -> Floats:
    rgb = decode_srgb(colors[:, :3])
    return np.hstack([np.cbrt(rgb @ _TO_CONES.T) if space == _OKLAB else rgb, colors[:, 3:]])


def _in_srgb(mixed: Floats, space: float) -> Floats:
    rgb = mixed[:, :3] ** 3 @ np.linalg.inv(_TO_CONES).T if space == _OKLAB else mixed[:, :3]
    return np.hstack([encode_srgb(rgb.clip(0)), mixed[:, 3:]])


def _between_stops(times: Floats, colors: Floats, is_cubic: bool) -> tuple[Floats, Floats]:
    """The cubic is Catmull-Rom's, as if the stops were evenly spaced."""
    order, t = np.argsort(times, kind="stable"), np.arange(16)[:, None] / 16
    times, points = times[order], np.pad(colors[order], ((1, 2), (0, 0)), "edge")
    a, b, c, d = (points[first : first + len(times), None] for first in range(4))
    slope = (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    mixed = b + t * (slope if is_cubic else c - b)
    at = times[:, None] + np.diff(times, append=times[-1])[:, None] * t[:, 0]
    return at.ravel()[:-15], mixed.reshape(-1, 4)[:-15].clip(0)


def _gradient(gradient: Resource) -> Curve | None:
    offsets, colors = gradient.rows("offsets", 1), gradient.rows("colors", 4)
    times = np.array([0.0, 1.0]) if offsets is None else offsets[:, 0]
    colors = np.array([[0.0, 0, 0, 1], [1, 1, 1, 1]]) if colors is None else colors
    if not (count := min(len(times), len(colors))):
        return None
    times, colors, mode = times[:count], colors[:count], gradient.number("interpolation_mode")
    if mode != 1 and (space := gradient.number("interpolation_color_space")) in (_LINEAR, _OKLAB):
        at, mixed = _between_stops(times, _mixable(colors, space), mode == 2)
        return Curve.through(at, _in_srgb(mixed, space))
    if mode == 2:
        return Curve.through(*_between_stops(times, colors, True))
    return Curve.through(times, colors, holds=mode == 1)


def gradient_of(resource: Resource | None) -> Curve | None:
    """Of a Gradient, or of a texture that has one. That holds 8 bits, unless it says `use_hdr`."""
    if resource is None or resource.type == "Gradient":
        return _gradient(resource) if resource else None
    inner = resource.resource("gradient")
    curve = _gradient(inner) if inner is not None and inner.type == "Gradient" else None
    if curve is None or resource.flag("use_hdr") or curve.values.max() <= 1:
        return curve
    return curve.refined().mapped(lambda colors: colors.clip(0, 1))
