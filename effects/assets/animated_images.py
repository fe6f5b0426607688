"""Plays an animated GIF, PNG or WebP, holding one frame at a time."""

import struct
import warnings
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fxreel.errors import InputError

_MALFORMED = OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error


class AnimatedImage:
    def __init__(self, name: str, data: bytes) -> None:
        self._name, self._data = name, data
        self._image: Any = None
        self._ends: list[int] = []  # of each frame, in milliseconds

    def __reduce__(self) -> tuple[Any, ...]:
        return AnimatedImage, (self._name, self._data)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        from PIL import Image

        try:
            self._image = self._image or Image.open(
                BytesIO(self._data), formats=("GIF", "PNG", "WEBP")
            )
            # A later frame of a GIF may claim any size.
            with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
                yield self._image
        except (*_MALFORMED, Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
            raise InputError(f"{self._name}: is damaged ({error}); save it again") from error

    def number_at(self, time: float) -> int:
        from PIL import ImageSequence

        if not self._ends:
            with self._opened() as image:
                delays = [
                    each.load() and each.info.get("duration", 0)
                    for each in ImageSequence.Iterator(image)
                ]
            # Browsers show a frame of 10 ms or less for 100 ms.
            self._ends = [*accumulate(round(d) if d and d > 10 else 100 for d in delays)]
        return bisect(self._ends, (time * 1000 + 0.5) % self._ends[-1])

    def frame(self, number: int) -> NDArray[np.float32]:
        from fxreel.media.pixels.color_profiles import of_image, to_srgb

        with self._opened() as image:
            if number < image.tell():
                image.seek(0)
            image.seek(number)
            levels = to_srgb(np.asarray(image.convert("RGBA")), of_image(image.info))
            return levels.astype(np.float32) / np.float32(255)
