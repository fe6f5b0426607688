"""A cohort's particles at one instant, together and member by member."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from msgspec import Struct

from fxreel.core.exact import Floats
from fxreel.effects.values.forms import Value
from fxreel.sim.cohorts.curves import MemberCurves
from fxreel.sim.particle_system import ParticleSystem
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import SpawnAttributes
from fxreel.sim.particles.trails import TrailPaths
from fxreel.sim.snapshot import EmitterSnapshot

# Each member evaluates these at birth, into these rows of `looks`.
LOOKS = {
    "size": slice(0, 1),
    "color": slice(1, 5),
    "alpha": slice(5, 6),
    "angle": slice(6, 7),
    "spin": slice(7, 8),
    "stretch": slice(8, 10),
}


class Sharing(IntEnum):
    """What is worked out for all members at once. Each includes those before it."""

    MOTION = 0
    LOOKS = 1
    MATERIAL = 2


class CohortAppearance(Appearance):
    def at_birth(self, value: Value, attribute: str) -> Floats:
        if attribute not in LOOKS:
            return super().at_birth(value, attribute)
        assert self._attributes.looks is not None
        return self._attributes.looks[LOOKS[attribute]]

    def over_life(self, value: Value | MemberCurves, attribute: str) -> Floats:
        if not isinstance(value, MemberCurves):
            return super().over_life(value, attribute)
        assert self._attributes.member is not None
        return value.at(self.life, self._attributes.member)


class CohortSnapshot(Struct, frozen=True, eq=False):
    """The live particles of all members, member after member."""

    members: Sequence[ParticleSystem]
    names: tuple[str, ...]
    born: list[int]
    ends: list[int]  # of each member's rows, after a 0
    whole: EmitterSnapshot
    sharing: Sharing  # with only MOTION, the appearance of `whole` does not hold
    time: float
    position: Floats  # each in its own member's space
    velocity: Floats
    frame_velocity: Floats | None

    def member(self, index: int) -> EmitterSnapshot:
        rows, whole, system = slice(*self.ends[index : index + 2]), self.whole, self.members[index]
        own = whole.attributes[rows]
        motion = self.position[:, rows], self.velocity[:, rows]
        carried = None if self.frame_velocity is None else self.frame_velocity[:, rows]
        looks = Appearance(
            system.emitter, system.rng, own, self.time, *motion, carried, system.scene.space
        )
        if self.sharing >= Sharing.LOOKS:
            shared = whole.appearance
            looks.size, looks.color = shared.size[rows], shared.color[:, rows]
        return EmitterSnapshot(
            self.born[index],
            own,
            whole.position[:, rows],
            whole.velocity[:, rows],
            looks,
            None,
            None if whole.heading is None else whole.heading[:, rows],
        )


class MemberSnapshot(EmitterSnapshot):
    """One emitter's share of a cohort. Most frames are drawn without looking into it."""

    cohort: CohortSnapshot
    _index: int
    paths: TrailPaths | None = None

    def __init__(self, cohort: CohortSnapshot, index: int) -> None:
        vars(self).update(cohort=cohort, _index=index, born=cohort.born[index])

    @cached_property
    def _own(self) -> EmitterSnapshot:
        return self.cohort.member(self._index)

    @property
    def alive(self) -> int:
        return self.cohort.ends[self._index + 1] - self.cohort.ends[self._index]

    @property
    def attributes(self) -> SpawnAttributes:
        return self._own.attributes

    @property
    def position(self) -> Floats:
        return self._own.position

    @property
    def velocity(self) -> Floats:
        return self._own.velocity

    @property
    def appearance(self) -> Appearance:
        return self._own.appearance

    @property
    def heading(self) -> Floats | None:
        return self._own.heading
