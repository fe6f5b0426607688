"""Drawing that waits, so that each band of a target gets all of it while it is in the cache."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from fxreel.core.threads import parallel_map

BAND = 16  # rows
# It is given a band's number, and by how many rows further down that band's pixels are stored.
BandWork = Callable[[int, int], None]


class Bands:
    def __init__(self, pixels: NDArray[np.float32], initial: NDArray[np.float32] | None) -> None:
        """`initial` is what the pixels start as, unless they hold it."""
        self.pixels, self._initial = pixels, initial
        self.is_whole = initial is not None  # nothing depends on what the pixels hold now
        self.floats = 0  # of scratch memory, which the waiting work holds on to
        self._work: list[list[BandWork]] = [[] for _ in range(len(pixels) // BAND)]

    def add(self, work: BandWork, bands: Iterable[int]) -> None:
        for band in {*bands}:
            self._work[band].append(work)

    def replace(self, work: BandWork) -> None:
        """Begin with work that sets every pixel."""
        self._work, self.is_whole = [[work] for _ in self._work], True

    def _draw(self, band: int, shift: int = 0) -> None:
        top = band * BAND
        if self._initial is not None:
            self.pixels[top + shift : top + shift + BAND] = self._initial[top : top + BAND]
        for work in self._work[band]:
            work(band, shift)

    def finish(self) -> None:
        parallel_map(self._draw, range(len(self._work)))

    def stream(self, read: BandWork) -> None:
        """Draw each band for its one reader, and keep none. So a few bands' memory serves all."""
        assert self.is_whole
        bands = range(len(self._work))
        places = [*bands]

        def work(band: int) -> None:
            place = places.pop()
            self._draw(band, (place - band) * BAND)
            read(band, (place - band) * BAND)
            places.append(place)

        parallel_map(work, bands)
