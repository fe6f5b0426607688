"""The directions on a model in which u and v grow, for normal maps."""

import numpy as np

from fxreel.core.exact import Floats, cross, dot, normalize
from fxreel.effects.assets.models.model import Model


def corner_tangents(model: Model) -> Floats:
    """Return (4, corners): the tangent, and the sign with which normal x tangent points along v.

    Corners share a tangent if they share a vertex, a uv and a normal, and neither is mirrored.
    """
    looks = model.corner_looks.astype(np.float64)
    points, uv = model.vertices[:, model.corners].reshape(3, -1, 3), looks[3:5].reshape(2, -1, 3)
    first, second = np.moveaxis(points[..., 1:] - points[..., :1], 2, 0)
    (u_1, v_1), (u_2, v_2) = np.moveaxis(uv[..., 1:] - uv[..., :1], 2, 0)
    side = np.where(u_1 * v_2 < u_2 * v_1, -1.0, 1.0)
    along_u, along_v = (
        normalize(each * side).repeat(3, axis=1)
        for each in (first * v_2 - second * v_1, second * u_1 - first * u_2)
    )
    normals = normalize(looks[:3])
    signs = np.where(dot(cross(normals, along_u), along_v) < 0, -1.0, 1.0)
    keys = np.ascontiguousarray(np.vstack([model.corners, signs, looks[:5] + 0.0]).T)
    shared = np.unique(keys.view(f"V{keys[0].nbytes}").ravel(), return_inverse=True)[1]
    tangents: Floats = np.array([np.bincount(shared, row)[shared] for row in along_u])
    any_across = normalize(cross(normals, normals[[1, 2, 0]] * [[1], [-2], [3]]))
    tangents = normalize(tangents - normals * dot(normals, tangents), any_across)
    return np.vstack([tangents, signs])
