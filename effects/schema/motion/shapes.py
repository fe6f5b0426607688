"""Emitter shapes: where particles spawn, and their initial direction."""

from functools import cached_property
from typing import Annotated, ClassVar, Literal, Self

from fxreel.core.exact import Floats
from fxreel.effects.assets.models.model import face_normals
from fxreel.effects.schema.animation import Animation
from fxreel.effects.schema.assets import (
    Colors,
    ImageFile,
    ModelFile,
    PointsFile,
    Positions,
)
from fxreel.effects.schema.text import Lettered
from fxreel.effects.validation.fields import Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed
from fxreel.effects.values.sections import Delayed, Section, naming

_HalfTurn = Annotated[float, *s.number_in(ge=0, le=180)]


class Shape(Section):
    """Gives each particle a position and a direction. Sampling is uniform by volume, area or
    length."""

    excludes: ClassVar = {"spread": ("scatter",)}
    requires: ClassVar = {"scatter_scale": "scatter"}

    position: s.Vector = Field(s.ORIGIN, description="Offset from the emitter.")
    rotation: s.Vector = Field(s.ORIGIN, description="Degrees about x, then y, then z.")
    scale: s.Scale = Field(s.UNSCALED, description="Scales the shape along its own axes.")
    direction: s.Direction | None = Field(
        None, description="Replaces the shape's own. Only the emitter's `rotation` turns it."
    )
    scatter: _HalfTurn = Field(
        0.0, description="Each particle leaves at up to this many degrees from its direction."
    )
    scatter_scale: s.Extent = Field(
        s.UNSCALED,
        description="Scales `scatter` along each axis: [1, 1, 0] keeps it in the xy plane.",
    )
    spread: Annotated[tuple[_HalfTurn, _HalfTurn], s.list_of("yaw", "pitch", single=_HalfTurn)] = (
        Field(
            (0.0, 0.0),
            description="Or up to these degrees sideways, and up or down, as in Godot.",
        )
    )
    random_direction: s.Unit = Field(
        0.0, description="Mixes in a random direction; at 1 the direction is wholly random."
    )
    random_position: s.NonNegative = Field(
        0.0, description="Moves each particle to a random point within this distance."
    )

    @property
    def has_colors(self) -> bool:
        return False

    @property
    def uses_spawn_order(self) -> bool:
        """Whether a particle's place depends on how many came before it."""
        return False


class Point(Shape):
    """One point. Particles leave in all directions alike."""

    type: Literal["point"]


class Box(Shape):
    """A box. Particles leave its volume along +y, and its faces and edges outwards."""

    type: Literal["box"]
    size: s.Extent = Field(s.UNSCALED, description="Full width, height and depth.")
    emit_from: Literal["volume", "face", "edge"] = Field("volume", description="The part to use.")


class Round(Shape, Delayed):
    """A shape that goes round the y axis."""

    arc: Annotated[float, *s.number_in(ge=0, le=360)] = Field(
        360.0, description="Degrees of the full turn to use, about y from +x towards -z."
    )
    mode: Literal["random", "loop", "ping_pong", "spread"] = Field(
        "random",
        description="Where on the arc: at random; at a point that runs along it and starts again "
        "(`loop`) or runs back (`ping_pong`); or evenly over each burst (`spread`).",
    )
    arc_speed: s.Number = Field(360.0, description="Degrees a second, for `loop` and `ping_pong`.")

    radius_thickness: s.Unit = Field(
        1.0, description="The outer fraction of the radius that is used. Less makes it hollow."
    )

    @model_validator(mode="after")
    def _settings_have_a_use(self) -> Self:
        rim = "surface" if isinstance(self, Sphere) else "edge"
        if self.radius_thickness < 1 and getattr(self, "emit_from", "") == rim:
            raise SchemaError(f"does nothing with emit_from: {rim}; remove one", "radius_thickness")
        if "arc_speed" in self.model_fields_set and self.mode not in ("loop", "ping_pong"):
            raise SchemaError("does nothing without mode: loop or ping_pong; add one", "arc_speed")
        return self


class Sphere(Round):
    """A sphere. Particles leave outwards."""

    type: Literal["sphere"]
    radius: s.NonNegative = Field(1.0, description="Radius of the sphere.")
    emit_from: Literal["volume", "surface"] = Field("volume", description="The part to use.")
    hemisphere: bool = Field(False, description="Use the upper half only.")


class Cone(Round):
    """A disc from which particles fan out about +y, the more so the nearer its rim."""

    type: Literal["cone"]
    angle: _HalfTurn = Field(25.0, description="Degrees from +y to the cone's side.")
    radius: s.NonNegative = Field(0.0, description="Radius of the disc.")
    emit_from: Literal["surface", "edge"] = Field(
        "surface", description="The whole disc, or its rim, which makes a hollow cone."
    )
    length: s.NonNegative = Field(
        0.0,
        description="Particles are born up to this far from the disc, along their direction, "
        "which fills the cone.",
    )


class Circle(Round):
    """A disc in the xz plane. Particles leave outwards, in that plane."""

    type: Literal["circle"]
    radius: s.NonNegative = Field(1.0, description="Radius of the disc.")
    emit_from: Literal["surface", "edge"] = Field(
        "surface", description="The whole disc, or its rim."
    )
    height: s.NonNegative = Field(0.0, description="Along y, centred. It makes a cylinder.")


class Line(Shape):
    """A line along x, centred. Particles leave along +y."""

    type: Literal["line"]
    length: s.NonNegative = Field(1.0, description="From end to end.")
    mode: Literal["random", "spread"] = Field(
        "random", description="Where on the line: at random, or evenly over each burst."
    )


