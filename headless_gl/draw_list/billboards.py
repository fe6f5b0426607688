"""The size and orientation of billboards: their axes are in view space, for a width of 1."""

import numpy as np

from fxreel.core.exact import Floats, column, cross, length, normalize, sin_cos
from fxreel.effects.schema.looks.material import Material
from fxreel.effects.schema.shot.output import Output
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.forces.motion import AT_REST
from fxreel.sim.snapshot import EmitterSnapshot

_RIGHT, _UP = column((1, 0, 0)), column((0, 1, 0))


def _apparent(velocity: Floats, view: View, center: Floats) -> Floats:
    """Return the motion as it appears, in the plane of the frame."""
    velocity, ray = view.directions(velocity), view.rays(center)
    apparent: Floats = velocity - ray * (velocity[2] / np.maximum(ray[2], view.near))
    apparent[2] = 0
    return apparent


def billboard_axes(
    material: Material, particles: EmitterSnapshot, view: View, center: Floats, width: Floats
) -> tuple[Floats, Floats]:
    """Return the two axes. A pivot also moves `center`, and so does a streak, whose head stays."""
    appearance = particles.appearance
    right, up, streak = _RIGHT, _UP, None
    if material.facing == "camera" and view.is_mirrored:
        up = -up
    elif material.facing == "velocity":
        apparent = _apparent(particles.velocity, view, center)
        up = normalize(apparent, _UP)
        is_at_rest = length(particles.velocity) <= AT_REST
        if particles.heading is not None and is_at_rest.any():
            up = np.where(
                is_at_rest, normalize(_apparent(particles.heading, view, center), _UP), up
            )
        right = np.stack([up[1], -up[0], up[2]])
        streak = length(apparent) * material.streak
        center -= up * (streak / 2)
    elif material.facing == "upright":
        up = view.directions(_UP)
        right = normalize(cross(up, view.rays(center)), _RIGHT)
    elif material.facing == "fixed":
        normal = normalize(
            appearance.at_birth(material.normal, "material.normal"), column((0, 0, 1))
        )
        right = normalize(cross(_UP, normal), _RIGHT)
        right, up = (view.directions(appearance.turned(e)) for e in (right, cross(normal, right)))

    if np.count_nonzero(appearance.angle):
        sine, cosine = sin_cos(appearance.angle)
        right, up = right * cosine + up * sine, up * cosine - right * sine
    height = appearance.stretch[1]
    if any(material.pivot):
        across, upwards = appearance.stretch * column(material.pivot) * width
        center -= right * across + up * upwards
    if streak is not None:
        height = height + np.copysign(streak / np.maximum(width, 1e-9), height)
    return right * appearance.stretch[0], up * height


def sprite_width(material: Material, size: Floats, center: Floats, view: View) -> Floats:
    """Return the width in world units that appears as large as the material asks."""
    if material.attenuation is None and material.pixel_size is None:
        return size
    scale = view.pixels_per_unit(center[2])
    if material.attenuation is None:
        pixels = size * scale
    else:
        (a, b, c), d = material.attenuation, length(center)
        pixels = (
            view.frame_height * view.zoom * size / np.sqrt(np.maximum(a + b * d + c * d * d, 1e-18))
        )
    if material.pixel_size is not None:
        pixels = (
            np.clip(pixels / view.zoom, material.pixel_size.min, material.pixel_size.max)
            * view.zoom
        )
    return pixels / scale


def snapped(center: Floats, extent: Floats | float, view: View) -> Floats:
    """Move points in view space so that a box of so many pixels round each lies on the grid."""
    pixels = view.projected(center) / view.zoom
    shift = np.floor(pixels - extent / 2 + 0.5) + extent / 2 - pixels
    moved: Floats = center[:2] + shift * [[1], [-1]] * view.zoom / view.pixels_per_unit(center[2])
    return moved


def fit_to_pixels(
    center: Floats, width: Floats, right: Floats, up: Floats, view: View, output: Output
) -> tuple[Floats, Floats, Floats]:
    """Make each side at least a pixel long; with `snap`, whole pixels. This also moves `center`."""
    scale = view.pixels_per_unit(center[2]) / view.zoom
    sides = np.array(np.broadcast_arrays(*(length(axis) * width * scale for axis in (right, up))))
    wanted = np.maximum(np.rint(sides) if output.snap else sides, 1) * (sides > 1e-6)
    gains = wanted / np.maximum(sides, 1e-6)
    if output.snap:
        is_upright = abs(right[0]) >= abs(right[1])
        center[:2] = snapped(center, np.where(is_upright, wanted, wanted[::-1]), view)
    if not output.antialias:  # so that no edge runs exactly through pixel centres
        center[:2] += column((1 / 256, 1 / 384)) / scale
    return width * gains[0], right, up * (gains[1] / np.maximum(gains[0], 1e-9))
