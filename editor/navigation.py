"""The viewport's orbit camera, which overrides the effect's until it is applied or reset."""

import math
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.core.exact import Floats, column, cross, dot, length, normalize, rotate_about
from fxreel.effects.schema.shot.camera import Camera
from fxreel.effects.values.forms import evaluate

Point = tuple[float, ...]

MAX_PITCH = 89.0  # degrees. Straight down, the frame has no top.


def _point(vector: Floats) -> Point:
    return tuple(vector.ravel().tolist())


class Viewpoint(Struct, frozen=True):
    """The camera's keys of the same names, at one instant. Its orbit and its shake still apply."""

    position: Point
    look_at: Point
    up: Point
    ortho_height: float | None

    @classmethod
    def of(cls, camera: Camera, time: float) -> "Viewpoint":
        points = map(_point, (camera.eye_at(time), camera.target_at(time), camera.up_at(time)))
        height = None if camera.ortho_height is None else evaluate(camera.ortho_height, time).item()
        return cls(next(points), next(points), next(points), height)

    @property
    def _offset(self) -> Floats:
        return column(self.position) - column(self.look_at)

    @property
    def distance(self) -> float:
        return float(length(self._offset).item())

    def orbited(self, across: float, down: float) -> "Viewpoint":
        """Orbit by these angles, in degrees."""
        up = normalize(column(self.up))
        offset = rotate_about(up, -across, self._offset)
        height = math.degrees(math.asin(np.clip(dot(normalize(offset), up).item(), -1, 1)))
        rise = np.clip(height + down, -MAX_PITCH, MAX_PITCH) - height
        offset = rotate_about(normalize(cross(offset, up)), rise, offset)
        return replace(self, position=_point(column(self.look_at) + offset))

    def panned(self, shift: Floats) -> "Viewpoint":
        position, look_at = (
            _point(column(p) + column(shift)) for p in (self.position, self.look_at)
        )
        return replace(self, position=position, look_at=look_at)

    def zoomed(self, factor: float) -> "Viewpoint":
        """Above 1, it shows more."""
        if self.ortho_height is not None:
            return replace(self, ortho_height=min(max(self.ortho_height * factor, 1e-3), 1e6))
        factor = min(max(self.distance * factor, 1e-2), 1e6) / self.distance
        return replace(self, position=_point(column(self.look_at) + self._offset * factor))

    def as_keys(self) -> dict[str, Any]:
        """Return it for the file, rounded to a thousandth of its distance or finer."""
        digits = max(3 - math.floor(math.log10(self.distance)), 0)
        keys: dict[str, Any] = {
            name: [round(number, digits) + 0.0 for number in point]
            for name, point in (("position", self.position), ("look_at", self.look_at))
        }
        if self.ortho_height is not None:
            keys["ortho_height"] = float(f"{self.ortho_height:.4g}")
        return keys