class Image(Shape):
    """An image in the xy plane, centred. Particles are born on its opaque pixels, take their
    colour, and leave along +z."""

    type: Literal["image"]
    file: ImageFile = Field(description="The image or SVG, relative to the effect file.")
    width: s.Positive = Field(1.0, description="The image's width. Its height follows.")
    threshold: Annotated[float, *s.number_in(gt=0, le=1)] = Field(
        0.5, description="The least alpha that counts as opaque."
    )

    @model_validator(mode="after")
    def _has_opaque_pixels(self) -> Self:
        if (alpha := self.file.pixels()[..., 3].max()) < self.threshold:
            message = f"no pixel is opaque (the highest alpha is {alpha:.2f}); lower threshold"
            raise SchemaError(f"{message} or use another image", "file")
        return self

    @property
    def has_colors(self) -> bool:
        return True


class Text(Lettered, Shape):
    """Text in the xy plane, centred. Particles leave its surface along +z, and its edge
    outwards."""

    requires: ClassVar = Shape.requires | Lettered.requires
    example: ClassVar = Lettered.example

    type: Literal["text"]
    emit_from: Literal["surface", "edge"] = Field(
        "surface", description="The filled letters, or their outline."
    )
    write_on: Annotated[Value | None, keyed("Unit")] = Field(
        None,
        description="Particles are born only where a pen is: 0 is the start of the text and 1 its "
        "end, in reading order. Key it, and the text writes itself.",
    )


class Points(Shape):
    """A point cloud. Particles take its colours, and leave along its normals, or else in all
    directions alike."""

    excludes: ClassVar = Shape.excludes | {"file": ("positions", "colors")}
    example: ClassVar = {"positions": [[0, 0, 0], [1, 0, 0]]}

    type: Literal["points"]
    file: PointsFile | None = Field(
        None, description="A PLY, .npy or CSV file. Normals are named nx, ny and nz."
    )
    positions: Positions | None = Field(None, description="Or a row of x, y, z for each point.")
    colors: Colors | None = Field(
        None, description="With those, a row of r, g, b and perhaps a, up to 1 or 255."
    )
    size: s.Positive | None = Field(
        None, description="Centres the cloud, and scales its longest side to this."
    )
    mode: Literal["spread", "random", "loop"] = Field(
        "spread",
        description="Which point comes next: each once, scattered over the file (`spread`); any; "
        "or the next in the file (`loop`).",
    )

    @model_validator(mode="after")
    def _has_points(self) -> Self:
        if self.file is None and self.positions is None:
            raise SchemaError("has no points; give a file, or positions")
        positions, colors = self.arrays
        if colors is not None and colors.shape[1] != positions.shape[1]:
            message = f"has {colors.shape[1]:,} rows for {positions.shape[1]:,} positions"
            raise SchemaError(f"{message}; give one for each", "colors")
        return self

    @property
    def arrays(self) -> tuple[Floats, Floats | None]:
        """The positions and the colours."""
        if self.file is not None:
            return self.file.positions, self.file.colors
        assert self.positions is not None
        return self.positions.values, None if self.colors is None else self.colors.values

    @cached_property
    def fit(self) -> tuple[Floats | float, float]:
        """What is taken from each position, and what that is then multiplied by."""
        if self.size is None:
            return 0.0, 1.0
        low, high = self.arrays[0].min(axis=1), self.arrays[0].max(axis=1)
        return (low + high)[:, None] / 2, self.size / max(float((high - low).max()), 1e-9)

    @property
    def has_colors(self) -> bool:
        return self.arrays[1] is not None

    @property
    def uses_spawn_order(self) -> bool:
        return self.mode != "random"


class BeamShape(Shape):
    """A beam as it is at each birth, while it shows. Particles leave square to it."""

    example: ClassVar = {"beam": "beam"}

    type: Literal["beam"]
    beam: str = Field(description="A name under `beams`.", json_schema_extra=naming("beams"))


class Mesh(Shape, Delayed):
    """A model. Particles leave along its normals."""

    excludes: ClassVar = Shape.excludes | {"mesh": ("file",)}
    requires: ClassVar = Shape.requires | {"animation": "file"}

    type: Literal["mesh"]
    file: ModelFile | None = Field(None, description="An OBJ, glTF, GLB, FBX or .fxm file.")
    animation: Animation | None = Field(None, description="Plays that model's clips.")
    mesh: str | None = Field(
        None,
        description="A name under `meshes`: emit from it as it is posed and placed.",
        json_schema_extra=naming("meshes"),
    )
    emit_from: Literal["vertex", "surface"] = Field("vertex", description="The part to use.")
    mode: Literal["random", "loop", "ping_pong"] = Field(
        "random",
        description="Which vertex comes next: any, or the next in the file, starting again at "
        "the end (`loop`) or turning round (`ping_pong`).",
    )

    @model_validator(mode="after")
    def _can_emit(self) -> Self:
        if (model := self.file) is None and self.mesh is None:
            raise SchemaError("has no model; give a file, or the name of a mesh")
        if (
            model
            and self.emit_from == "surface"
            and not face_normals(model.vertices, model.triangles).any()
        ):
            raise SchemaError("the model has no faces with an area; use vertex", "emit_from")
        if model and self.animation:
            self.animation.check_clips(model)
        if self.emit_from == "surface" and self.mode != "random":
            raise SchemaError("only vertices have an order; use emit_from: vertex", "mode")
        return self

    @property
    def uses_spawn_order(self) -> bool:
        return self.mode != "random"
