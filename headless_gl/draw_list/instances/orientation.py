"""How mesh particles are scaled and turned."""

from collections.abc import Callable

import numpy as np

from fxreel.core.exact import (
    Floats,
    column,
    compose,
    cross,
    length,
    look_along,
    normalize,
    rotate_about,
    rotation_matrix,
)
from fxreel.effects.schema.looks.mesh import ParticleMesh
from fxreel.effects.values.scalars import UNSCALED
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.snapshot import EmitterSnapshot


def _basis(*axes: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(*axes), axis=1)


def _own_axes(mesh: ParticleMesh, appearance: Appearance) -> Floats:
    axes = rotation_matrix(appearance.at_birth(mesh.rotation, "mesh.rotation"))
    if mesh.angle_axis is not None:
        axis = column(mesh.angle_axis)[:, None]
        axes = compose(axes, rotate_about(axis, appearance.angle, np.eye(3)[..., None]))
    axes = axes * (appearance.at_birth(mesh.scale, "mesh.scale") * appearance.size)
    if mesh.stretch != UNSCALED:
        axes = axes * appearance.now(mesh.stretch, "mesh.stretch")
    if mesh.tumble:
        degrees = appearance.at_birth(mesh.tumble, "mesh.tumble")[0] * appearance.spin_time
        fixed = mesh.tumble_axis
        axis = column(fixed) if fixed else appearance.rng.direction("mesh.tumble.axis")
        axes = rotate_about(axis[:, None], degrees, axes)
    return axes


def _billboard(view: View, heading: Floats | None) -> Floats:
    right, up, ahead = view.axes[..., None]
    if heading is not None:
        right = normalize(cross(ahead, heading), right)
        up = cross(right, ahead)
    return _basis(right, up, -ahead)


def _along_path(axes: Floats, heading: Floats) -> Floats:
    y = normalize(heading, normalize(axes[:, 1]))
    z = normalize(cross(axes[:, 0], y), normalize(axes[:, 2]))
    return _basis(cross(y, z), y, z) * length(axes)


def particle_axes(
    mesh: ParticleMesh, particles: EmitterSnapshot, view: Callable[[], View]
) -> Floats:
    """Return the model's x, y and z in the world, as columns."""
    appearance, heading = particles.appearance, particles.heading
    axes = _own_axes(mesh, appearance)
    if mesh.forward is not None and heading is not None:
        to_z = look_along(column(mesh.forward)).swapaxes(0, 1)
        return compose(look_along(heading), compose(to_z, axes))
    if mesh.facing in ("camera", "velocity"):
        return compose(_billboard(view(), heading if mesh.follows_velocity else None), axes)
    if appearance.space is not None and appearance.space.rotation is not None:
        axes = compose(appearance.space.rotation, axes)
    return _along_path(axes, heading) if mesh.facing == "path" and heading is not None else axes
