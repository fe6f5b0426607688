"""The kernels of flow.comp."""

from typing import NamedTuple

from fxreel.compiler.kernels import Kernel

_ENTRIES = (
    *("advect", "correct_and_react", "advect_offsets", "splat", "curl", "accelerate"),
    *("negative_divergence", "project", "active_bounds", "between"),
)
FLOW = {entry: Kernel("sim/fluids/flow.comp", entry) for entry in _ENTRIES}


class Chemistry(NamedTuple):
    """As in flow.comp."""

    smoke_kept: float
    heat_kept: float
    burned: float
    ignition: float
    heat_yield: float
    smoke_yield: float
    expansion: float
    thresholds: tuple[float, float, float]
