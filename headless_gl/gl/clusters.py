"""Clustered shading (Olsson et al. 2012): the lights of each tile and depth slice."""

import numpy as np
from numpy.typing import NDArray

from fxreel.core.exact import Floats, expand_counts
from fxreel.headless_gl.draw_list.view import View

GRID = (32, 18, 24)
MAX_ENTRIES = 400_000  # the grid is coarsened until the lights' boxes hold no more clusters
ROW = 1024  # entries in a row of the texture that lighting.glsl reads


def clustered(
    centers: Floats, radii: Floats, view: View, shape: tuple[int, ...] = GRID
) -> tuple[NDArray[np.int32], tuple[int, ...], tuple[float, float]]:
    """Return the table of lighting.glsl for lights in view space, the grid and its slicing.

    The table begins with where each cluster's list starts, and the lists of light indices follow.
    """
    grid = np.array(shape)[:, None]
    near, far = np.maximum(centers[2] + radii * np.array([[-1], [1]]), view.near)
    start, density = near.min(), shape[2] ** 2 / max(far.max() - near.min(), 1e-9)
    corners = view.sphere_bounds(centers, radii) / np.array(view.size)[:, None] * grid[:2]
    slices = np.sqrt((np.array([near, far]) - start) * density)
    low, high = np.clip(np.concatenate([corners, slices[:, None]], axis=1), 0, grid - 1).astype(int)
    span = high - low + 1
    if span.prod(axis=0).sum() > MAX_ENTRIES:
        return clustered(centers, radii, view, tuple((side + 1) // 2 for side in shape))
    light, index = expand_counts(span.prod(axis=0))
    rest, x = np.divmod(index, span[0, light])
    z, y = np.divmod(rest, span[1, light])
    cell = low[:, light] + np.array([x, y, z])

    # Of the box of clusters round each light, keep those that its sphere may reach.
    depths = start + np.array([cell[2], cell[2] + 1]) ** 2 / density
    distance_squared = (
        np.maximum(np.maximum(depths[0] - centers[2, light], centers[2, light] - depths[1]), 0) ** 2
    )
    widths = 1 / view.pixels_per_unit(depths).reshape(
        -1, 1, depths.shape[1] if view.perspective else 1
    )
    for axis, sign in ((0, 1), (1, -1)):
        pixels = np.array([cell[axis], cell[axis] + 1]) * view.size[axis] / shape[axis]
        edges = sign * (pixels - view.principal_point[axis]) * widths - centers[axis, light]
        distance_squared += (
            np.maximum(np.maximum(edges.min(axis=(0, 1)), -edges.max(axis=(0, 1))), 0) ** 2
        )
    reached = distance_squared <= (1.001 * radii[light]) ** 2

    cluster = ((cell[2] * shape[1] + cell[1]) * shape[0] + cell[0])[reached]
    counts = np.bincount(cluster, minlength=grid.prod())
    starts = len(counts) + 1 + np.concatenate([[0], counts.cumsum()])
    lists = light[reached][np.argsort(cluster, kind="stable")]
    return np.concatenate([starts, lists]).astype(np.int32), shape, (start, density)
