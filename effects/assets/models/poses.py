"""Skeletal animation maths, in operations that are bit-identical on every CPU.

A pose has 10 rows: translation, a quaternion (x, y, z, w) and scale. A matrix is (3, 4, ...).
"""

import numpy as np

from fxreel.core.exact import Floats

IDENTITY = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0)
CHANNELS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}


def _dot(a: Floats, b: Floats) -> Floats:
    product: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
    return product


def normalised(quaternion: Floats) -> Floats:
    return quaternion / np.sqrt(np.maximum(_dot(quaternion, quaternion), 1e-200))


def slerp(first: Floats, second: Floats, t: Floats | float) -> Floats:
    """Approximate shortest-arc slerp without trigonometry: bisect four times, then nlerp."""
    second = np.where(_dot(first, second) < 0, -second, second)
    for _ in range(4):
        middle, later = normalised(first + second), np.greater_equal(t, 0.5)
        first, second = np.where(later, middle, first), np.where(later, second, middle)
        t = 2 * t - later
    return normalised(first + (second - first) * t)


def blend(first: Floats, second: Floats, t: Floats | float) -> Floats:
    pose = first + (second - first) * t
    pose[3:7] = slerp(first[3:7], second[3:7], t)
    return pose


def bracket(keys: Floats, times: Floats) -> tuple[np.ndarray, np.ndarray, Floats]:
    """Return the keys before and after each time, and the interpolation factor between them."""
    before = np.clip(np.searchsorted(keys, times, side="right") - 1, 0, len(keys) - 1)
    after = np.minimum(before + 1, len(keys) - 1)
    t = np.clip((times - keys[before]) / np.maximum(keys[after] - keys[before], 1e-12), 0, 1)
    return before, after, t


def matrices(pose: Floats) -> Floats:
    x, y, z, w = pose[3:7]
    rotation = np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    )
    return np.concatenate([rotation * pose[7:10], pose[:3, None]], axis=1)


def pose_of(matrix: Floats) -> Floats:
    """Decompose one (3, 4) matrix into translation, rotation and scale. Shear is lost."""
    axes = matrix[:, :3]
    scale = np.sqrt(axes[0] * axes[0] + axes[1] * axes[1] + axes[2] * axes[2])
    if np.cumsum(np.cross(axes[0], axes[1]) * axes[2])[-1] < 0:
        scale[0] = -scale[0]
    (a, b, c), (d, e, f), (g, h, i) = axes / np.where(scale == 0, 1, scale)
    # Each row is the quaternion times one of its components; the largest is the most exact.
    options = np.array(
        [
            [1 + a - e - i, b + d, c + g, h - f],
            [b + d, 1 - a + e - i, f + h, c - g],
            [c + g, f + h, 1 - a - e + i, d - b],
            [h - f, c - g, d - b, 1 + a + e + i],
        ]
    )
    return np.concatenate([matrix[:, 3], normalised(options[options.diagonal().argmax()]), scale])


def compose(outer: Floats, inner: Floats) -> Floats:
    product: Floats = outer[:, :1] * inner[0] + outer[:, 1:2] * inner[1] + outer[:, 2:3] * inner[2]
    product[:, 3] += outer[:, 3]
    return product


def transform_points(matrix: Floats, points: Floats) -> Floats:
    linear = matrix[:, 0] * points[0] + matrix[:, 1] * points[1] + matrix[:, 2] * points[2]
    moved: Floats = linear + matrix[:, 3]
    return moved


def transform_normals(matrix: Floats, normals: Floats) -> Floats:
    """Transform normals by the cofactor matrix (a scaled inverse transpose). Not normalised."""
    x, y, z = (np.cross(matrix[:, i], matrix[:, j], axis=0) for i, j in ((1, 2), (2, 0), (0, 1)))
    determinant = x[0] * matrix[0, 0] + x[1] * matrix[1, 0] + x[2] * matrix[2, 0]
    linear: Floats = (x * normals[0] + y * normals[1] + z * normals[2]) * np.copysign(
        1.0, determinant
    )
    return linear
