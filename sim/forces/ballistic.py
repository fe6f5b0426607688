"""Moves many particles that only fall and slow down, with the bits that `Motion` gives them."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.core.exact import Floats
from fxreel.core.threads import parallel_map
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.motion.forces import Drag, Gravity
from fxreel.effects.values.forms import Form
from fxreel.sim.particles.arrays import Particles

_FLY = Kernel("sim/forces/ballistic.comp", "fly")
_TOGETHER = 1 << 17  # particles


def is_ballistic(emitter: Emitter) -> bool:
    """Tell whether each force only scales every velocity alike, or only adds to it."""
    values = emitter.acceleration, *(force.strength for force in emitter.forces)
    return (
        all(
            isinstance(e, Gravity) or (isinstance(e, Drag) and not e.quadratic)
            for e in emitter.forces
        )
        and not any(isinstance(each, Form) for each in values)
        and emitter.over_life.speed is None
        and emitter.space == "world"
        and not (emitter.colliders or emitter.faces_velocity)
    )


def fly(p: Particles, seconds: Sequence[float], probed: Floats) -> None:
    """`probed` is what each force makes of the velocities 0 and 1: (steps, forces, 3, 2)."""
    added = probed[..., 0]
    changes = np.stack([np.where(added == 0, probed[..., 1], 1), added], axis=-1)
    by_axis, steps = np.moveaxis(changes, 2, 0).copy(), np.array(seconds)

    def work(task: tuple[int, int]) -> None:
        axis, rows = task[0], slice(task[1], task[1] + _TOGETHER)
        names = "position", "velocity", "last_position", "last_velocity"
        columns = {name: getattr(p, name)[axis, rows] for name in names}
        _FLY.bind(**columns, seconds=steps, changes=by_axis[axis])(probed.shape[1])

    parallel_map(work, [*product(range(3), range(0, len(p), _TOGETHER))])
