"""What a pass needs to draw a part of the scene."""

from dataclasses import dataclass, field
from typing import Any

import moderngl

from fxreel.headless_gl.view import View
from fxreel.sim.snapshot import Snapshot

# Texture units. 0 and 1 are for a pass's own inputs, 2 and 3 for its images.
DEPTHS_UNIT, LIGHTS_UNIT, CLUSTERS_UNIT, SHADOW_UNIT, SPARE_UNIT = range(4, 9)


@dataclass(frozen=True)
class Shot:
    snapshot: Snapshot
    view: View
    target: moderngl.Framebuffer
    features: set[str] = field(default_factory=set)  # OCCLUDED, and those of the lights
    inputs: dict[str, Any] = field(default_factory=dict)  # the uniforms that go with them

    def uniforms(self) -> dict[str, Any]:
        everywhere = {"above_water": (0, 0, 0, 1)}  # only a reflection is clipped
        return everywhere | self.inputs | self.view.uniforms()
