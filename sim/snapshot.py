"""The particles, meshes and lights at one instant."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fxreel.core.exact import Floats
from fxreel.effects.schema.looks.lights import BeamLight, Light, ParticleLight
from fxreel.sim.grids.state import FluidSnapshot
from fxreel.sim.hashing import digest
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import SpawnAttributes
from fxreel.sim.particles.trails import TrailPaths
from fxreel.sim.scene.beams import BeamSnapshot
from fxreel.sim.scene.meshes import MeshSnapshot
from fxreel.sim.transforms import Transform


class SystemState(Protocol):
    @property
    def hash(self) -> str: ...


States = dict[tuple[str, str], SystemState]  # by the effect's section and the name in it


def section_of(states: States, section: str) -> dict[str, Any]:
    return {name: state for (owner, name), state in states.items() if owner == section}


@dataclass(frozen=True, eq=False, repr=False)  # no Struct, so that a subclass can have lazy fields
class EmitterSnapshot:
    """One emitter's live particles, in order of birth and in world space."""

    born: int
    attributes: SpawnAttributes
    position: Floats  # (3, n)
    velocity: Floats
    appearance: Appearance
    paths: TrailPaths | None
    heading: Floats | None = None  # of sprites that face their velocity: the last that was not 0

    @property
    def alive(self) -> int:
        return len(self.attributes)

    def placed(self, space: Transform | None) -> "EmitterSnapshot":
        """Return the same in other coordinates."""
        if space is None:
            return self
        return replace(
            self,
            position=space.to_world(self.position),
            velocity=space.vector_to_world(self.velocity),
            appearance=self.appearance.placed(space),
            paths=self.paths and self.paths.placed(space),
            heading=None if self.heading is None else space.vector_to_world(self.heading),
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return every attribute with one row for each particle. Colour is sRGB and alpha."""
        appearance = self.appearance
        columns = {"id": self.attributes.id, "position": self.position, "velocity": self.velocity}
        columns |= {
            "age": appearance.age,
            "lifetime": self.attributes.lifetime,
            "size": appearance.size,
        }
        columns |= {
            "color": appearance.color,
            "angle": appearance.angle,
            "stretch": appearance.stretch,
        }
        return {
            name: np.broadcast_to(array, (*array.shape[:-1], self.alive)).T
            for name, array in columns.items()
        }

    @cached_property
    def hash(self) -> str:
        trail = [self.paths.points] if self.paths else []
        return digest(f"{self.born} {self.alive}", [*self.arrays().values(), *trail])


class LightState(Struct, frozen=True):
    """One light of the scene, or those of one emitter's particles."""

    part: str  # its key path
    description: Light | ParticleLight | BeamLight
    position: Floats  # (3, n)
    direction: Floats
    color: Floats  # sRGB
    strength: Floats  # (n,)


class Snapshot(Struct, frozen=True, dict=True):
    time: float
    states: States  # sorted
    meshes: dict[str, MeshSnapshot]
    lights: list[LightState]

    @cached_property
    def emitters(self) -> dict[str, EmitterSnapshot]:
        return section_of(self.states, "emitters")

    @cached_property
    def fluids(self) -> dict[str, FluidSnapshot]:
        return section_of(self.states, "fluids")

    @cached_property
    def beams(self) -> dict[str, BeamSnapshot]:
        return section_of(self.states, "beams")

    @cached_property
    def hash(self) -> str:
        """Equal for equal states, on every machine, whatever file they came from."""
        parts = [f"{name}\0{state.hash}" for (_, name), state in self.states.items()]
        vertices = (mesh.vertices for mesh in self.meshes.values())
        return digest("\0".join([*parts, *self.meshes]), vertices)
