"""One ParticleSystem component, and what all of its modules need to know."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.files.document import Approximated, Dropped
from fxreel.effects.importers.image_io import Assets
from fxreel.effects.importers.sampled_curves import Varying
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.hierarchy import Object, Project

FLIP = np.array([1.0, 1.0, -1.0])  # between Unity's axes and ours
_HIERARCHY, _LOCAL, _SHAPE = range(3)  # the scaling modes


class System(Struct, frozen=True, eq=False, dict=True):
    component: Object
    project: Project
    assets: Assets
    is_child: bool = False  # a sub-emitter

    def warn(self, message: str) -> None:
        self.project.notes.add(self.component.name, message)

    def drop(self, message: str) -> None:
        self.warn(Dropped(message))

    def approximate(self, message: str) -> None:
        self.warn(Approximated(message))

    @property
    def fields(self) -> Fields:
        return self.component.fields

    @property
    def main(self) -> Fields:
        return self.fields["InitialModule"]

    def module(self, name: str) -> Fields | None:
        module = self.fields[f"{name}Module"]
        return module if module.is_enabled else None

    @property
    def renderer(self) -> Fields:
        renderer = self.component.sibling("ParticleSystemRenderer")
        return renderer.fields if renderer else Fields({"m_Enabled": "0"})

    @property
    def pace(self) -> float:
        pace = self.fields.number("simulationSpeed", self.fields.number("speed", 1))
        return pace if pace > 1e-3 else 1.0

    @property
    def duration(self) -> float:
        return max(self.fields.number("lengthInSec", 5) / self.pace, 0.01)

    @property
    def loops(self) -> bool:
        return bool(self.fields.number("looping"))

    @property
    def start(self) -> float:
        if self.loops and self.fields.number("prewarm"):
            return -self.duration
        return max(self.fields.curve("startDelay").mean, 0) / self.pace

    @property
    def is_local(self) -> bool:
        """The field was a switch before it became a choice of spaces."""
        is_choice = "moveWithCustomTransform" in self.fields
        return self.fields.number("moveWithTransform") == (0 if is_choice else 1)

    @cached_property
    def shape_scale(self) -> Floats:
        transform = next(self.component.lineage(), None)
        if transform and self.fields.number("scalingMode", _SHAPE) == _LOCAL:
            return np.maximum(abs(transform.local_scale()), 1e-6)
        return abs(self.component.placement.scale)

    @property
    def unit(self) -> float:
        """By how much its transform scales sizes and speeds."""
        if self.fields.number("scalingMode", _SHAPE) == _SHAPE:
            return 1.0
        return float(np.median(self.shape_scale))

    @property
    def proportions(self) -> Floats:
        """What multiplies that along each of its axes."""
        is_scaled = self.fields.number("scalingMode", _SHAPE) != _SHAPE
        return self.shape_scale / self.unit if is_scaled else np.ones(3)

    @property
    def lifetime(self) -> Varying:
        seconds = self.main.curve("startLifetime", 5) * (1 / self.pace)
        return seconds.clipped(limits.MIN_LIFETIME, 1e6)

    def axis(self, index: int, is_in_world: bool) -> list[float]:
        along = np.eye(3)[index] * FLIP
        return [*along + 0.0] if is_in_world else self.component.placement.turned(along)

    def over_duration(self, value: Varying) -> Any:
        """Write a value whose curves run over the system's duration."""
        if self.is_child:
            return value.held_at(0).written()
        return value.written(self.start, self.duration, self.loops)
