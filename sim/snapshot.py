"""The particles, meshes and lights at one instant."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fxreel.core.exact import Floats
from fxreel.effects.schema.lights import Light, ParticleLight
from fxreel.sim.appearance import Look
from fxreel.sim.particles import Lives
from fxreel.sim.scene import MeshSnapshot
from fxreel.sim.trails import Paths


@dataclass(frozen=True)
class EmitterSnapshot:
    """One emitter's live particles, in order of birth and in world space."""

    born: int
    lives: Lives
    position: Floats  # (3, n)
    velocity: Floats
    look: Look
    paths: Paths | None

    @property
    def alive(self) -> int:
        return len(self.lives)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return every attribute with one row for each particle. Colour is sRGB and alpha."""
        look = self.look
        columns = {"id": self.lives.id, "position": self.position, "velocity": self.velocity}
        columns |= {"age": look.age, "lifetime": self.lives.lifetime, "size": look.size}
        columns |= {"color": look.color, "angle": look.angle, "stretch": look.stretch}
        return {
            name: np.broadcast_to(array, (*array.shape[:-1], self.alive)).T
            for name, array in columns.items()
        }

    @cached_property
    def hash(self) -> str:
        trail = [self.paths.points] if self.paths else []
        return _digest(f"{self.born} {self.alive}", [*self.arrays().values(), *trail])


@dataclass(frozen=True)
class Shining:
    """One light of the scene, or those of one emitter's particles."""

    description: Light | ParticleLight
    position: Floats  # (3, n)
    direction: Floats
    color: Floats  # sRGB
    strength: Floats  # (n,)


def _digest(label: str, arrays: Iterable[NDArray[Any]]) -> str:
    digest = hashlib.sha256(label.encode(errors="surrogatepass"))
    for array in arrays:
        # Adding 0 turns -0.0 into 0.0: which of them a min or max gives depends on the CPU.
        digest.update(np.ascontiguousarray(array.T + 0, array.dtype.newbyteorder("<")).data)
    return digest.hexdigest()[:32]


@dataclass(frozen=True)
class Snapshot:
    time: float
    emitters: dict[str, EmitterSnapshot]  # sorted by name
    meshes: dict[str, MeshSnapshot]
    lights: list[Shining]

    @cached_property
    def hash(self) -> str:
        """Equal for equal states, on every machine, whatever file they came from."""
        parts = [f"{name}\0{emitter.hash}" for name, emitter in self.emitters.items()]
        vertices = (mesh.vertices for mesh in self.meshes.values())
        return _digest("\0".join([*parts, *self.meshes]), vertices)
