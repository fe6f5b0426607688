"""The camera at one instant. View space has x to the right, y up and z ahead."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fxreel.effects.schema.camera import Camera
from fxreel.effects.schema.values import keyed_at
from fxreel.sim.exact import Floats, column, cross, sin_cos, unit


@dataclass(frozen=True)
class View:
    size: tuple[int, int]
    middle: tuple[float, float]  # the pixel that the camera looks at
    eye: Floats
    axes: Floats  # rows: right, up and ahead, in the world
    focal: float  # pixels for one unit; in perspective, at depth 1
    perspective: bool
    near: float
    far: float
    frame_height: int = 0
    zoom: float = 1.0  # its pixels to one of the frame's
    is_mirrored: bool = False

    @classmethod
    def of(cls, camera: Camera, time: float, size: tuple[int, int]) -> "View":
        eye = keyed_at(camera.position, time)
        ahead = unit(keyed_at(camera.look_at, time) - eye)
        right = unit(cross(ahead, keyed_at(camera.up, time)))
        if camera.ortho_height is None:
            sine, cosine = sin_cos(np.clip(keyed_at(camera.fov, time).item(), 0.01, 179) / 2)
            height = float(2 * sine / cosine)
        else:
            height = max(keyed_at(camera.ortho_height, time).item(), 1e-9)
        axes = np.hstack([right, cross(right, ahead), ahead]).T
        middle, perspective = (size[0] / 2, size[1] / 2), camera.ortho_height is None
        return cls(
            size, middle, eye, axes, size[1] / height, perspective, camera.near, camera.far, size[1]
        )

    def halved(self) -> "View":
        """Return the view at half the resolution, with a border of one pixel."""
        width, height = ((side + 1) // 2 + 2 for side in self.size)
        middle = self.middle[0] / 2 + 1, self.middle[1] / 2 + 1
        return replace(
            self, size=(width, height), middle=middle, focal=self.focal / 2, zoom=self.zoom / 2
        )

    def doubled(self) -> "View":
        (width, height), (x, y) = self.size, self.middle
        size, middle = (2 * width, 2 * height), (2 * x, 2 * y)
        return replace(self, size=size, middle=middle, focal=2 * self.focal, zoom=2 * self.zoom)

    def mirrored(self, height: float) -> "View":
        """Return the view whose pixels show what a level mirror at this height shows in ours."""
        eye = self.eye * [[1], [-1], [1]] + [[0], [2 * height], [0]]
        return replace(self, eye=eye, axes=self.axes * [1, -1, 1], is_mirrored=True)

    def level_plane(self, height: float) -> tuple[float, ...]:
        """Return the plane in view space whose value is a point's height above this one."""
        return (*self.axes[:, 1], self.eye[1, 0] - height)

    def horizon(self) -> float:
        """Return the horizon's row, if it is in the frame; if not, the nearer edge."""
        _, up, ahead = self.axes[:, 1]
        row = self.middle[1] + self.focal * ahead / max(up, 1e-9) * self.perspective
        return float(np.clip(row, 0, self.size[1]))

    def rectangles(self, centers: Floats, radii: Floats) -> Floats:
        """Return pixel bounds of balls in view space, as (low and high, x and y, n)."""
        sides = np.array([-1, 1])[:, None, None]
        edges = centers[:2] * [[1], [-1]] + sides * radii
        near, far = (edges * self.pixels_per_unit(centers[2] + side * radii) for side in (-1, 1))
        outermost: Floats = sides * np.maximum(sides * near, sides * far)
        return outermost + column(self.middle)

    def directions(self, world: Floats) -> Floats:
        """Turn vectors of (3, ...) into view space."""
        turned = np.zeros(world.shape)
        for row, axis in zip(turned, self.axes, strict=True):
            for component, weight in zip(world, axis, strict=True):
                if weight:
                    row += component * weight
        return turned

    def points(self, world: Floats) -> Floats:
        seen = self.directions(world)
        seen -= self.directions(self.eye).reshape(3, *[1] * (world.ndim - 1))
        return seen

    def pixels_per_unit(self, depth: Floats) -> Floats:
        if not self.perspective:
            return np.full(1, self.focal)
        return self.focal / np.maximum(depth, self.near)

    def sight_lines(self, points: Floats) -> Floats:
        """Return the direction in which each point is seen, at any length."""
        return (
            points if self.perspective else np.reshape([0.0, 0, 1], (3, *[1] * (points.ndim - 1)))
        )

    def uniforms(self) -> dict[str, Any]:
        near, far = self.near, self.far
        depth_map = (far + near, -2 * far * near) if self.perspective else (2, -(far + near))
        return {
            "viewport": self.size,
            "middle": self.middle,
            "focal": self.focal,
            "perspective": float(self.perspective),
            "depth_map": (depth_map[0] / (far - near), depth_map[1] / (far - near)),
        }
