"""Deterministic maths: bit-identical on every CPU.

numpy's transcendental functions, matrix products and sums are not, so the simulation uses only
these. Vectors are arrays of (3, n), or (3, 1) where all particles share one.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Seconds. Closer times count as equal, so rounding never decides whether a particle is alive.
TIME_EPSILON = 1e-9

_SINE = [(-1) ** k / math.factorial(2 * k + 1) for k in range(11)]
_EXPONENTIAL = [1 / math.factorial(k) for k in range(14)]
_LOGARITHM = [2 / (2 * k + 1) for k in range(11)]
_ROOT_OF_HALF = math.sqrt(0.5)
LN2 = 0.6931471805599453


def _polynomial(coefficients: list[float], x: Floats) -> Floats:
    total = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    return total + coefficients[0]


def sin_cos(degrees: ArrayLike) -> tuple[Floats, Floats]:
    """Return the sine and the cosine. Both are exactly 0 where they should be."""
    degrees = np.asarray(degrees, np.float64)
    turns = np.stack([degrees, degrees + 90]) / 360
    turns -= np.rint(turns)
    folded = np.copysign(0.25 - abs(0.25 - abs(turns)), turns) * math.tau
    both = np.clip(folded * _polynomial(_SINE, folded * folded), -1, 1)
    return both[0], both[1]


def exp_neg(exponent: ArrayLike) -> Floats:
    """Return e to the power of minus `exponent`."""
    x = -np.clip(exponent, -700, 700)
    power_of_two = np.rint(x / LN2)
    result: Floats = np.ldexp(
        _polynomial(_EXPONENTIAL, x - power_of_two * LN2), power_of_two.astype(np.int32)
    )
    return result


def power(base: ArrayLike, exponent: float) -> Floats:
    """Of numbers that are not negative."""
    mantissa, twos = np.frexp(np.maximum(np.asarray(base, np.float64), 1e-300))
    ratio = (mantissa - _ROOT_OF_HALF) / (mantissa + _ROOT_OF_HALF)
    logarithm = (twos - 0.5) * LN2 + ratio * _polynomial(_LOGARITHM, ratio * ratio)
    return exp_neg(-exponent * logarithm) * np.greater(base, 0)


def product(first: ArrayLike, second: ArrayLike) -> Floats:
    """Multiply matrices. The second may have more axes."""
    left, right = np.asarray(first), np.asarray(second)
    terms = left.reshape(*left.shape, *[1] * (right.ndim - 1)) * right
    total: Floats = terms.sum(axis=left.ndim - 1)
    return total


def column(vector: ArrayLike) -> Floats:
    """Return one vector as (components, 1), which broadcasts over particles."""
    return np.array(vector, np.float64).reshape(-1, 1)


def dot(a: Floats, b: Floats) -> Floats:
    product: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


def cross(a: Floats, b: Floats) -> Floats:
    return np.stack([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])


def length(vector: Floats) -> Floats:
    return np.sqrt(dot(vector, vector))


def hypot(x: ArrayLike, y: ArrayLike) -> Floats:
    total: Floats = np.sqrt(np.square(x) + np.square(y))
    return total


def normalize(vector: Floats, fallback: Floats | float = 0.0) -> Floats:
    """Return the vectors at length 1, and `fallback` for those that have no direction."""
    size = length(vector)
    return np.where(size > 1e-100, vector / np.maximum(size, 1e-100), fallback)


def in_plane(degrees: Floats) -> Floats:
    """Return the unit vectors at these angles from +x towards +y."""
    sine, cosine = sin_cos(degrees)
    return np.stack([cosine, sine, 0 * sine])


def rotation_matrix(degrees: Floats) -> Floats:
    """Return (3, 3, n) rotation matrices from Euler angles: about x, then y, then z."""
    (sx, sy, sz), (cx, cy, cz) = sin_cos(degrees)
    return np.array(
        [
            [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
            [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
            [-sy, sx * cy, cx * cy],
        ]
    )


def rotate_about(axis: Floats, degrees: ArrayLike, vector: Floats) -> Floats:
    """Rotate anticlockwise about a unit axis, by Rodrigues' formula."""
    sine, cosine = sin_cos(degrees)
    along = axis * dot(axis, vector)
    return vector * cosine + cross(axis, vector) * sine + along * (1 - cosine)


def look_along(ahead: Floats) -> Floats:
    """Return the matrices that turn +z to these directions, with +y as upright as can be."""
    z = normalize(ahead, column((0, 0, 1)))
    x = normalize(cross(column((0, 1, 0)), z), column((1, 0, 0)))
    return np.stack([x, cross(z, x), z], axis=1)


def compose(outer: Floats, inner: Floats | None) -> Floats:
    """Return the matrices that apply `inner` and then `outer`."""
    if inner is None:
        return outer
    return np.stack([rotate(outer, inner[:, axis]) for axis in range(3)], axis=1)


def rotate(matrix: Floats | None, vector: Floats) -> Floats:
    """Rotate vectors by matrices. None is the identity."""
    if matrix is None:
        return vector
    rotated: Floats = matrix[:, 0] * vector[0] + matrix[:, 1] * vector[1] + matrix[:, 2] * vector[2]
    return rotated


def unrotate(matrix: Floats | None, vector: Floats) -> Floats:
    return vector if matrix is None else rotate(matrix.swapaxes(0, 1), vector)


def expand_counts(counts: Indices) -> tuple[Indices, Indices]:
    """For counts [2, 0, 1] return owners [0, 0, 2] and indices within the owner [0, 1, 0]."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
