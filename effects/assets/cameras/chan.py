"""Nuke's .chan: a line for each frame, with its number, position, angles and field of view."""

from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import Floats, compose, rotation_matrix, sin_cos
from fxreel.effects.assets.cameras.track import MOST_KEYS, CameraFile, Track

_COLUMNS = "frame, x, y, z, three angles and perhaps the vertical field of view"


def _rows(text: str) -> Floats:
    rows: list[list[float]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        try:
            row = [float(word.replace("\u2212", "-")) for word in words]
        except ValueError:
            raise ValueError(f"line {number} is not all numbers, with a decimal point") from None
        if len(row) not in ((len(rows[0]),) if rows else (7, 8)):
            raise ValueError(f"line {number} has {len(row)} numbers, and each needs {_COLUMNS}")
        if not (rows or row[0].is_integer()):
            raise ValueError(
                f"line {number} begins with no frame's number, and each needs {_COLUMNS}"
            )
        if rows and not row[0] > rows[-1][0]:
            raise ValueError(f"on line {number}, frame {row[0]:g} comes after {rows[-1][0]:g}")
        if not all(abs(value) < 1e9 for value in row) or not all(0 < v < 180 for v in row[7:]):
            raise ValueError(f"line {number} has a number or a field of view that is out of range")
        if len(rows) == MOST_KEYS:
            raise ValueError(f"it passes the limit of {MOST_KEYS:,} frames")
        rows.append(row)
    if not rows:
        raise ValueError("it has no frames")
    return np.array(rows).T


def _matrices(positions: Floats, angles: Floats, order: str) -> Floats:
    rotation = np.eye(3)[..., None]
    for axis in map("xyz".index, order):
        rotation = compose(rotation_matrix(angles * np.eye(3)[:, axis, None]), rotation)
    return np.concatenate([rotation, positions[:, None]], axis=1)


@lru_cache(4)
def turned_in(order: str, file: CameraFile) -> Track:
    [track] = file.tracks
    assert file.angles is not None
    return replace(track, matrices=_matrices(track.matrices[:, 3], file.angles, order))


def read_chan(name: str, text: str) -> CameraFile:
    columns, lens = _rows(text), None
    if len(columns) > 7:
        sine, cosine = sin_cos(columns[7] / 2)
        lens = np.stack([2 * sine / cosine, 0 * sine, 0 * sine])
    matrices = _matrices(columns[1:4], columns[4:7], "zxy")
    return CameraFile(
        name,
        [Track(name, columns[0] - columns[0, 0], matrices, lens)],
        columns[4:7],
        int(columns[0, 0]),
    )
