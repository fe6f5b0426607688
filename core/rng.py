"""Counter-based RNG: each number is a hash of (seed, emitter, particle key, attribute).

There is no sequential state, so no number depends on which others were sampled.
"""

import hashlib
import math
from functools import lru_cache

import numpy as np
from msgspec import Struct, field
from numpy.typing import ArrayLike, NDArray

from fxreel.core.exact import Floats, Indices, sin_cos

Key = NDArray[np.uint64]


def _splitmix64(bits: Key) -> Key:
    """SplitMix64's output function, in place."""
    bits ^= bits >> 30
    bits *= 0xBF58476D1CE4E5B9
    bits ^= bits >> 27
    bits *= 0x94D049BB133111EB
    bits ^= bits >> 31
    return bits


@lru_cache(maxsize=4096)
def key_of(*names: object) -> np.uint64:
    text = "\0".join(map(str, names)).encode(errors="surrogatepass")
    return np.uint64(int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "little"))


def derive(parent: Key | np.uint64, index: ArrayLike) -> Key:
    """Return the keys of a parent's children by their indices."""
    counter = np.atleast_1d(index).astype(np.uint64) + np.uint64(1)
    return _splitmix64(counter * np.uint64(0x9E3779B97F4A7C15) + parent)


class Rng(Struct, frozen=True):
    """The random numbers of the particles with these keys."""

    seed: int
    emitter: str
    keys: Key

    def __len__(self) -> int:
        return len(self.keys)

    def of(self, keys: Key, members: Indices | None = None) -> "Rng":
        """Return the same emitter's RNG for other particles. A cohort's needs their `members`."""
        return Rng(self.seed, self.emitter, keys)

    def _salt(self, attribute: str, component: int) -> Key | np.uint64:
        return key_of(self.seed, self.emitter, attribute, component)

    def uniform(self, attribute: str, component: int = 0) -> Floats:
        """Return one number in [0, 1) for each particle."""
        bits = _splitmix64(self.keys ^ self._salt(attribute, component))
        bits >>= 11
        return bits.view(np.int64) / float(1 << 53)

    def uniforms(self, attribute: str, components: int) -> Floats:
        return np.stack([self.uniform(attribute, index) for index in range(components)])

    def integers(self, attribute: str, count: int) -> Indices:
        """Return a whole number from 0 to `count` - 1."""
        return (self.uniform(attribute) * count).astype(np.intp)

    def evenly(self, serial: Indices) -> "EvenRng":
        return EvenRng(self.seed, self.emitter, self.keys, serial.astype(np.uint64))

    def weighted(self, attribute: str, cdf: Floats) -> Indices:
        """Sample an index in proportion to its weight, by inverting an unnormalised CDF."""
        target: Floats = self.uniform(attribute) * cdf[-1]
        return np.searchsorted(cdf[:-1], target, side="right")

    def direction(self, attribute: str) -> Floats:
        """Return a unit vector, uniform over the sphere."""
        y = 2 * self.uniform(attribute, 0) - 1
        sine, cosine = sin_cos(360 * self.uniform(attribute, 1))
        ring = np.sqrt(1 - y * y)
        return np.stack([ring * cosine, y, ring * sine])

    def ball_radius(self, attribute: str) -> Floats:
        """Return the radius of a point sampled uniformly inside the unit sphere."""
        # The largest of three uniform numbers is distributed as the cube root of one.
        radius: Floats = self.uniforms(attribute, 3).max(axis=0)
        return radius


class CohortRng(Rng, frozen=True):
    """Gives each particle the numbers of its own emitter, `emitters[member]`."""

    members: Indices
    emitters: tuple[str, ...]
    _salts: dict[tuple[str, int], Key]

    @classmethod
    def among(cls, seed: int, emitters: tuple[str, ...]) -> "CohortRng":
        return cls(seed, "", np.zeros(0, np.uint64), np.zeros(0, np.intp), emitters, {})

    def of(self, keys: Key, members: Indices | None = None) -> Rng:
        assert members is not None
        return CohortRng(self.seed, "", keys, members, self.emitters, self._salts)

    def _salt(self, attribute: str, component: int) -> Key:
        if (attribute, component) not in self._salts:
            salts = [key_of(self.seed, name, attribute, component) for name in self.emitters]
            self._salts[attribute, component] = np.array(salts)
        return self._salts[attribute, component][self.members]


# The fractions of the golden ratio and of square roots, in 64 bits.
_IRRATIONALS = [0x9E3779B97F4A7C15, *(math.isqrt(n << 128) % (1 << 64) for n in (2, 3, 7, 11, 13))]


class EvenRng(Rng, frozen=True):
    """A low-discrepancy (Kronecker) sequence: any run of serial numbers covers 0..1 evenly. Each
    number that is asked for takes the next dimension."""

    serial: Key
    _dimensions: dict[tuple[str, int], int] = field(default_factory=dict)

    def uniform(self, attribute: str, component: int = 0) -> Floats:
        dimension = self._dimensions.setdefault((attribute, component), len(self._dimensions))
        if dimension >= len(_IRRATIONALS):
            return super().uniform(attribute, component)
        start = self._salt(attribute, component)
        bits = (self.serial * np.uint64(_IRRATIONALS[dimension]) + start) >> 11
        return bits.view(np.int64) / float(1 << 53)
