"""Which way sprites face: their x and y axes in view space, for a width of 1."""

import numpy as np

from fxreel.core.exact import Floats, column, cross, length, normalize, sin_cos
from fxreel.effects.schema.material import Material
from fxreel.headless_gl.view import View
from fxreel.sim.snapshot import EmitterSnapshot

_RIGHT, _UP = column((1, 0, 0)), column((0, 1, 0))


def sprite_axes(
    material: Material, particles: EmitterSnapshot, view: View, center: Floats, width: Floats
) -> tuple[Floats, Floats]:
    """Return the two axes. A streak also moves `center`, so that its head stays in place."""
    appearance = particles.appearance
    across, up, streak = _RIGHT, _UP, None
    if material.facing == "camera" and view.is_mirrored:
        up = -up
    elif material.facing == "velocity":
        velocity, sight = view.directions(particles.velocity), view.sight_lines(center)
        seen = velocity - sight * (velocity[2] / np.maximum(sight[2], view.near))
        seen[2] = 0  # the motion as it appears, in the plane of the frame
        up = normalize(seen, _UP)
        across = np.stack([up[1], -up[0], up[2]])
        streak = length(seen) * material.streak
        center -= up * (streak / 2)
    elif material.facing == "upright":
        up = view.directions(_UP)
        across = normalize(cross(up, view.sight_lines(center)), _RIGHT)
    elif material.facing == "fixed":
        normal = normalize(
            appearance.at_birth(material.normal, "material.normal"), column((0, 0, 1))
        )
        across = normalize(cross(_UP, normal), _RIGHT)
        across, up = view.directions(across), view.directions(cross(normal, across))

    if appearance.angle.any():
        sine, cosine = sin_cos(appearance.angle)
        across, up = across * cosine + up * sine, up * cosine - across * sine
    tall = appearance.stretch[1]
    if streak is not None:
        tall = tall + np.copysign(streak / np.maximum(width, 1e-9), tall)
    return across * appearance.stretch[0], up * tall
