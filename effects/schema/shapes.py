"""Emitter shapes: where particles spawn, and their initial direction."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from fxreel.effects.models.model import face_normals
from fxreel.effects.schema import scalars as s
from fxreel.effects.schema.animation import Animation
from fxreel.effects.schema.assets import ImageFile, ModelFile
from fxreel.effects.schema.base import SchemaError, Section, naming


class Shape(Section):
    """Gives each particle a position and a direction. Sampling is uniform by volume, area or
    length."""

    position: s.Vector = Field(s.ORIGIN, description="Offset from the emitter.")
    rotation: s.Vector = Field(s.ORIGIN, description="Degrees about x, then y, then z.")
    scale: s.Scale = Field(s.UNSCALED, description="Scales the shape along its own axes.")
    random_direction: s.Unit = Field(
        0.0, description="Mixes in a uniformly random direction: 0 none, 1 only that."
    )
    random_position: s.NonNegative = Field(
        0.0, description="Moves each particle to a random point within this distance."
    )


class Point(Shape):
    """One point. Particles leave in all directions alike."""

    type: Literal["point"]


class Box(Shape):
    """A box. Particles leave its volume along +y, and its faces and edges outwards."""

    type: Literal["box"]
    size: s.Extent = Field(s.UNSCALED, description="Full width, height and depth.")
    emit_from: Literal["volume", "face", "edge"] = Field("volume", description="The part to use.")


class Round(Shape):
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

    @model_validator(mode="after")
    def _speed_has_a_use(self) -> Self:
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
    angle: Annotated[float, *s.number_in(ge=0, le=180)] = Field(
        25.0, description="Degrees from +y to the cone's side."
    )
    radius: s.NonNegative = Field(0.0, description="Radius of the disc.")
    emit_from: Literal["surface", "edge"] = Field(
        "surface", description="The whole disc, or its rim, which makes a hollow cone."
    )


class Circle(Round):
    """A disc in the xz plane. Particles leave outwards, in that plane."""

    type: Literal["circle"]
    radius: s.NonNegative = Field(1.0, description="Radius of the disc.")
    emit_from: Literal["surface", "edge"] = Field(
        "surface", description="The whole disc, or its rim."
    )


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
    file: ImageFile = Field(description="The image, relative to the effect file.")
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


class Mesh(Shape):
    """A model. Particles leave along its normals."""

    excludes: ClassVar = {"mesh": ("file",)}
    requires: ClassVar = {"animation": "file"}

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
