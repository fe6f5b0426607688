"""Engines' transforms as our position, rotation and scale."""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, column, rotation_matrix

_SMALLEST_SCALE = 1e-6


def cleaned(vector: ArrayLike) -> list[float]:
    """Leave out the noise of rotating in floating point."""
    values = np.asarray(vector, float)
    return [*map(float, values * (abs(values) > 2e-6 * abs(values).max()) + 0.0)]


def turn(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Floats:
    """Return the matrix of a `rotation`."""
    return rotation_matrix(column((x, y, z)))[..., 0]


def euler_degrees(matrix: Floats) -> list[float]:
    """Undo `turn`."""
    across = math.hypot(matrix[0, 0], matrix[1, 0])
    x, z = math.atan2(matrix[2, 1], matrix[2, 2]), math.atan2(matrix[1, 0], matrix[0, 0])
    if across < 1e-5:  # gimbal lock
        x, z = math.atan2(-matrix[1, 2], matrix[1, 1]), 0.0
    return [round(math.degrees(a), 3) + 0.0 for a in (x, math.atan2(-matrix[2, 0], across), z)]


def affine(basis: ArrayLike, origin: ArrayLike) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = basis, origin
    if not np.isfinite(matrix).all():
        raise ValueError("a transform holds a number that is not finite")
    return matrix


class Placement(Struct, frozen=True, eq=False, dict=True):
    matrix: Floats  # (4, 4), in our axes. Shear is lost.

    @classmethod
    def mirrored(cls, matrix: Floats, signs: ArrayLike) -> "Placement":
        """From axes that differ from ours by these signs."""
        mirror = np.diag([*np.asarray(signs, float), 1.0])
        return cls(mirror @ matrix @ mirror)

    @cached_property
    def scale(self) -> Floats:
        """Its x is negative if it mirrors."""
        basis = self.matrix[:3, :3]
        lengths: Floats = np.maximum(np.linalg.norm(basis, axis=0), _SMALLEST_SCALE)
        return lengths * [-1 if np.linalg.det(basis) < 0 else 1, 1, 1]

    @cached_property
    def rotation(self) -> Floats:
        left, _, right = np.linalg.svd(self.matrix[:3, :3] / self.scale + 1e-9 * np.eye(3))
        nearest: Floats = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
        return nearest

    @property
    def position(self) -> list[float]:
        return cleaned(self.matrix[:3, 3])

    def turned(self, vector: ArrayLike) -> list[float]:
        return cleaned(self.rotation @ np.asarray(vector, float))
