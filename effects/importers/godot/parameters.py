"""A particle node's settings. Godot has them on the node or in a process material, and under other
names and rules in versions 3 and 4."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fxreel.effects.importers.godot.project import Resource, components
from fxreel.effects.importers.godot.scene_tree import Node
from fxreel.effects.importers.sampled_curves import Curve, Key, Varying
from fxreel.effects.importers.translation import Notes, expected

NODE_TYPES = {
    f"{kind}Particles{space}" for kind in ("", "CPU", "GPU") for space in ("", "2D", "3D")
}
PROCESS_TYPES = "ParticlesMaterial", "ParticleProcessMaterial"
_SIGNED = "angular_velocity", "hue_variation"  # in Godot 3, their random factor is from -1 to 1


def curve_of(resource: Resource | None) -> Curve | None:
    """Of a Curve, a CurveTexture or, with three components, a CurveXYZTexture."""
    if resource is not None and resource.type == "CurveXYZTexture":
        x, y, z = (curve_of(resource.resource(f"curve_{a}")) or Curve.constant(0) for a in "xyz")
        return x.beside(y).beside(z)
    if resource is not None and resource.type != "Curve":
        resource = resource.resource("curve")
    if resource is None or not (data := resource.raw("_data")):
        return None
    data, keys = expected(data, list, "_data"), []
    for at, *slopes in (data[first : first + 3] for first in range(0, len(data), 5)):
        (time, value), (left, right) = components(at, "_data"), slopes
        keys.append(
            Key(time, value, expected(left, float, "_data"), expected(right, float, "_data"))
        )
    return Curve.bezier(keys)


def gradient_of(resource: Resource | None) -> Curve | None:
    """Of a Gradient, or of a texture that has one."""
    if resource is not None and resource.type != "Gradient":
        resource = resource.resource("gradient")
    if resource is None or resource.type != "Gradient":
        return None
    offsets, colors = resource.rows("offsets", 1), resource.rows("colors", 4)
    times = np.array([0.0, 1.0]) if offsets is None else offsets[:, 0]
    colors = np.array([[0.0, 0, 0, 1], [1, 1, 1, 1]]) if colors is None else colors
    count, mode = min(len(times), len(colors)), resource.number("interpolation_mode")
    if not count:
        return None
    if mode != 2:
        return Curve.through(times[:count], colors[:count], holds=mode == 1)
    order = np.argsort(times[:count], kind="stable")  # Catmull-Rom, as if evenly spaced
    times, points = times[order], np.pad(colors[order], ((1, 2), (0, 0)), "edge")
    a, b, c, d = (points[first : first + count, None] for first in range(4))
    t = np.arange(16)[:, None] / 16
    cubic = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
    at = times[:, None] + np.diff(times, append=times[-1])[:, None] * t[:, 0]
    return Curve.through(at.ravel()[:-15], cubic.reshape(-1, 4)[:-15].clip(0))


@dataclass(frozen=True)
class Particles:
    node: Node
    notes: Notes

    def warn(self, message: str) -> None:
        self.notes.add(self.node.name, message)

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
        if material is None or material.type != "Missing":
            what = "has no process material" if material is None else "has a custom process shader"
            self.warn(f"{what}; Godot's default motion stands in")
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
        curve = curve and curve.mapped(lambda values: values[:, -1:])
        if self.process.version > 3:
            return self.span(name) * (curve or 1.0)
        value = (curve or Curve.constant(0)) + self.process.number(name)
        spread = self.process.number(f"{name}_random") * (2 if name in _SIGNED else 1)
        return Varying(value * (1 - spread), value)

    @property
    def scale(self) -> tuple[Varying, Curve | None]:
        """At birth, and what multiplies that over a life: one component, or one for each axis."""
        name, process = "scale_amount" if self.is_cpu else "scale", self.process
        curve = self.curve(f"{name}_curve")
        if process.flag("split_scale"):
            x, y = (self.curve(f"scale_curve_{axis}") or Curve.constant(1) for axis in "xy")
            curve = x.beside(y)
        if process.version > 3:
            return self.span(name, 1), curve
        own = process.number(name, 1)
        return Varying.of(own, own + (1 - own) * process.number(f"{name}_random")), curve
