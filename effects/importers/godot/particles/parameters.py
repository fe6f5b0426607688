"""A particle node's settings. Godot has them on the node or in a process material, and under other
names and rules in versions 3 and 4."""

from functools import cached_property
from typing import Any

import numpy as np

from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.effects.importers.godot.files.transforms import Path, path_of, placement_of
from fxreel.effects.importers.godot.resources.curves import curve_of
from fxreel.effects.importers.placement import Placement
from fxreel.effects.importers.sampled_curves import LINEAR, Curve, Varying

NODE_TYPES = {
    f"{kind}Particles{space}" for kind in ("", "CPU", "GPU") for space in ("", "2D", "3D")
}
PROCESS_TYPES = "ParticlesMaterial", "ParticleProcessMaterial"
_SIGNED = "angular_velocity", "hue_variation"  # in Godot 3, their random factor is from -1 to 1


class Particles(Subject, frozen=True, dict=True):
    @cached_property
    def path(self) -> Path:
        return path_of(self.node, self.project)

    @cached_property
    def placement(self) -> Placement:
        """Where it is when it is largest. Speeds and sizes are worked out for that."""
        scale = self.path.scale
        time = scale.times[abs(scale.values).sum(axis=1).argmax()] if scale.varies else 0.0
        return self.project.timeline.at(time, lambda: placement_of(self.node, self.project))

    @property
    def unit(self) -> float:
        """By how much the node scales all that happens in its own space."""
        scale = abs(self.placement.scale[: 2 if self.node.is_2d else 3])
        return float(scale.prod() ** (1 / len(scale))) if self.is_local else 1.0

    @property
    def process_shader(self) -> Resource | None:
        material = None if self.is_cpu else self.node.resource("process_material")
        return material if material is not None and material.type == "ShaderMaterial" else None

    @property
    def is_cpu(self) -> bool:
        return self.node.type.startswith("CPU")

    @cached_property
    def process(self) -> Resource:
        """What holds the parameters."""
        if self.is_cpu:
            return self.node
        material = self.node.resource("process_material")
        if material is not None and material.type in PROCESS_TYPES:
            return material
        if material is None:
            self.approximate("has no process material; Godot's default motion stands in")
        return Resource(PROCESS_TYPES[1], self.node.version)

    def flag(self, name: str) -> bool:
        return self.process.flag(f"particle_flag_{name}", f"flag_{name}")

    @cached_property
    def _has_2d_defaults(self) -> bool:
        """A 2D node gives them to a material that looks new."""
        if not self.node.is_2d or self.is_cpu or self.flag("disable_z"):
            return False
        return bool(np.allclose(self.process.vector("gravity", (0, -9.8, 0)), (0, -9.8, 0)))

    @property
    def is_flat(self) -> bool:
        return self.flag("disable_z") or self._has_2d_defaults or (self.is_cpu and self.node.is_2d)

    @property
    def up(self) -> int:
        """The sign that turns Godot's y into ours."""
        return -1 if self.node.is_2d else 1

    def vector(self, key: str, default: tuple[float, float, float]) -> np.ndarray:
        vector: np.ndarray = self.process.vector(key, default) * (1, self.up, not self.is_flat)
        return vector

    @property
    def gravity(self) -> np.ndarray:
        if self._has_2d_defaults:
            return np.array([0.0, -98, 0])
        on_canvas = 980 if self.node.version > 3 else 98
        return self.vector(
            "gravity", (0, on_canvas if self.is_cpu and self.node.is_2d else -9.8, 0)
        )

    @property
    def is_local(self) -> bool:
        return self.node.flag("local_coords", default=self.node.version < 4)

    @property
    def pace(self) -> float:
        """A speed_scale of 0 is waiting for a script."""
        return pace if (pace := self.node.number("speed_scale", 1)) > 1e-3 else 1.0

    @property
    def lifetime(self) -> float:
        """In real seconds."""
        return max(self.node.number("lifetime", 1) / self.pace, 0.002)

    @property
    def trail_divisor(self) -> int:
        """In Godot 3, so many particles in a row take one path, and so draw a trail."""
        return max(int(self.process.number("trail_divisor", 1)), 1)

    def curve(self, key: str) -> Curve | None:
        return curve_of(self.process.resource(key))

    def span(self, name: str, default: float = 0.0) -> Varying:
        """Godot 4's pair. Setting one end pushes the other along."""
        low = self.process.number(f"{name}_min", default)
        high = self.process.number(f"{name}_max", max(low, default))
        return Varying.of(min(low, high), high)

    def parameter(self, name: str) -> Varying:
        """Godot 3 adds the curve to the value, and Godot 4 multiplies by it."""
        curve = self.curve(f"{name}_curve")
        curve = curve and curve.mapped(
            lambda v: v[:, -1:] if name == "orbit_velocity" else v[:, :1]
        )
        if self.process.version > 3:
            if name == "anim_offset" and curve and not self.is_cpu:
                return Varying(self.span(name).low + curve, self.span(name).high + curve)
            neutral = 0.0 if name == "hue_variation" and self.is_cpu else 1.0
            return self.span(name) * (curve or neutral)
        value = (curve or Curve.constant(0)) + self.process.number(name)
        spread = self.process.number(f"{name}_random") * (2 if name in _SIGNED else 1)
        return Varying(value * (1 - spread), value)

    @property
    def scale(self) -> tuple[Varying, Curve | None]:
        """At birth, and what multiplies that over a life: one component, or one for each axis."""
        name, process = "scale_amount" if self.is_cpu else "scale", self.process
        curve = self.curve(f"{name}_curve")
        if process.flag("split_scale"):
            x, y, z = (self.curve(f"scale_curve_{axis}") or Curve.constant(1) for axis in "xyz")
            curve = x.beside(y).beside(z)
        if process.version > 3:
            return self.span(name, 1), curve
        own = process.number(name, 1)
        return Varying.of(own, own + (1 - own) * process.number(f"{name}_random")), curve

    @property
    def scale_by_speed(self) -> tuple[Curve, float] | None:
        """A curve, and the speed at its end. Godot does not subtract the lower end of the range."""
        if (curve := self.curve("scale_over_velocity_curve")) is None:
            return None
        speeds = self.span("scale_over_velocity")
        span = max(speeds.high.mean.item() - speeds.low.mean.item(), 1e-3)
        return curve, span * self.pace * self.unit

    @property
    def phase(self) -> Varying:
        """How far through its flipbook a particle is, over its life."""
        start, played = self.parameter("anim_offset"), self.parameter("anim_speed") * LINEAR
        return Varying(start.low + played.low, start.high + played.high)

    def roll(self, sign: float, turned: float = 0.0) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the keys at birth and those over a life. Godot multiplies the age by the angular
        velocity of the moment."""
        angle = (self.parameter("angle") * sign).mapped(lambda each: each + turned)
        spin = self.parameter("angular_velocity") * (sign * self.pace)
        if angle.is_steady and spin.is_steady:
            return {"angle": angle.written(), "spin": spin.written()}, {}
        swept = spin * LINEAR * self.lifetime
        if angle.is_steady:
            return {"angle": angle.written()}, {"angle": swept.written()}
        return {}, {"angle": Varying(angle.low + swept.low, angle.high + swept.high).written()}
