"""Tells small details that changed colour, or vanished, from what a lossy encoder does to them."""

import numpy as np

from fxreel.core.images import Frame
from fxreel.media.comparing.windows import Peak, peak_of, sums_across, sums_down, window_sums

_TILE_WEIGHT = 0.15  # a tile's hue is noisier than a frame's
_LOSS_WEIGHT = 0.5  # an encoder leaves a loss of up to 8 levels at CRF 28
_LUMA = np.array([0.2126, 0.7152, 0.0722])
_TO_LUMA_AND_CHROMA = (np.array([_LUMA, [0, 0, 1] - _LUMA, [1, 0, 0] - _LUMA]).T / 4).astype("f4")


def _details(frame: Frame) -> Frame:
    """Return luma and two colour differences at half size, less those of the surroundings."""

    def blurred(values: Frame, side: int) -> Frame:
        margins = (side // 2 - 1, side // 2), (side // 2 - 1, side // 2), (0, 0)
        return window_sums(np.pad(values, margins, "edge"), side) / np.float32(side * side)

    sums = sums_across(sums_down(frame[..., :3].astype(np.int16), 2), 2)
    values = sums.astype(np.float32) @ _TO_LUMA_AND_CHROMA
    return blurred(values, 2) - blurred(values, 8)


def _color_change(sums: Frame, faintest: float) -> Frame:
    """From sums over regions, in the order in which `hue_change` stacks them. Colour that is
    `faintest` against its light, or less, may vanish."""
    light = np.sqrt(sums[..., 0]) + 1e-3
    u, v, s, t, *totals = (sums[..., n] / light for n in range(1, 7))
    lengths = np.hypot(u, v), np.hypot(s, t)
    strong, weak = np.maximum(*lengths), np.minimum(*lengths)
    mixed = np.maximum(*totals) - strong  # details of many colours cancel out
    aside = np.where(u * s + v * t > 0, abs(u * t - v * s) / (strong + 1e-3), weak)
    # Fading turns it a little.
    turned = aside - 0.05 * strong - 0.24 * (strong - weak) - 0.5 * mixed
    faded = 0.22 * (strong - mixed - faintest * light) - weak
    change: Frame = np.maximum(turned, faded)
    return change


def _loss(first: Frame, second: Frame) -> Peak:
    """Return the strongest detail of which the other frame has less than a third nearby."""
    a, b = abs(first[..., 0]), abs(second[..., 0])
    near_a, near_b = (window_sums(np.pad(each, 1), 3, np.maximum) for each in (a, b))
    peak = peak_of(np.maximum(a - 3 * near_b, b - 3 * near_a), _LOSS_WEIGHT)
    return Peak(peak.value, (2 * peak.pixel[0], 2 * peak.pixel[1]))


def detail_change(a: Frame, b: Frame, are_both_lossy: bool) -> Peak:
    """Return how far small details have changed, beyond what an encoder does.

    An encoder's chroma is noisy, and it fades small details. But on the whole it keeps their hue,
    and some of a strong colour. So chroma is correlated with the luma of the details that both
    frames share (a matched filter), over the frame and over tiles of 48 pixels.
    """
    if min(a.shape[:2]) < 16:
        return Peak()
    first, second = _details(a), _details(b)
    shared = np.sqrt(np.maximum(first[..., :1] * second[..., :1], 0))
    chroma = np.dstack([first[..., 1:], second[..., 1:]]) * np.copysign(shared, first[..., :1])
    lengths = np.hypot(chroma[..., ::2], chroma[..., 1::2])
    cells = sums_across(sums_down(np.dstack([shared * shared, chroma, lengths]), 8), 8)
    tile = peak_of(_color_change(window_sums(cells, 3), np.inf), _TILE_WEIGHT)
    whole = float(_color_change(cells.sum(axis=(0, 1), dtype=float), 0 if are_both_lossy else 0.35))
    x, y = (min(16 * n + 24, end - 1) for n, end in zip(tile.pixel, a.shape[1::-1], strict=True))
    hue = Peak(max(whole, tile.value, 0), (x, y))
    return max(hue, _loss(first, second), key=lambda peak: peak.value)
