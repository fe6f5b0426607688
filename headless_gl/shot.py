"""What a pass needs to draw a part of the scene."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import moderngl

from fxreel.core.exact import Floats
from fxreel.headless_gl.canvas import Canvas, Light
from fxreel.headless_gl.view import View
from fxreel.sim.snapshot import EmitterSnapshot, Snapshot

# Texture units. 0 and 1 are for a pass's own inputs, 2 and 3 for its images.
DEPTHS_UNIT, LIGHTS_UNIT, CLUSTERS_UNIT, SHADOW_UNIT, SPARE_UNIT, BACKGROUND_UNIT = range(4, 10)


@dataclass(frozen=True)
class Sweep:
    """The stretch of time that one of motion blur's samples stands for."""

    seconds: float
    before: View
    after: View

    def motion(self, particles: EmitterSnapshot) -> Floats:
        """Return how many pixels each particle moves meanwhile."""
        place, way = particles.position, particles.velocity * (self.seconds / 2)
        most = max(self.after.size)
        return (self.after.pixels(place + way) - self.before.pixels(place - way)).clip(-most, most)


@dataclass(frozen=True)
class Shot:
    snapshot: Snapshot
    view: View
    canvas: Canvas | moderngl.Framebuffer
    features: set[str] = field(default_factory=set)  # OCCLUDED, and those of the lights
    inputs: dict[str, Any] = field(default_factory=dict)  # the uniforms that go with them
    sweep: Sweep | None = None  # for motion blur
    depths: Callable[[], Light] | None = None  # what OCCLUDED tests against

    @property
    def target(self) -> moderngl.Framebuffer:
        """Where GL draws. Asking for it may draw or upload what the canvas holds so far."""
        return self.canvas.framebuffer if isinstance(self.canvas, Canvas) else self.canvas

    def centered(self) -> "Shot":
        """Return the shot through the middle of the lens, for what defocuses itself."""
        return replace(self, view=self.view.through((0.0, 0.0)))

    def uniforms(self) -> dict[str, Any]:
        everywhere = {"above_water": (0, 0, 0, 1)}  # only a reflection is clipped
        return everywhere | self.inputs | self.view.uniforms()
