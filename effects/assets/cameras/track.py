"""A camera's pose and lens at each of its keys."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, cross, normalize
from fxreel.effects.assets.asset import Asset
from fxreel.effects.assets.models import poses

MOST_KEYS = 200_000


class Track(Struct, frozen=True, eq=False):
    """It looks along its -z, with its y up. Each array has a column for each time."""

    name: str
    times: Floats  # rising from 0: seconds, or frames where the file has no rate
    matrices: Floats  # (3, 4, n)
    # The frame's height at a distance of 1, or at any if it is orthographic; and how far the
    # frame is shifted to the right and upwards, in that unit.
    lens: Floats | None
    is_orthographic: bool = False
    fits_width: bool = False  # the lens gives the frame's width, and its height follows
    fps: float | None = None

    def __post_init__(self) -> None:
        arrays = self.times, self.matrices, *([] if self.lens is None else [self.lens])
        if not all((abs(each) < 1e9).all() for each in arrays):
            raise ValueError(f'the camera "{self.name}" has a number that is huge, or none')
        if self.lens is not None and not (self.lens[0] > 1e-6).all():
            raise ValueError(f'the camera "{self.name}" has no field of view')
        if not normalize(cross(self.matrices[:, 1], self.matrices[:, 2])).any(axis=0).all():
            raise ValueError(f'the camera "{self.name}" has a scale of 0')

    def _between(self, values: Floats, times: ArrayLike) -> Floats:
        before, after, share = poses.bracket(self.times, np.atleast_1d(times).astype(np.float64))
        blended: Floats = values[:, before] * (1 - share) + values[:, after] * share
        return blended

    def eye_at(self, times: ArrayLike) -> Floats:
        return self._between(self.matrices[:, 3], times)

    def ahead_at(self, times: ArrayLike) -> Floats:
        return -normalize(self._between(self.matrices[:, 2], times))

    def up_at(self, times: ArrayLike) -> Floats:
        return normalize(self._between(self.matrices[:, 1], times))

    def lens_at(self, time: float) -> Floats | None:
        return None if self.lens is None else self._between(self.lens, time)[:, 0]


class CameraFile(Asset, Struct, frozen=True, eq=False):
    name: str
    tracks: Sequence[Track]
    # Of a .chan file, which says neither its rate nor the order in which its angles turn.
    angles: Floats | None = None
    first_frame: int | None = None
