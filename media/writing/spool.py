"""Frames that wait on disk, until it is known how they are to be stored."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fxreel.core.images import Frame


class FrameSpool:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: list[tuple[int, int, np.dtype, tuple[int, ...]]] = []

    def append(self, number: int, frame: Frame, level: int = 1) -> None:
        """`level` is zlib's."""
        from zlib_ng import zlib_ng

        with self._path.open("ab") as file:
            size = file.write(zlib_ng.compress(np.ascontiguousarray(frame).data, level))
        self._entries.append((number, size, frame.dtype, frame.shape))

    def __iter__(self) -> Iterator[tuple[int, Frame]]:
        from zlib_ng import zlib_ng

        if not self._entries:
            return
        with self._path.open("rb") as file:
            for number, size, dtype, shape in self._entries:
                values = np.frombuffer(zlib_ng.decompress(file.read(size)), dtype)
                yield number, values.reshape(shape)
