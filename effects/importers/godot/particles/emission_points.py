"""The points that a node emits from, as a point cloud."""

import io

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.particles.parameters import Particles
from fxreel.effects.importers.godot.resources.images import stored_texels


def _launched(normals: Floats, direction: Floats) -> Floats:
    """In space, `direction` is relative to a frame whose z is the normal."""
    pole = np.where(abs(normals[:, 2:]) < 0.999, (0, 0, 1), (0, 1, 0))
    tangents = np.cross(pole, normals)
    tangents /= np.maximum(np.linalg.norm(tangents, axis=1, keepdims=True), 1e-9)
    x, y, z = direction if direction.any() else (0, 0, 1)
    return np.asarray(tangents * x + np.cross(tangents, normals) * y + normals * z)


def emission_points(particles: Particles, is_directed: bool) -> str | None:
    """Return a point cloud of the emission points, with their colours and directions."""
    process, width = particles.process, 2 if particles.node.is_2d else 3

    def table(kind: str, columns: int) -> Floats | None:
        if particles.is_cpu:
            return process.rows(f"emission_{kind}s", columns)
        texels = stored_texels(process.resource(f"emission_{kind}_texture"))
        count = int(process.number("emission_point_count", 1))
        return None if texels is None else texels.reshape(-1, texels.shape[2])[:count]

    def in_our_axes(rows: Floats) -> Floats:
        return np.pad(rows[:, :3], ((0, 0), (0, max(3 - rows.shape[1], 0)))) * (1, particles.up, 1)

    points, normals, colors = table("point", width), table("normal", width), table("color", 4)
    if points is None or not len(points):
        particles.drop("its emission points cannot be read, so it emits from one point")
        return None
    columns = dict(zip("xyz", in_our_axes(points).T, strict=True))
    if colors is not None and len(colors) == len(points):
        columns |= dict(zip("rgba", colors.clip(0, 1).T, strict=False))
    if is_directed and normals is not None and len(normals) == len(points):
        x, y, z = in_our_axes(normals).T
        if particles.is_flat:  # there, `direction` is relative to the normal
            along, across, _ = particles.vector("direction", (1, 0, 0))
            x, y = x * along - y * across, y * along + x * across
        else:
            x, y, z = _launched(in_our_axes(normals), particles.vector("direction", (1, 0, 0))).T
        columns |= {"nx": x, "ny": y, "nz": z}
    records = np.rec.fromarrays([*columns.values()], [(name, "<f4") for name in columns])
    if not all(np.isfinite(records[name]).all() for name in columns):
        raise ValueError("an emission point is not finite")
    np.save(stream := io.BytesIO(), records)
    return particles.project.assets.file("points", ".npy", stream.getvalue())
