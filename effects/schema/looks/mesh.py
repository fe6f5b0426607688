"""Models that are drawn: by themselves, or one for each particle."""

import math
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self, cast

import numpy as np

from fxreel.core.color import encode_srgb
from fxreel.effects import limits
from fxreel.effects.assets.models.model import Model
from fxreel.effects.assets.models.primitives import primitive
from fxreel.effects.schema.animation import Animation
from fxreel.effects.schema.assets import TEXTURE_ALPHA, ModelFile, TextureAlpha, TextureName
from fxreel.effects.schema.looks.lights import Light
from fxreel.effects.schema.looks.material import Layer
from fxreel.effects.schema.placed import Timed, Turning
from fxreel.effects.schema.shading import Shaded
from fxreel.effects.schema.text import SolidText
from fxreel.effects.validation.fields import BeforeValidator, Field, OneOf, limited
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed, random_keyed_or_over_life, random_or_keyed
from fxreel.effects.values.sections import Section, kinds

if TYPE_CHECKING:
    from fxreel.compiler.gdshader.programs import Program

_AMONG_THE_TRANSPARENT = {"depth_draw_never", "depth_test_disabled", "blend_premul_alpha"}
_Primitive = Annotated[
    Literal["cube", "sphere", "plane", "disc", "ring", "cylinder", "tube", "cone", "torus"],
    BeforeValidator(lambda raw: str(raw).lower()),
]
# The keys that say how a surface looks, which a holdout never does.
_LOOKS = {"texture", "tiling", "offset", "layers", "texture_alpha", "mask", "order", "intensity"}
_LOOKS |= {"lit", "metallic", "roughness", "rim", "wireframe", "shader", "color", "alpha"}


class Tint(Section):
    color: Annotated[Value, keyed("Color")] = Field(s.WHITE, description="In sRGB.")
    alpha: Annotated[Value, keyed("Unit")] = Field(1.0, description="Multiplies its alpha.")


class Highlight(Tint):
    """A colour laid over all that shows of a mesh."""

    alpha: Annotated[Value, keyed("Unit")] = Field(0.5, description="Multiplies its alpha.")


class Outline(Tint):
    """A line round all that shows of a mesh."""

    width: Annotated[float, *s.number_in(gt=0, le=64)] = Field(3.0, description="Pixels.")


class Rim(Section):
    """A Fresnel term: `(1 - cos)^power` of the angle between the surface's normal and the eye."""

    color: Annotated[Value, keyed("Color")] = Field(s.WHITE, description="Of the light it adds.")
    intensity: Annotated[Value, keyed("NonNegative")] = Field(1.0, description="Scales that light.")
    power: Annotated[float, *s.number_in(ge=0.1, le=64)] = Field(
        3.0, description="Higher is thinner."
    )
    fade: Annotated[float, *s.number_in(ge=-1, le=1)] = Field(
        0.0, description="For transparent meshes. 1 shows only the rim, as a bubble; -1 fades it."
    )


