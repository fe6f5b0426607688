"""How loud a sound is in a band, over time, and where its beats begin.

The filters use only `+ - * /` in a fixed order, so equal samples give equal bits on every CPU.
"""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from fxreel.compiler.kernels import Kernel
from fxreel.core.exact import Floats, Indices, exp_neg, sin_cos
from fxreel.effects import limits
from fxreel.effects.assets.asset import Asset
from fxreel.effects.assets.recordings import Recording
from fxreel.effects.files.stamps import Stamp, stamp_of
from fxreel.errors import InputError
from fxreel.media.reading import sound

RATE = 200  # levels a second
_SILENCE = 4.0  # of 32768: a band that never gets louder holds only rounding noise
_BUTTERWORTH = 0.5411961001461969, 1.3065629648763766  # the Q of a fourth order's two sections
_RISE = 3  # levels on each side, over which an onset's rise is measured
_BAND_POWER = Kernel("effects/assets/envelopes.comp", "add_band_power")
_FOLLOW = Kernel("effects/assets/envelopes.comp", "follow")


def _sections(low: float, high: float, rate: int) -> Floats:
    """Return b0, b1, b2, a1 and a2 of each biquad, by the bilinear transform."""
    rows = [(1.0, 0.0, 0.0, 0.0, 0.0)]
    for hertz, sign in ((low, -1.0), (high, 1.0)):
        sine, cosine = map(float, sin_cos(360 * hertz / rate))
        for quality in _BUTTERWORTH if 0 < hertz < 0.49 * rate else ():
            alpha, edge = sine / (2 * quality), (1 - sign * cosine) / 2
            row = edge, 2 * sign * edge, edge, -2 * cosine, 1 - alpha
            rows.append(tuple(each / (1 + alpha) for each in row))  # type: ignore[arg-type]
    return np.array(rows)


@lru_cache(2)
def _decoded(track: sound.Soundtrack, stamp: Stamp) -> tuple[Any, int]:
    return sound.decode(track, limits.SOUND_BYTES)


@lru_cache(256)
def _amplitudes(track: sound.Soundtrack, stamp: Stamp, band: tuple[float, float]) -> Floats:
    samples, rate = _decoded(track, stamp)
    if band[0] >= 0.49 * rate:
        raise InputError(f"{track.source.path} holds nothing above {rate // 2:,} Hz; lower band")
    count = len(samples) * RATE // rate + 1
    ends = np.clip((2 * np.arange(count + 1) - 1) * rate // (2 * RATE), 0, len(samples))
    add_power = _BAND_POWER.bind(
        channels=samples.shape[1],
        samples=samples,
        sections=_sections(*band, rate),
        ends=ends.astype(np.int32),
        power=(power := np.zeros(count)),
    )
    for channel in range(samples.shape[1]):
        add_power(channel)
    # A triangle as wide as the band's slowest wave, or that wave would show as a ripple.
    reach = min(int(RATE / max(band[0], 1e-9) * 0.75) + 1, 5)
    padded, smooth = np.pad(power, reach), np.zeros(count)
    for shift in range(-reach, reach + 1):
        smooth += padded[reach + shift :][:count] * ((reach + 1 - abs(shift)) / (reach + 1) ** 2)
    return np.sqrt(smooth)


class Envelope(Asset, Struct, frozen=True, eq=False, dict=True):
    """Levels from 0 to 1, joined by straight lines. Before and after the sound it is 0."""

    levels: Floats  # the first and the last are 0
    begin: float  # the time of the first

    @property
    def end(self) -> float:
        return self.begin + (len(self.levels) - 1) / RATE

    def _locate(self, times: ArrayLike) -> tuple[Indices, Floats, Floats]:
        place = np.clip((np.atleast_1d(times) - self.begin) * RATE, 0, len(self.levels) - 1)
        index = np.minimum(place.astype(np.intp), len(self.levels) - 2)
        return index, place - index, self.levels[index + 1] - self.levels[index]

    def at(self, times: ArrayLike) -> Floats:
        index, fraction, change = self._locate(times)
        return self.levels[index] + change * fraction

    def slope(self, times: ArrayLike) -> Floats:
        is_within = np.greater_equal(times, self.begin) & np.less(times, self.end)
        slope: Floats = self._locate(times)[2] * RATE * is_within
        return slope

    @cached_property
    def _areas(self) -> Floats:
        return np.cumsum(np.append(0, self.levels[:-1] + self.levels[1:]) / 2)

    def integral(self, times: ArrayLike) -> Floats:
        index, fraction, change = self._locate(times)
        within = fraction * (self.levels[index] + change * fraction / 2)
        return (self._areas[index] + within) / RATE

    @cached_property
    def variation(self) -> float:
        """The sum of all its rises and falls."""
        return float(np.cumsum(abs(np.diff(self.levels)))[-1])

    def onsets(self, threshold: float, gap: float) -> Floats:
        """Return the times of the rises by `threshold` that are the steepest within `gap`."""
        padded = np.pad(self.levels, _RISE)
        rise, reach = padded[2 * _RISE :] - padded[: -2 * _RISE], max(round(gap * RATE), 1)
        nearby = sliding_window_view(np.pad(rise, reach), reach).max(axis=1)
        before, after = nearby[: len(rise)], nearby[reach + 1 :]
        found = np.flatnonzero((rise >= threshold) & (rise > before) & (rise >= after))
        return self.begin + found / RATE


def envelope(
    recording: Recording, band: tuple[float, float], start: float, attack: float, release: float
) -> Envelope:
    stamp = stamp_of(recording.source.path)
    levels = np.pad(
        _amplitudes(recording.soundtrack(), stamp, band), (1, round(8 * release * RATE) + 1)
    )
    rising, falling = (
        float(exp_neg(1 / (RATE * seconds))) if seconds else 0.0 for seconds in (attack, release)
    )
    is_audible = levels.max() > _SILENCE
    _FOLLOW.bind(levels=levels, attack=rising, release=falling)()
    levels[-1] = 0
    return Envelope(levels / levels.max() if is_audible else 0 * levels, -start - 1 / RATE)
