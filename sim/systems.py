"""What the simulation steps. Each kind of system belongs to one section of the effect."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from fxreel.effects.schema.effect import Effect
from fxreel.sim.particles.arrays import TimeStep
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.snapshot import SystemState


class System(Protocol):
    """State that advances in fixed steps. `copy.deepcopy` must give an independent one."""

    @property
    def nbytes(self) -> int: ...

    def head_for(self, time: float) -> None:
        """The steps up to this time come next, and no snapshot. It may take a short cut."""

    def step(self, time_step: TimeStep) -> None: ...

    def rewind(self, time_step: TimeStep) -> None:
        """Make the end of a loop's last step the new time 0."""

    def expiry_time(self) -> float:
        """Return when everything that it holds now will have expired."""

    def snapshot(self, time: float, time_step: TimeStep, no_copy: bool) -> SystemState:
        """Return the state at a time within the last step."""


Systems = dict[tuple[str, str], System]  # by the effect's section and the name in it
# Makes the systems of one section, by name and in the order in which they step. By their
# first step, `Systems` holds those of all sections.
Factory = Callable[[Effect, Scene, Systems], dict[str, System]]
_Factory = TypeVar("_Factory", bound=Factory)

FACTORIES: list[tuple[str, Factory]] = []  # each with its section


def simulates(section: str, is_first: bool = False) -> Callable[[_Factory], _Factory]:
    """Register a factory. Its module must be imported by simulation.py."""

    def register(factory: _Factory) -> _Factory:
        FACTORIES.insert(0 if is_first else len(FACTORIES), (section, factory))
        return factory

    return register
