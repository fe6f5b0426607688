"""The camera at one instant. View space has x to the right, y up and z ahead."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace

from fxreel.core.exact import Floats, column, cross, length, normalize, rotate_about
from fxreel.core.threads import parallel_map
from fxreel.core.value_noise import value_noise
from fxreel.effects.schema.effect import Effect
from fxreel.effects.values.forms import evaluate

Box = tuple[int, int, int, int]  # left, top, width and height, in pixels

_BLOCK = 32_768  # points that fit in the CPU's cache


def box_union(a: Box, b: Box) -> Box:
    if not (all(a[2:]) and all(b[2:])):
        return a if all(a[2:]) else b
    left, top = min(a[0], b[0]), min(a[1], b[1])
    return left, top, max(a[0] + a[2], b[0] + b[2]) - left, max(a[1] + a[3], b[1] + b[3]) - top


class View(Struct, frozen=True, dict=True):
    size: tuple[int, int]
    principal_point: tuple[float, float]  # the pixel that the camera looks at
    eye: Floats
    axes: Floats  # rows: right, up and ahead, in the world
    focal: float  # pixels for one unit; in perspective, at depth 1
    perspective: bool
    near: float
    far: float
    frame_height: int = 0
    zoom: float = 1.0  # its pixels to one of the frame's
    mirror_height: float | None = None  # of the plane that it is reflected in
    lens_radius: float = 0.0
    focus_depth: float = 1.0
    lens_point: tuple[float, float] = (0.0, 0.0)  # where on the lens the eye is, in radii

    @property
    def is_mirrored(self) -> bool:
        return self.mirror_height is not None

    @property
    def clip_plane(self) -> tuple[float, ...]:
        """In view space. Nothing shows where it is negative: in a reflection, under the mirror."""
        return (0, 0, 0, 1) if self.mirror_height is None else self.level_plane(self.mirror_height)

    @classmethod
    def of(cls, effect: Effect, time: float) -> "View":
        camera, zoom = effect.camera, effect.output.supersample
        size = zoom * effect.output.size[0], zoom * effect.output.size[1]
        eye, target, up = camera.eye_at(time), camera.target_at(time), camera.up_at(time)
        if camera.orbit is not None:
            degrees = (camera.orbit.phase + camera.orbit.speed * time) % 360
            eye = target + rotate_about(normalize(up), degrees, eye - target)
        ahead = normalize(target - eye)
        right = normalize(cross(ahead, up))
        height, is_perspective, shift = camera.lens_at(time, size[0] / size[1])
        principal_point = size[0] / 2 - shift[0] * size[1], size[1] / 2 + shift[1] * size[1]
        if (shake := camera.shake) is not None:
            x, y, roll = (
                2 * value_noise("shake", effect.seed, axis, shake.frequency, time, effect.period)
                - 1
                for axis in ("x", "y", "roll")
            )
            amplitude = evaluate(shake.strength, time).item() * size[1]
            principal_point = principal_point[0] + x * amplitude, principal_point[1] + y * amplitude
            right = rotate_about(ahead, roll * evaluate(shake.roll, time).item(), right)
        axes = np.hstack([right, cross(right, ahead), ahead]).T
        lens = size[1] / height, is_perspective, camera.near, camera.far
        view = cls(size, principal_point, eye, axes, *lens, effect.output.size[1], zoom)
        if (blur := camera.depth_of_field) is None:
            return view
        focus = length(target - eye) if blur.focus is None else evaluate(blur.focus, time)
        radius = evaluate(blur.aperture, time).item() / 2
        return replace(
            view, lens_radius=max(radius, 0.0), focus_depth=max(focus.item(), camera.near)
        )

    def through(self, lens_point: tuple[float, float]) -> "View":
        """Return the view from a point on the lens. What is in focus stays in place."""
        if lens_point == self.lens_point:
            return self
        radius, focus = self.lens_radius, self.focus_depth
        x, y = np.subtract(lens_point, self.lens_point) * radius
        eye = self.eye + (self.axes[0] * x + self.axes[1] * y)[:, None]
        principal_point = (
            self.principal_point[0] + x * self.focal / focus,
            self.principal_point[1] - y * self.focal / focus,
        )
        return replace(self, eye=eye, principal_point=principal_point, lens_point=lens_point)

    def blur_radii(self, depth: Floats) -> Floats:
        """Return the radius in pixels of the circle of confusion at each depth."""
        radius, focus = self.lens_radius, self.focus_depth
        return radius * abs(self.pixels_per_unit(depth) - self.focal / focus)

    def pixels(self, world: Floats) -> Floats:
        """Return where points show, in pixels from the top left."""
        return self.projected(self.points(world))

    def projected(self, seen: Floats) -> Floats:
        """As `pixels`, for points in view space."""
        return seen[:2] * self.pixels_per_unit(seen[2]) * [[1], [-1]] + column(self.principal_point)

    def halved(self) -> "View":
        """Return the view at half the resolution, with a border of one pixel."""
        width, height = ((side + 1) // 2 + 2 for side in self.size)
        principal_point = self.principal_point[0] / 2 + 1, self.principal_point[1] / 2 + 1
        return replace(
            self,
            size=(width, height),
            principal_point=principal_point,
            focal=self.focal / 2,
            zoom=self.zoom / 2,
        )

    def resized(self, size: tuple[int, int]) -> "View":
        """Return the same view with more pixels, or fewer."""
        factor, (x, y) = size[1] / self.size[1], self.principal_point
        return replace(
            self,
            size=size,
            principal_point=(factor * x, factor * y),
            focal=factor * self.focal,
            zoom=factor * self.zoom,
        )

    def doubled(self) -> "View":
        return self.resized((2 * self.size[0], 2 * self.size[1]))

    def mirrored(self, height: float) -> "View":
        """Return the view for a planar reflection in a level mirror at this height."""
        eye = self.eye * [[1], [-1], [1]] + [[0], [2 * height], [0]]
        return replace(self, eye=eye, axes=self.axes * [1, -1, 1], mirror_height=height)

    def level_plane(self, height: float) -> tuple[float, ...]:
        """Return the plane in view space whose value is a point's height above this one."""
        return (*self.axes[:, 1], self.eye[1, 0] - height)

    def horizon(self) -> float:
        """Return the horizon's row, if it is in the frame; if not, the nearer edge."""
        _, up, ahead = self.axes[:, 1]
        row = self.principal_point[1] + self.focal * ahead / max(up, 1e-9) * self.perspective
        return float(np.clip(row, 0, self.size[1]))

    def sphere_bounds(self, centers: Floats, radii: Floats) -> Floats:
        """Return pixel bounds of spheres in view space, as (low and high, x and y, n)."""
        sides = np.array([-1, 1])[:, None, None]
        edges = centers[:2] * [[1], [-1]] + sides * radii
        near, far = (edges * self.pixels_per_unit(centers[2] + side * radii) for side in (-1, 1))
        outermost: Floats = sides * np.maximum(sides * near, sides * far)
        return outermost + column(self.principal_point)

    def directions(self, world: Floats) -> Floats:
        """Rotate vectors of (3, ...) into view space."""
        return self._transformed(world, np.zeros(3))

    def points(self, world: Floats) -> Floats:
        return self._transformed(world, self._eye_offsets)

    @cached_property
    def _eye_offsets(self) -> Floats:
        return self.directions(self.eye)[:, 0]

    @cached_property
    def key(self) -> Hashable:
        """Equal for views that show the same."""
        return tuple(v.tobytes() if isinstance(v, np.ndarray) else v for v in astuple(self))

    def _transformed(self, world: Floats, offsets: Floats) -> Floats:
        if world.size <= _BLOCK:
            terms = self.axes.T.reshape(3, 3, *[1] * (world.ndim - 1)) * world[:, None]
            few: Floats = terms[0] - offsets.reshape(3, *[1] * (world.ndim - 1))
            few += terms[1]
            few += terms[2]
            return few
        result = np.empty(world.shape)

        def transform(rows: slice) -> None:
            for row, axis, offset in zip(result[..., rows], self.axes, offsets, strict=True):
                first, *others = np.flatnonzero(axis)
                np.multiply(world[first, ..., rows], axis[first], out=row)
                row -= offset
                for other in others:
                    row += world[other, ..., rows] * axis[other]

        parallel_map(transform, [slice(n, n + _BLOCK) for n in range(0, world.shape[-1], _BLOCK)])
        return result

    def pixels_per_unit(self, depth: Floats) -> Floats:
        if not self.perspective:
            return np.full(1, self.focal)
        return self.focal / np.maximum(depth, self.near)

    def rays(self, points: Floats) -> Floats:
        """Return the direction of the ray through each point, at any length."""
        return (
            points if self.perspective else np.reshape([0.0, 0, 1], (3, *[1] * (points.ndim - 1)))
        )

    def box(self, low: Floats, high: Floats) -> Box:
        """Return the part of the view between two corners, which are rounded down."""
        corners = np.minimum(np.maximum([low, high], 0), self.size)
        (left, top), (right, bottom) = corners.astype(int).tolist()
        return left, top, right - left, bottom - top