class Surface(Shaded):
    excludes: ClassVar = {"shape": ("file",), "layers": ("texture",)}
    requires: ClassVar = {"animation": "file"}
    example: ClassVar = {"shape": "cube"}
    replaced_by_shader: ClassVar = "layers", "mask", "lit", "metallic", "roughness", "texture_alpha"
    is_quad: ClassVar = False

    file: ModelFile | None = Field(None, description="An OBJ, glTF, GLB, FBX or .fxm file.")
    shape: Annotated[
        str | SolidText | None,
        OneOf(
            lambda raw: SolidText if isinstance(raw, dict) else _Primitive,
            lambda: [_Primitive, SolidText],
        ),
    ] = Field(None, description="A built-in model, one unit wide, or text. Flat models face +y.")
    texture: TextureName | None = Field(None, description="Replaces the model's own textures.")
    tiling: Annotated[Value, keyed("Pair")] = Field((1.0, 1.0), description="Multiplies uv.")
    offset: Annotated[Value, keyed("Pair")] = Field((0.0, 0.0), description="Is added to uv.")
    layers: Annotated[tuple[Layer, ...], limited(min_length=1, max_length=4)] = Field(
        (), description="Multiplied textures, in place of `texture`."
    )
    texture_alpha: TextureAlpha = TEXTURE_ALPHA
    mask: TextureName | None = Field(
        None, description="Fades it where the mask is dark or transparent. It does not move."
    )
    blend: Literal["opaque", "alpha", "additive", "holdout", "shadow"] = Field(
        "opaque",
        description="`opaque` hides what is behind and casts shadows. A scene's mesh that has the "
        "key `alpha` blends by default, and so do a glTF's BLEND materials. A `holdout` hides what "
        "is behind it and shows the background, and `shadow` also darkens that where shadows fall.",
    )
    order: Annotated[int, *s.int_in(-1000, 1000)] = Field(
        0, description="Among transparent things, low is drawn first."
    )
    intensity: Annotated[Value, keyed("NonNegative")] = Field(1.0, description="Scales its light.")
    lit: bool | None = Field(
        None, description="Shade it by the lights. By default unless additive, or unlit in glTF."
    )
    double_sided: bool | None = Field(
        None,
        description="Draw back faces too. By default as a glTF says, unless this mesh blends or "
        "is a wireframe.",
    )
    metallic: s.Unit | None = Field(None, description="By default the model's, or 0.")
    roughness: s.Unit | None = Field(None, description="By default the model's, or 1.")
    rim: Rim | None = Field(None, description="Rim light, at grazing angles.")
    wireframe: Annotated[float, *s.number_in(ge=0, le=64)] = Field(
        0.0, description="Draw only its edges, this many pixels wide. `true` is 1."
    )
    cast_shadow: bool = Field(
        True,
        description="If it is opaque. A holdout does only if this is given: footage has its own.",
    )

    @model_validator(mode="before")
    @classmethod
    def _wireframe_as_switch(cls, data: object) -> object:
        if isinstance(data, dict) and isinstance(data.get("wireframe"), bool):
            return data | {"wireframe": float(data["wireframe"])}
        return data

    @model_validator(mode="after")
    def _has_a_model(self) -> Self:
        if self.file is None and self.shape is None:
            raise SchemaError("has nothing to draw; give a file or a shape")
        for key in sorted(_LOOKS & self.model_fields_set) if self.is_holdout else ():
            raise SchemaError(f"does nothing with blend: {self.blend}; remove it", key)
        if not len(self.model.corners):
            raise SchemaError("has no faces to draw; export the model with them", "file")
        return self

    def _blend_of(self, program: "Program") -> str | None:
        if (blend := super()._blend_of(program)) == "multiply":
            place = program.modes["blend_mul"]
            raise SchemaError(f"{place}: blend_mul is not supported on a mesh; remove it", "shader")
        written, modes = {*program.written}, program.modes.keys()
        is_clear = "ALPHA" in written and "ALPHA_SCISSOR_THRESHOLD" not in written
        is_late = {"screen", "depth"} & {*program.uses} or modes & _AMONG_THE_TRANSPARENT
        if not (is_clear or is_late or blend == "additive" or not program.is_spatial):
            return "opaque" if blend else None
        if blend is None and self.blend == "additive":
            return None
        return "additive" if blend == "additive" else "alpha"

    @property
    def model(self) -> Model:
        if isinstance(self.shape, SolidText):
            return self.shape.model
        return self.file or primitive(str(self.shape))

    @property
    def is_holdout(self) -> bool:
        return self.blend in ("holdout", "shadow")

    @property
    def wire_width(self) -> float:
        return self.wireframe or float(
            self.program is not None and "wireframe" in self.program.modes
        )

    @property
    def is_lit(self) -> bool:
        if self.shader is not None:
            return self.is_lit_by_shader
        return self.blend != "additive" if self.lit is None else self.lit


