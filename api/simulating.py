"""The simulation without any drawing."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fxreel.core.plain import plain
from fxreel.effects.analysis.workload import check_time
from fxreel.errors import InputError
from fxreel.loading import Source, effect_of
from fxreel.media.files.staging import AnyPath, atomic_write, check_not_input
from fxreel.sim.simulation import Simulation


@dataclass(frozen=True)
class EmitterState:
    """An emitter's live particles, one read-only row each, in order of birth and in world space."""

    alive: int
    born: int
    hash: str
    id: NDArray[np.int64]
    position: NDArray[np.float64]
    velocity: NDArray[np.float64]
    age: NDArray[np.float64]
    lifetime: NDArray[np.float64]
    size: NDArray[np.float64]
    color: NDArray[np.float64]  # sRGB and alpha
    angle: NDArray[np.float64]
    stretch: NDArray[np.float64]


@dataclass(frozen=True)
class FluidState:
    """A fluid's cells, indexed [x, y, z]."""

    hash: str
    smoke: NDArray[np.float32]
    heat: NDArray[np.float32]
    fuel: NDArray[np.float32]
    velocity: NDArray[np.float32]  # with a last axis of 3


@dataclass(frozen=True)
class State:
    """An effect at one instant. Equal states have equal hashes on every machine."""

    time: float
    hash: str
    emitters: dict[str, EmitterState]
    vertices: dict[str, NDArray[np.float64]]  # of each mesh: posed, in world space, one row each
    fluids: dict[str, FluidState] = field(default_factory=dict)


def simulate(effect: Source, time: float, output: AnyPath | None = None) -> State:
    """Return the state at any time from 0. With `output`, also save its arrays as an .npz."""
    effect, time = effect_of(effect), plain(time)
    check_time(effect, time)
    if output is not None:
        if Path(output).suffix.lower() != ".npz":
            raise InputError(
                f"{output}: the state is saved as NumPy arrays; end the name with .npz"
            )
        check_not_input(Path(output), effect.inputs)

    snapshot = Simulation(effect).at(time)
    arrays = {name: emitter.arrays() for name, emitter in snapshot.emitters.items()}
    vertices = {name: mesh.vertices.T for name, mesh in snapshot.meshes.items()}
    fields = {name: fluid.arrays() for name, fluid in snapshot.fluids.items()}
    if output is not None:
        flat = {
            f"{name}.{key}": a
            for name, group in (*arrays.items(), *fields.items())
            for key, a in group.items()
        }
        flat |= {f"{name}.vertices": array for name, array in vertices.items()}
        with atomic_write(Path(output), "anything") as path, path.open("wb") as file:
            np.savez(file, allow_pickle=False, **flat)
    emitters = {
        name: EmitterState(emitter.alive, emitter.born, emitter.hash, **arrays[name])
        for name, emitter in snapshot.emitters.items()
    }
    fluids = {
        name: FluidState(fluid.hash, **fields[name]) for name, fluid in snapshot.fluids.items()
    }
    return State(float(time), snapshot.hash, emitters, vertices, fluids)
