"""The point of view."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, cross, length, normalize, sin_cos
from fxreel.effects.schema.assets import TrackFile
from fxreel.effects.schema.shot.output import Rate, parse_ratio
from fxreel.effects.validation.fields import BeforeValidator, Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError, suggestion
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, evaluate, form_of, is_animated, keyed, varies
from fxreel.effects.values.sections import Section

if TYPE_CHECKING:
    from fxreel.effects.assets.cameras.track import Track

_IN_A_TRACK = "auto", "position", "look_at", "look_ahead", "up", "ortho_height"


class Lens(NamedTuple):
    height: float  # of the frame; in perspective, at a distance of 1
    is_perspective: bool
    shift: tuple[float, float] = (0.0, 0.0)  # of the frame, to the right and up, in its heights


class CameraOrbit(Section):
    """Turns the camera round `look_at`, about `up`."""

    speed: s.Number = Field(30.0, description="Degrees a second, anticlockwise seen from above.")
    phase: s.Number = Field(0.0, description="Degrees at time 0.")


class Shake(Section):
    """Camera shake, driven by smooth noise."""

    strength: Annotated[Value, keyed("Unit")] = Field(
        0.01, description="The farthest that it moves, in frame heights."
    )
    roll: Annotated[Value, keyed("NonNegative")] = Field(
        0.0, description="The farthest that it rolls, in degrees."
    )
    frequency: s.Positive = Field(12.0, description="Noise frequency, in Hz.")


class DepthOfField(Section):
    """Blurs what is nearer or farther than `focus`. Small sprites become bokeh discs."""

    aperture: Annotated[Value, keyed("NonNegative")] = Field(
        0.1, description="The lens's diameter, in world units. Larger blurs more."
    )
    focus: Annotated[Value | None, keyed("Positive")] = Field(
        None, description="The focus distance. By default that of `look_at`."
    )


class Camera(Section):
    """The point of view. Space is right-handed, with y up."""

    excludes: ClassVar = {
        "depth_of_field": ("ortho_height",),
        "look_ahead": ("look_at",),
        "file": _IN_A_TRACK,
    }
    requires: ClassVar = {"name": "file", "fps": "file", "start": "file", "rotation_order": "file"}

    auto: bool = Field(
        False,
        description="Move it so that the whole effect is framed. It keeps its direction and `fov`; "
        "an orthographic one gets a new height.",
    )
    tight: bool = Field(
        False,
        description="With `auto`, it then draws the clip, and zooms in until what shows fills the "
        "frame. That suits the cells of a sheet.",
    )
    frame_all: bool = Field(
        False,
        description="With `auto`, keep every particle in the frame, even stragglers. By default "
        "the camera frames most of the light, and lets stragglers leave.",
    )
    file: TrackFile | None = Field(
        None,
        description="A tracked or animated camera: Nuke's .chan, FBX, glTF or GLB. It gives the "
        "position, the direction, the roll and the lens, and its first frame is time 0.",
    )
    name: str | None = Field(None, description="Which of that file's cameras, if it has several.")
    fps: Annotated[Rate | None, BeforeValidator(parse_ratio, json_schema_input_type=Rate | str)] = (
        Field(None, description="A .chan file's rate. By default the footage's, or the effect's.")
    )
    start: s.Number = Field(0.0, description="Seconds of that file to skip; below 0, to wait for.")
    rotation_order: Literal["zxy", "xyz", "xzy", "yxz", "yzx", "zyx"] = Field(
        "zxy", description="The axes that a .chan file's angles turn about, first to last."
    )
    position: Annotated[Value, keyed("Vector")] = Field((0.0, 0.0, 5.0), description="The eye.")
    look_at: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN, description="The point in the middle of the frame."
    )
    look_ahead: s.Positive | None = Field(
        None,
        description="Look along the path of `position`, at a point this far ahead.",
        examples=[5],
    )
    up: Annotated[Value, keyed("Direction")] = Field(s.UP, description="Up in the frame.")
    fov: Annotated[Value, keyed("FieldOfView")] = Field(
        45.0, description="Vertical field of view, in degrees."
    )
    ortho_height: Annotated[Value | None, keyed("Positive")] = Field(
        None,
        description="Makes the camera orthographic, showing this many units. Overrides `fov`.",
        examples=[4],
    )
    near: s.Positive = Field(
        0.01, description="Nothing nearer is drawn; a sprite goes by its centre."
    )
    far: s.Positive = Field(10_000.0, description="Nothing farther is drawn.")
    orbit: CameraOrbit | None = Field(None, description="Circles round `look_at`.")
    shake: Shake | None = Field(None, description="Camera shake.")
    depth_of_field: DepthOfField | None = Field(None, description="Blurs what is out of focus.")

    @model_validator(mode="after")
    def _has_a_view(self) -> Self:
        if self.near >= self.far:
            raise SchemaError(f"must be less than far, which is {self.far:g}", "near")
        for key in ("position", "look_at", "fov", "ortho_height") if self.auto else ():
            if is_animated(getattr(self, key)):
                raise SchemaError("an auto camera stands still; give a constant, or use orbit", key)
        for key in ("tight", "frame_all"):
            if getattr(self, key) and not self.auto:
                raise SchemaError("refines an automatic camera; add auto: true", key)
        self._check_track()
        if self.look_ahead and not is_animated(self.position):
            raise SchemaError("needs a path; key position", "look_ahead")
        tracks = map(form_of, (self.position, self.look_at, self.up))
        self.check_at(sorted({time for track in tracks for time in track.key_times}) or [0.0])
        return self

    def _check_track(self) -> None:
        if self.file is None:
            return
        names = [each.name for each in self.file.tracks]
        if self.name is None and len(names) > 1:
            raise SchemaError(f"has the cameras {', '.join(names)}; choose one with name", "file")
        if self.name is not None and self.name not in names:
            raise SchemaError(f"is no camera of that file; {suggestion(self.name, names)}", "name")
        for key in sorted({"fps", "rotation_order"} & self.model_fields_set):
            if self.file.angles is None:
                raise SchemaError("is for .chan files, which do not state it; remove it", key)
        if "fov" in self.model_fields_set and self.track and self.track.lens is not None:
            raise SchemaError("is given by the camera's file; remove it", "fov")

    @property
    def track(self) -> "Track | None":
        if self.file is None:
            return None
        from fxreel.effects.assets.cameras.chan import turned_in

        if self.file.angles is not None:
            return turned_in(self.rotation_order, self.file)
        return next(each for each in self.file.tracks if self.name in (None, each.name))

    @property
    def track_seconds(self) -> float:
        """From time 0 to its last key."""
        last = float(self.track.times[-1]) / (self.fps or 1) if self.track else 0.0
        return max(last - self.start, 0.0) if last else 0.0

    def _on_track(self, times: ArrayLike) -> Floats:
        return np.add(times, self.start, dtype=np.float64) * (self.fps or 1.0)

    @property
    def moves(self) -> bool:
        return bool(self.orbit or self.shake or self.track_seconds) or varies(self)

    def eye_at(self, times: ArrayLike) -> Floats:
        track = self.track
        return track.eye_at(self._on_track(times)) if track else evaluate(self.position, times)

    def up_at(self, times: ArrayLike) -> Floats:
        track = self.track
        return track.up_at(self._on_track(times)) if track else evaluate(self.up, times)

    def lens_at(self, time: float, aspect: float) -> Lens:
        """`aspect` is the frame's width over its height."""
        if (track := self.track) and (
            lens := track.lens_at((time + self.start) * (self.fps or 1))
        ) is not None:
            side, right, up = lens.tolist()
            height = side / aspect if track.fits_width else side
            return Lens(height, not track.is_orthographic, (right / height, up / height))
        if self.ortho_height is not None:
            return Lens(max(evaluate(self.ortho_height, time).item(), 1e-9), False)
        sine, cosine = sin_cos(np.clip(evaluate(self.fov, time).item(), 0.01, 179) / 2)
        return Lens(float(2 * sine / cosine), True)

    def target_at(self, times: ArrayLike) -> Floats:
        """Return the point that it looks at. A tracked camera's is as far away as the origin."""
        if self.track:
            eye = self.eye_at(times)
            return eye + self.track.ahead_at(self._on_track(times)) * np.maximum(length(eye), 1)
        if not (self.look_ahead and is_animated(self.position)):
            return evaluate(self.look_at, times)
        ahead = normalize(form_of(self.position).heading(times))
        return evaluate(self.position, times) + ahead * self.look_ahead

    def check_at(self, times: ArrayLike) -> None:
        """Raise a SchemaError if at one of these times the view has no direction or no up."""
        sample_times: Floats = np.asarray(times, np.float64)
        ahead = self.target_at(sample_times) - self.eye_at(sample_times)
        distance = length(ahead)
        side = length(cross(ahead, self.up_at(sample_times)))
        for broken, problem in (
            (distance < 1e-9, "looks at its own position{}; move position or look_at"),
            (
                side < 1e-6 * distance,
                "looks straight up or down{}, so the frame has no top; "
                "move it aside, or set camera.up, such as [0, 0, -1]",
            ),
        ):
            if broken.any():
                when = f" at {sample_times[broken.argmax()]:g} s" if broken.size > 1 else ""
                raise SchemaError("the camera " + problem.format(when))