class SceneMesh(Tint, Timed, Turning, Surface):
    """A model in the scene. All its keys run over the effect's time."""

    rotation: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN, description="Degrees about x, then y, then z."
    )
    scale: Annotated[Value, keyed("Extent")] = Field(s.UNSCALED, description="Along its own axes.")
    animation: Animation | None = Field(None, description="Without it, the model is at rest.")
    light_scale: s.NonNegative = Field(
        0.0, description="Turns on a glTF's own lights, and multiplies their intensity."
    )
    outline: Outline | None = Field(None, description="A line round it, over the frame.")
    highlight: Highlight | None = Field(None, description="A colour over it, over the frame.")

    @model_validator(mode="before")
    @classmethod
    def _blended_by_alpha(cls, data: object) -> object:
        blends = isinstance(data, dict) and "alpha" in data and "shader" not in data
        return {"blend": "alpha"} | cast(dict[str, object], data) if blends else data

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.blend == "opaque" and self.alpha != 1 and self.shader is None:
            raise SchemaError(
                "does nothing on an opaque mesh; set blend: alpha or remove this", "alpha"
            )
        if self.animation is not None:
            self.animation.check_clips(self.model)
        if self.light_scale and not self.model.lights:
            raise SchemaError(f"{self.model.name} has no lights; remove this", "light_scale")
        return self

    def model_lights(self, name: str) -> dict[str, Light]:
        """Return the model's lights, attached to this mesh, which has that name."""
        found: dict[str, Light] = {}
        for number, light in enumerate(self.model.lights if self.light_scale else ()):
            inner, outer = light.cone
            settings = {
                "type": light.type,
                "attach": {"mesh": name, "bone": self.model.node_names[light.node]},
                "color": encode_srgb(np.clip(light.color, 0, 1)).clip(0, 1).tolist(),
                "intensity": min(
                    max(light.intensity * self.light_scale / math.pi, 0), limits.NUMBER
                ),
                "direction": [0, 0, -1],
                "range": max(light.range, 1e-6) if light.range else None,
                "angle": min(max(math.degrees(outer), 0.1), 180),
                "softness": min(max(1 - inner / (outer or 1), 0), 1),
            }
            kind = cast(type[Light], kinds(Light)[light.type])
            found[str(number)] = kind.model_validate(
                {k: v for k, v in settings.items() if v is not None and k in kind.model_fields}
            )
        return found


class ParticleMesh(Surface):
    """A model drawn in place of each sprite, scaled by the particle's size, in its colour."""

    excludes: ClassVar = Surface.excludes | {"facing": ("forward",)}
    requires: ClassVar = Surface.requires | {"tumble_axis": "tumble", "phase": "shader"}

    scale: Annotated[Value, random_or_keyed("Scale")] = Field(
        s.UNSCALED, description="Multiplies the size."
    )
    stretch: Annotated[Value, random_keyed_or_over_life("Vector")] = Field(
        s.UNSCALED, description="Multiplies that along its own axes as it lives. Negative mirrors."
    )
    angle_axis: s.Direction | None = Field(
        None, description="Its own axis about which the particle's `angle` and `spin` turn it."
    )
    rotation: Annotated[Value, random_or_keyed("Vector")] = Field(
        s.ORIGIN, description="At birth: degrees about x, then y, then z."
    )
    tumble: Annotated[Value, random_or_keyed("Number")] = Field(
        0.0, description="Degrees a second about a random axis. `over_life.spin` scales it."
    )
    tumble_axis: s.Direction | None = Field(
        None, description="The axis of `tumble`, if it is not random."
    )
    forward: s.Direction | None = Field(
        None, description="Its own axis that turns to point where it is going, after those."
    )
    facing: Literal["world", "camera", "velocity", "path"] = Field(
        "world",
        description="With `camera`, those turns start from the camera's axes, as a billboard's. "
        "`velocity` is a billboard whose +y points where it is going. With `path`, its +y points "
        "there in space, and its +x turns as little as it can.",
    )
    phase: Annotated[Value, random_keyed_or_over_life("Number")] = Field(
        0.0, description="Its shader's `INSTANCE_CUSTOM.z`, as a flipbook gives it."
    )

    @property
    def follows_velocity(self) -> bool:
        return self.forward is not None or self.facing in ("velocity", "path")
