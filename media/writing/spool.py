"""Frames that wait on disk, until it is known how they are to be stored."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fxreel.core.images import Frame


class FrameSpool:
    def __init__(self, path: Path, compresses: bool = True) -> None:
        self._path, self._compresses = path, compresses
        self._entries: list[tuple[int, int, np.dtype, tuple[int, ...]]] = []

    def append(self, number: int, frame: Frame) -> None:
        from zlib_ng import zlib_ng

        data = np.ascontiguousarray(frame).data
        with self._path.open("ab") as file:
            size = file.write(zlib_ng.compress(data, 1) if self._compresses else data)
        self._entries.append((number, size, frame.dtype, frame.shape))

    def __iter__(self) -> Iterator[tuple[int, Frame]]:
        from zlib_ng import zlib_ng

        if not self._entries:
            return
        with self._path.open("rb") as file:
            for number, size, dtype, shape in self._entries:
                data = zlib_ng.decompress(file.read(size)) if self._compresses else file.read(size)
                yield number, np.frombuffer(data, dtype).reshape(shape)
