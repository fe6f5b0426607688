"""fxreel renders particle effects to video, without a game engine or a GPU.

Names are imported when first used, so that `import fxreel` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fxreel.errors import EffectError, FxreelError, FxreelWarning, InputError, MachineError

__version__ = "0.3.0"

if TYPE_CHECKING:
    from fxreel.batches.batching import batch
    from fxreel.costs.checking import check_budgets
    from fxreel.costs.inspecting import Inspection, inspect
    from fxreel.effects.schema.effect import Effect
    from fxreel.importing import Imported, import_effect
    from fxreel.jobs.job import JobResult
    from fxreel.loading import load
    from fxreel.media.comparing.comparison import Comparison
    from fxreel.outputs.executing import Rendered
    from fxreel.regression.checking import check
    from fxreel.regression.comparing import compare
    from fxreel.rendering import frames, passes, render
    from fxreel.simulating import EmitterState, FluidState, State, simulate

_MODULES = {
    "Comparison": "media.comparing.comparison",
    "Effect": "effects.schema.effect",
    "EmitterState": "simulating",
    "FluidState": "simulating",
    "Imported": "importing",
    "Inspection": "costs.inspecting",
    "JobResult": "jobs.job",
    "Rendered": "outputs.executing",
    "State": "simulating",
    "batch": "batches.batching",
    "check": "regression.checking",
    "check_budgets": "costs.checking",
    "compare": "regression.comparing",
    "frames": "rendering",
    "import_effect": "importing",
    "inspect": "costs.inspecting",
    "load": "loading",
    "passes": "rendering",
    "render": "rendering",
    "simulate": "simulating",
}

__all__ = [
    "Comparison",
    "Effect",
    "EffectError",
    "EmitterState",
    "FluidState",
    "FxreelError",
    "FxreelWarning",
    "Imported",
    "InputError",
    "Inspection",
    "JobResult",
    "MachineError",
    "Rendered",
    "State",
    "batch",
    "check",
    "check_budgets",
    "compare",
    "frames",
    "import_effect",
    "inspect",
    "load",
    "passes",
    "render",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'fxreel' has no attribute {name!r}")
    return getattr(import_module(f"fxreel.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
