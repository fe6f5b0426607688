"""The last steps of `post`, on 8-bit pixels so that they are exact: 1-bit alpha, an outline and a
palette."""

import math

import numpy as np

from fxreel.core.color import oklab
from fxreel.core.images import Frame
from fxreel.core.threads import parallel_rows
from fxreel.effects.schema.shot.post import Post

_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)
_CONTRAST = 0.02  # what a dither between far colours costs, so that near ones are preferred
_KNOWN = 0x80


class Quantizer:
    """Each of the 2^24 colours is matched once, when it first shows."""

    def __init__(self, colors: bytes, dithers: bool) -> None:
        levels = np.frombuffer(colors, np.uint8).reshape(-1, 3)
        self._lab, self._dithers = oklab(levels), dithers
        self._packed = np.pad(levels, ((0, 0), (0, 1))).view("<u4")[:, 0]
        # The nearest colour, another, in how many of 16 pixels that stands in, and _KNOWN.
        self._table = np.zeros(1 << 24, "<u4")

    def _learn(self, packed: Frame) -> None:
        lab = oklab(packed.view(np.uint8).reshape(-1, 4)[:, :3])
        entries = np.full((len(lab), 4), _KNOWN, np.uint8)
        nearest = ((lab[:, None] - self._lab) ** 2).sum(axis=2).argmin(axis=1)
        entries[:, 0] = entries[:, 1] = nearest
        if self._dithers:
            error, ways = (lab - self._lab[nearest])[:, None], self._lab - self._lab[nearest, None]
            squared = np.maximum((ways * ways).sum(axis=2), 1e-12)
            share = np.clip((error * ways).sum(axis=2) / squared, 0, 0.5)
            left = ((error - ways * share[..., None]) ** 2).sum(axis=2)
            entries[:, 1] = other = (left + _CONTRAST * squared * (share > 0)).argmin(axis=1)
            entries[:, 2] = np.rint(16 * share[np.arange(len(lab)), other])
        self._table[packed] = entries.view("<u4")[:, 0]

    def apply(self, frame: Frame) -> None:
        pixels = frame.view("<u4")[..., 0]
        pattern = np.tile(_BAYER, (16, -(-pixels.shape[1] // 4)))[:, : pixels.shape[1]]

        def match(rows: tuple[int, int]) -> None:
            part = pixels[slice(*rows)]
            entries = self._table.take(colors := part & 0xFFFFFF)
            if not entries.all():
                new = np.unique(colors[entries == 0])
                for first in range(0, len(new), 2048):
                    self._learn(new[first : first + 2048])
                entries = self._table.take(colors)
            nearest, other, count, _ = np.moveaxis(entries[..., None].view(np.uint8), 2, 0)
            if self._dithers:
                # Of two colours, the same one always takes the same places.
                place = np.where(other > nearest, pattern[: len(part)], 15 - pattern[: len(part)])
                nearest = np.where(place < count, other, nearest)
            part ^= colors ^ self._packed.take(nearest)

        parallel_rows(match, len(pixels))


def cut_out(frame: Frame, post: Post) -> None:
    """Leave 1-bit alpha, and draw the outline."""
    assert post.alpha_threshold is not None
    pixels, is_solid = (
        frame.view("<u4")[..., 0],
        frame[..., 3] >= math.ceil(post.alpha_threshold * 255),
    )
    pixels |= 0xFF000000
    pixels *= is_solid
    if post.outline is not None:
        padded = np.pad(is_solid, 1)
        is_beside = padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]
        frame[is_beside & ~is_solid] = *(round(channel * 255) for channel in post.outline[:3]), 255


def laid_over(frame: Frame, background: Frame, has_two_alphas: bool) -> Frame:
    if has_two_alphas:
        return np.where(frame[..., 3:] > 0, frame.view("<u4"), background.view("<u4")).view(
            np.uint8
        )
    alpha = frame[..., 3:].astype(np.uint16)
    mixed: Frame = ((frame * alpha + background * (255 - alpha) + 127) // 255).astype(np.uint8)
    mixed[..., 3] = 255
    return mixed
