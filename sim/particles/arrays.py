"""An emitter's particles as a struct of arrays.

Only state that changes from step to step is stored. Render attributes are derived from a particle's
key and age.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict
from numpy.typing import NDArray

from fxreel.core.exact import TIME_EPSILON, Floats, Indices, Mask
from fxreel.core.rng import Key


class TimeStep(Struct, frozen=True):
    """The time that step `index` covers: after `begin`, up to and including `end`."""

    index: int
    begin: float
    end: float
    cycle: int = (
        0  # in a loop: 0 in the period that shows, and negative in those that lead up to it
    )

    @classmethod
    def of(cls, index: int, step_rate: float, cycle: int = 0) -> "TimeStep":
        return cls(index, (index - 1) / step_rate, index / step_rate, cycle)

    def contains(self, times: Floats) -> Mask:
        return (times > self.begin + TIME_EPSILON) & (times <= self.end + TIME_EPSILON)


class TimeSteps(Struct, frozen=True):
    """Several time steps: consecutive ones, or one for each particle."""

    index: Indices
    begin: Floats
    end: Floats

    @classmethod
    def of(cls, index: Indices, step_rate: float) -> "TimeSteps":
        return cls(index, (index - 1) / step_rate, index / step_rate)

    def locate(self, times: Floats) -> tuple[Indices, Indices]:
        """Return which times fall within these consecutive steps, and each one's step index."""
        index = np.searchsorted(self.end + TIME_EPSILON, times)
        held = np.flatnonzero((times > self.begin[0] + TIME_EPSILON) & (index < len(self.end)))
        return held, self.index[index[held]]


class SpawnAttributes(Struct, kw_only=True):
    """What appearance depends on. Every array's last axis runs over particles, in spawn order."""

    key: Key
    id: NDArray[np.int64]
    birth: Floats
    lifetime: Floats
    # The time of birth by its own clock: since the start of a loop's period, or since its event.
    phase: Floats | None = None
    event: Floats | None = None  # if its effect started at one: the place, in the world
    serial: Indices | None = None  # in a loop, if it is read: the id within its own period
    birth_motion: Floats | None = None  # position and velocity, (2, 3, n), if they are read
    tint: Floats | None = None  # from a parent or an image
    size_scale: Floats | None = None  # from a parent
    # What `gather` has mixed in so far: sRGB and alpha, each times their share, and that share.
    dye: Floats | None = None
    member: Indices | None = None  # in a cohort: whose it is...
    looks: Floats | None = None  # ...and its size, colour and so on at birth

    def __len__(self) -> int:
        return len(self.key)

    def __getitem__(self, rows: slice | Indices) -> Self:
        """Return a view of a slice of the particles, or a copy of the listed ones."""
        if isinstance(rows, slice):
            return type(self)(**{name: array[..., rows] for name, array in self.columns().items()})
        return type(self)(**{name: a.take(rows, axis=-1) for name, a in self.columns().items()})

    def columns(self) -> dict[str, NDArray[Any]]:
        return {name: array for name, array in asdict(self).items() if array is not None}

    @property
    def epoch(self) -> Floats | float:
        """The time at which its effect started, if an event started it."""
        return 0.0 if self.event is None or self.phase is None else self.birth - self.phase

    @property
    def lasting_id(self) -> Indices:
        """A loop numbers its particles anew in each period, and this stays."""
        return self.id if self.serial is None else self.serial


