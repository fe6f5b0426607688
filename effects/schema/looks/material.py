"""How particles and their trails are drawn."""

from typing import Annotated, ClassVar, Literal, Self

from fxreel.effects.assets.textures import Texture
from fxreel.effects.schema.assets import TEXTURE_ALPHA, TextureAlpha, TextureName
from fxreel.effects.schema.placed import Anchor, or_anchor
from fxreel.effects.schema.shading import Shaded
from fxreel.effects.validation.fields import Field, OneOf, limited
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import (
    OverLife,
    Random,
    Track,
    Value,
    keyed,
    random_keyed_or_over_life,
    random_or_keyed,
    written_as,
)
from fxreel.effects.values.sections import Section, keys_over

Blend = Literal["alpha", "additive", "premultiplied", "multiply"]
Cells = Annotated[int, *s.int_in(1, 64)]


class TextureChoice(Section):
    """Several textures, of which each particle gets one."""

    choose: Annotated[tuple[TextureName, ...], limited(min_length=1)] = Field(
        description="The textures."
    )


class PixelSize(Section):
    """Bounds on a sprite's width in the frame."""

    min: s.NonNegative = Field(0.0, description="Pixels.")
    max: s.NonNegative | None = Field(None, description="Pixels.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.max is not None and self.min > self.max:
            raise SchemaError("min is above max; swap them")
        return self


class Flipbook(Section):
    """Plays the texture as a grid of frames, row by row from the top left."""

    excludes: ClassVar = {"cycles": ("fps",), "frame": ("fps", "cycles")}
    requires: ClassVar = {"motion_scale": "motion", "emission_scale": "six_way"}
    example: ClassVar = {"grid": [4, 4]}

    grid: Annotated[tuple[Cells, Cells], s.list_of("columns", "rows")] = Field(
        description="Columns and rows."
    )
    frames: Annotated[int, *s.int_in(1, 4096)] | None = Field(
        None, description="How many of the cells are used. By default all."
    )
    fps: s.NonNegative | None = Field(
        None, description="Frames a second, looping. Without it, the frames span the life."
    )
    cycles: s.Positive = Field(1.0, description="How often the frames play in a life.")
    frame: Annotated[Value | None, random_keyed_or_over_life("Number")] = Field(
        None, description="Or the frame to show, from 0."
    )
    start_frame: Annotated[Value, random_or_keyed("Number")] = Field(
        0.0, description="Added to the frame."
    )
    loop: bool = Field(True, description="After the last frame comes the first. If not, it stays.")
    random_start: bool = Field(False, description="Each particle starts at a random frame.")
    interpolate: bool = Field(False, description="Blend each frame with the next.")
    motion: TextureName | None = Field(
        None, description="A sheet of motion vectors, along which each frame blends into the next."
    )
    motion_scale: s.Pair = Field(
        (0.1, 0.1),
        description="The longest vector, in a cell's width and height, as its render printed it. "
        "For DirectX's green, make the second negative.",
    )
    six_way: TextureName | None = Field(
        None,
        description="The second sheet of six-way light; `texture` is the first. The scene's lights "
        "shade the sprite, and `ramp` colours its emission.",
    )
    emission_scale: s.NonNegative = Field(1.0, description="Multiplies that emission.")

    @property
    def blends(self) -> bool:
        return self.interpolate or self.motion is not None

    @model_validator(mode="after")
    def _fits(self) -> Self:
        for key in ("motion", "six_way"):
            if (sheet := getattr(self, key)) is not None and sheet.computed:
                raise SchemaError("is a shape, and no sheet; give an image file", key)
        cells = self.grid[0] * self.grid[1]
        if (self.frames or cells) > cells:
            raise SchemaError(f"the grid has only {cells} cells; enlarge it or use fewer", "frames")
        return self


class Layer(Section):
    """A repeating texture. The sprite reads it at `uv * tiling + offset + scroll * age`, where
    uv runs from [0, 0] at its bottom left to [1, 1] at its top right."""

    example: ClassVar = {"texture": "noise"}

    texture: TextureName = Field(description="An image file or a built-in name.")
    tiling: Annotated[Value, random_keyed_or_over_life("Pair")] = Field(
        (1.0, 1.0), description="Repeats across."
    )
    offset: Annotated[Value, random_keyed_or_over_life("Pair")] = Field(
        (0.0, 0.0), description="In texture widths."
    )
    scroll: Annotated[Value, random_or_keyed("Pair")] = Field(
        (0.0, 0.0), description="Offset gained per second. A positive v moves the pattern down."
    )
    random_offset: bool = Field(False, description="Each particle gets an offset of its own.")
    gain: Annotated[float, *s.number_in(ge=0, le=100)] = Field(
        1.0, description="Multiplies colour and alpha."
    )


class Styled(Shaded):
    """What sprites, trails and beams do with their textures."""

    texture_alpha: TextureAlpha = TEXTURE_ALPHA
    filter: Literal["linear", "nearest"] = Field(
        "linear", description="`nearest` shows an image's texels as squares, with no mipmaps."
    )
    erosion_softness: Annotated[float, *s.number_in(ge=0.001, le=1)] = Field(
        0.25, description="The range of alpha over which the eroded edge fades."
    )
    ramp: Annotated[Value | None, keyed("Color")] = Field(
        None,
        description="A gradient map: colours the texture by its brightness times its alpha, from 0 "
        "to 1. `ease: step` gives hard bands. If it begins transparent, its alpha replaces the "
        "texture's.",
        examples=[[[0, "transparent"], [0.3, "red"], [1, "yellow"]]],
        json_schema_extra=keys_over("brightness"),
    )


class Material(Styled):
    """How an emitter's particles are drawn."""

    excludes: ClassVar = {"layers": ("texture", "flipbook")}
    requires: ClassVar = {"mask": "layers", "erosion_softness": "erosion"}
    replaced_by_shader: ClassVar = "layers", "mask", "erosion", "ramp", "lit", "texture_alpha"

    texture: Annotated[
        Texture | TextureChoice,
        OneOf(
            lambda raw: TextureChoice if isinstance(raw, dict) else TextureName,
            lambda: [TextureName, TextureChoice],
        ),
    ] = Field(
        "soft_disc",
        validate_default=True,
        description="An image file, relative to the effect file, or a built-in name; or "
        "`{choose: [...]}` among several.",
    )
    visible: bool = Field(
        True, description="If not, only its trail, links, light and children show."
    )
    blend: Blend = Field(
        "alpha",
        description="`alpha` covers what is behind; `additive` adds light; `multiply` tints what "
        "is behind; `premultiplied` adds its colour as given and covers by its alpha.",
    )
    intensity: Annotated[Value, random_keyed_or_over_life("NonNegative")] = Field(
        1.0, description="Scales the light, also above 1."
    )
    order: Annotated[int, *s.int_in(-1000, 1000)] = Field(0, description="Low is drawn first.")
    sort: bool = Field(
        False, description="Sort additive particles among the others, not on top of them."
    )
    depth_write: bool = Field(False, description="Hide later sprites and trails behind it.")
    lit: bool = Field(False, description="Shade each sprite by the lights, as a soft sphere.")
    self_shadow: s.NonNegative = Field(
        0.0,
        description="Darkens each sprite by those of its emitter that lie between it and the main "
        "light. At 1, they block light as they block the view.",
    )
    cast_shadow: bool = Field(
        False,
        description="Each sprite shades what the light with `shadow` falls on, as a soft puff of "
        "its size and alpha.",
    )
    soft: s.NonNegative = Field(
        0.0, description="Soft particles: fade over this distance in front of meshes and water."
    )
    distortion: Annotated[float, *s.number_in(ge=-10, le=10)] = Field(
        0.0,
        description="Makes the sprite an invisible lens, for heat haze and shock waves. What was "
        "drawn before it is magnified, or shrunk if this is negative: each pixel "
        "takes its colour from this fraction, times alpha, of the way to the sprite's "
        "centre.",
    )
    attenuation: (
        Annotated[tuple[s.NonNegative, s.NonNegative, s.NonNegative], s.list_of("A", "B", "C")]
        | None
    ) = Field(
        None,
        description="Direct3D 9's point size: `H * size / sqrt(A + B*d + C*d*d)` pixels in a "
        "frame H high, at distance d from the eye.",
    )
    pixel_size: PixelSize | None = Field(None, description="Clamps the width in pixels.")
    facing: Literal["camera", "velocity", "upright", "fixed"] = Field(
        "camera",
        description="`camera` is a billboard; `velocity` one whose top points where it is going; "
        "`upright` turns about y only; `fixed` faces along `normal`.",
    )
    streak: s.NonNegative = Field(
        0.0, description="With `facing: velocity`, seconds of travel added behind the sprite."
    )
    pivot: s.Pair = Field(
        (0.0, 0.0),
        description="The point that lies on the particle, from the sprite's centre in its width "
        "and height: [0, -0.5] is the middle of its bottom edge.",
    )
    normal: Annotated[Value, random_or_keyed("Vector")] = Field(
        (0.0, 0.0, 1.0), description="With `facing: fixed`, where the sprite faces in the world."
    )
    flipbook: Flipbook | None = Field(None, description="Animates the texture.")
    layers: Annotated[tuple[Layer, ...], limited(min_length=1, max_length=4)] = Field(
        (),
        description="Textures whose colour and alpha are multiplied, in place of `texture`.",
    )
    mask: TextureName | None = Field(
        None, description="Fades the layers where it is dark or transparent. It does not scroll."
    )
    erosion: Annotated[Value | None, random_keyed_or_over_life("Unit")] = Field(
        None,
        description="Alpha erosion, which dissolves faint texels first: 0 is whole and 1 is gone.",
    )

    @property
    def six_way(self) -> Texture | None:
        return None if self.flipbook is None or self.shader else self.flipbook.six_way

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.attenuation is not None and not any(self.attenuation):
            raise SchemaError(
                "would divide by zero; [0, 0, 1] shrinks with distance", "attenuation"
            )
        if self.streak and self.facing != "velocity":
            raise SchemaError(
                "does nothing without facing: velocity; add that or remove this", "streak"
            )
        if self.distortion and "intensity" in self.model_fields_set:
            raise SchemaError("a sprite that distorts gives no light; remove this", "intensity")
        if "normal" in self.model_fields_set and self.facing != "fixed":
            raise SchemaError(
                "does nothing without facing: fixed; add that or remove this", "normal"
            )
        if (
            self.flipbook
            and self.shader is None
            and any(texture.computed for texture in self.textures)
        ):
            raise SchemaError(
                "needs a sheet of frames; use an image file or flame_sheet", "flipbook"
            )
        return self

    @property
    def textures(self) -> tuple[Texture, ...]:
        """The textures among which a particle chooses."""
        return self.texture.choose if isinstance(self.texture, TextureChoice) else (self.texture,)


class Ribbon(Styled):
    """What trails and beams share."""

    excludes: ClassVar = {"tile_length": ("tiling",)}
    requires: ClassVar = {"erosion_softness": "erosion"}
    replaced_by_shader: ClassVar = "layers", "erosion", "ramp", "texture_alpha"
    is_quad: ClassVar = False

    texture: TextureName | None = Field(
        None, description="Laid along it, top at its head. By default a band with soft edges."
    )
    tiling: s.Positive = Field(1.0, description="How often the texture repeats along it.")
    tile_length: s.Positive | None = Field(
        None, description="Or the length of one repeat, in world units."
    )
    scroll: s.Number = Field(0.0, description="Repeats a second that it moves away from the head.")
    layers: Annotated[tuple[Layer, ...], limited(min_length=1, max_length=4)] = Field(
        (),
        description="Textures that multiply it, laid as it is.",
        json_schema_extra=keys_over("time"),
    )
    axis: s.Direction | None = Field(
        None,
        description="Its width lies along this direction in the world, "
        "and does not face the camera.",
        examples=[[0, 1, 0]],
    )

    @model_validator(mode="after")
    def _has_a_pattern(self) -> Self:
        for key in ("tiling", "tile_length", "scroll"):
            if key in self.model_fields_set and not (self.texture or self.layers or self.shader):
                raise SchemaError('does nothing without "texture"; add that or remove this', key)
        return self


class Links(Section):
    """Lines between near particles, in their colours, which fade with their length."""

    distance: Annotated[Value, keyed("NonNegative")] = Field(
        1.0, description="The length at which a line has faded out."
    )
    max: Annotated[int, *s.int_in(1, 32)] = Field(
        4, description="Two are linked if each is among so many of the other's nearest."
    )
    width: Annotated[Value, random_keyed_or_over_life("NonNegative")] = Field(
        0.01, description="In world units."
    )
    color: Annotated[Value, random_keyed_or_over_life("Color")] = Field(
        s.WHITE, description="Multiplies the particles' colours."
    )
    alpha: Annotated[Value, random_keyed_or_over_life("Unit")] = Field(
        1.0, description="Multiplies their alpha."
    )
    blend: Blend | None = Field(None, description="By default the material's.")
    intensity: s.NonNegative = Field(1.0, description="Multiplies the material's intensity.")


SpanEnd = Annotated[tuple[float, ...] | Anchor, or_anchor(written_as("Vector"))]


class Trail(Ribbon):
    """A ribbon along each particle's recent path. Its keys run from 0 at the particle to 1 at the
    tail. After the particle dies, the tail catches up."""

    excludes: ClassVar = Ribbon.excludes | {"span": ("axis",)}

    length: s.Positive = Field(0.5, description="Seconds of the path.")
    segments: Annotated[int, *s.int_in(1, 256)] = Field(
        16, description="About how many straight pieces make it, at most one a step."
    )
    width: Annotated[Value, keyed("NonNegative")] = Field(
        1.0, description="Multiplies the particle's size."
    )
    color: Annotated[Value, keyed("Color")] = Field(
        s.WHITE, description="Multiplies the particle's colour."
    )
    alpha: Annotated[Value, keyed("Unit")] = Field(
        [[0, 1], [1, 0]], validate_default=True, description="Multiplies the particle's alpha."
    )
    subdivisions: Annotated[int, *s.int_in(1, 16)] | None = Field(
        None,
        description="Bend each piece into this many, along a spline. By default 1; with `span`, 4.",
    )
    span: tuple[SpanEnd, SpanEnd] | None = Field(
        None,
        description="Makes the trail a sword's arc: the surface that the line between these two "
        "points sweeps while the particle lives. They lie in the emitter's space, or "
        "on something that moves. `width` narrows it towards the second.",
        examples=[[[0, 0, 0], [0, 1, 0]]],
    )
    erosion: Annotated[Value | None, written_as("Unit", Random, Track, OverLife)] = Field(
        None, description="As a sprite's. Keys run along the trail."
    )
    blend: Blend | None = Field(None, description="By default the material's.")
    intensity: s.NonNegative = Field(1.0, description="Multiplies the material's intensity.")

    @property
    def pieces_in_segment(self) -> int:
        return self.subdivisions or (4 if self.span else 1)