class Particles(SpawnAttributes, kw_only=True):
    """The spawn attributes, plus the state that the simulation updates."""

    death: Floats  # before birth + lifetime if something killed it
    position: Floats  # at the end of the step
    velocity: Floats
    last_position: Floats  # at the start of the step, or at birth
    last_velocity: Floats
    acceleration: Floats | None = None  # if it differs between particles
    spawn_origin: Floats | None = None  # its sub-emitter's origin, the centre of forces
    spawn_heading: Floats | None = None  # that a `steer` force keeps
    drift: Floats | None = None  # the part of `velocity` that lasts for one step only
    urges: Floats | None = None  # (flock forces, 3, 3, n), from the neighbours before the step
    goals: Floats | None = None  # (gather forces, rows, n)
    path: Floats | None = None  # (3, slots, n): a ring buffer of positions, for the trail
    path_end: Floats | None = None  # the latest position, frozen at death
    travelled: Floats | None = None  # up to there, if the trail's texture tiles by distance
    heading: Floats | None = None  # the last velocity that was not 0, if sprites face it
    # If its emitter jumped with it in the step: how far, and when. `last_position` has jumped too.
    jump: Floats | None = None
    jump_time: Floats | None = None

    @staticmethod
    def joined(parts: Sequence["Particles"]) -> "Particles":
        names = parts[0].columns()
        return Particles(**{n: np.concatenate([getattr(p, n) for p in parts], -1) for n in names})

    def alive(self, time: float) -> Mask:
        return (self.birth <= time + TIME_EPSILON) & (self.death > time + TIME_EPSILON)

    def spawn_attributes(self, rows: Indices | None) -> SpawnAttributes:
        columns = self.columns().items()
        return SpawnAttributes(
            **{n: _take(a, rows) for n, a in columns if n in SpawnAttributes.__annotations__}
        )

    def motion_at(
        self, time: Floats | float, time_step: TimeStep, rows: Indices | None = None
    ) -> tuple[Floats, Floats]:
        """Return positions and velocities, interpolated within the step just taken."""
        position, velocity = _take(self.position, rows), _take(self.velocity, rows)
        if isinstance(time, float) and time >= time_step.end - TIME_EPSILON:
            return position, velocity
        begin = np.maximum(_take(self.birth, rows), time_step.begin)
        fraction = np.clip((time - begin) / np.maximum(time_step.end - begin, TIME_EPSILON), 0, 1)
        last_position = _take(self.last_position, rows)
        last_velocity = _take(self.last_velocity, rows)
        position = last_position + (position - last_position) * fraction
        if self.jump is not None:
            position -= self.jump_ahead(time, rows)
        return position, last_velocity + (velocity - last_velocity) * fraction

    def jump_ahead(self, time: Floats | float, rows: Indices | None = None) -> Floats:
        """Return the part of the step's movement that is a jump after this time."""
        assert self.jump is not None and self.jump_time is not None
        ahead: Floats = _take(self.jump, rows) * (time < _take(self.jump_time, rows))
        return ahead

    def headings(self, rows: Indices | None) -> Floats | None:
        return None if self.heading is None else _take(self.heading, rows)


def _take(array: NDArray[Any], rows: Indices | None) -> NDArray[Any]:
    """Copy the particles at `rows`, which are sorted. None returns all of them, with no copy."""
    if rows is None:
        return array
    return array.copy() if len(rows) == array.shape[-1] else array.take(rows, axis=-1)


class ParticleBuffer:
    """A growable buffer with spare capacity, so that a step copies only the new particles."""

    def __init__(self, empty: Particles) -> None:
        self._buffer = empty
        self.count = len(empty)
        self._view: Particles | None = None

    def __deepcopy__(self, _: object) -> "ParticleBuffer":
        return ParticleBuffer(self._buffer[np.arange(self.count)])

    @property
    def particles(self) -> Particles:
        if self._view is None:
            self._view = self._buffer[: self.count]
        return self._view

    def append(self, newborn: Particles) -> None:
        self._view = None
        if not self.count:
            self._buffer, self.count = newborn, len(newborn)
            return
        total = self.count + len(newborn)
        for name, array in newborn.columns().items():
            buffer = getattr(self._buffer, name)
            if total > buffer.shape[-1]:
                larger = np.empty((*buffer.shape[:-1], total + total // 2), buffer.dtype)
                larger[..., : self.count] = buffer[..., : self.count]
                setattr(self._buffer, name, buffer := larger)
            buffer[..., self.count : total] = array
        self.count = total

    def compact(self, time: float) -> None:
        """Remove the particles dead by this time, once there are enough to be worth the copy."""
        keep = self._buffer.death[: self.count] > time + TIME_EPSILON
        if np.count_nonzero(keep) < 0.85 * self.count:
            rows = np.flatnonzero(keep)
            for array in self._buffer.columns().values():
                array[..., : len(rows)] = array.take(rows, axis=-1)
            self.count, self._view = len(rows), None
