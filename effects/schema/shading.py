"""`shader` and `uniforms`, which all that is drawn from triangles or pixels may have."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from fxreel.effects.schema.assets import ShaderFile, TextureName
from fxreel.effects.validation.fields import AfterValidator, BeforeValidator, Field, OneOf, limited
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError, suggestion
from fxreel.effects.validation.validating import ValidationInfo, validate
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed
from fxreel.effects.values.sections import Delayed, Section, keys_over

if TYPE_CHECKING:
    from fxreel.compiler.gdshader.programs import Program, Uniform

_BLENDS = {
    "blend_mix": "alpha",
    "blend_add": "additive",
    "blend_sub": "additive",
    "blend_mul": "multiply",
    "blend_premul_alpha": "premultiplied",
}
_ITEMS = {1: "Number", 2: "Pair", 3: "Vector", 4: "Rectangle"}
_MOST_ON_A_QUAD = 72  # numbers, beside a sprite's own: OpenGL drivers stop at 128


def _first_value(raw: Any) -> Any:
    """Of keys, the first one's."""
    keys: Any = raw.get("keys") if isinstance(raw, dict) else raw
    has_keys = isinstance(keys, list) and keys and isinstance(keys[0], list) and keys[0][1:]
    return keys[0][1] if has_keys else raw


def _curve_or_colors(raw: Any) -> Any:
    return keyed("Number" if isinstance(_first_value(raw), int | float) else "Channels").pick(raw)


class Ramp(Section):
    """A texture of one row, whose keys run from 0 at its left to 1 at its right."""

    ramp: Annotated[Value, OneOf(_curve_or_colors, keyed("Channels").options)] = Field(
        description="Of colours, or of numbers.", json_schema_extra=keys_over("way")
    )


_BARE_RAMP = Annotated[Ramp, BeforeValidator(lambda raw: {"ramp": raw})]
_SWITCH = Annotated[float, BeforeValidator(float)]


def _element_type(uniform: "Uniform", raw: Any) -> Any:
    if uniform.is_sampler:
        if not isinstance(raw, dict | list):
            return TextureName
        return Ramp if isinstance(raw, dict) and "ramp" in raw else _BARE_RAMP
    if uniform.type.startswith("mat"):
        return Annotated[
            tuple[s.Number, ...],
            limited(min_length=uniform.size, max_length=uniform.size),
            BeforeValidator(_flattened),
        ]
    if isinstance(raw, bool) and uniform.type == "bool":
        return _SWITCH
    first = _first_value(raw)
    is_color = isinstance(first, str) or (isinstance(first, list) and len(first) == 4)
    if uniform.size > 2 and (is_color or "source_color" in uniform.hints):
        return keyed("Channels").pick(raw)
    return keyed(_ITEMS[uniform.size]).pick(raw)


def _flattened(raw: Any) -> Any:
    has_columns = isinstance(raw, list) and all(isinstance(each, list) for each in raw)
    return [number for column in raw for number in column] if has_columns else raw


def _validated(uniform: "Uniform", raw: Any, info: ValidationInfo) -> Any:
    """Each element is checked under its key, so that a message has the whole path."""
    if uniform.is_sampler and uniform.reads:
        raise SchemaError("is the screen's, which fxreel gives; remove this", uniform.name)
    if uniform.length and not (isinstance(raw, list) and len(raw) <= uniform.length):
        raise SchemaError(f"must be a list of up to {uniform.length}", uniform.name)
    element: Any = Annotated[Any, OneOf(lambda each: _element_type(uniform, each), list)]
    whole = dict[str, tuple[element, ...]] if uniform.length else dict[str, element]
    return validate(whole, {uniform.name: raw}, info.context)[uniform.name]


def _typed_by_the_shader(given: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
    if "shader" not in info.data:  # it has been reported
        return {}
    if (shader := info.data["shader"]) is None:
        raise SchemaError('does nothing without "shader"; add that or remove this')
    known = {each.name: each for each in shader.program.uniforms}
    for name in (name for name in given if name not in known):
        hint = suggestion(name, known) if known else "it has none"
        raise SchemaError(f"{shader.name} has no such uniform; {hint}", name)
    return {name: _validated(known[name], raw, info) for name, raw in given.items()}


_Uniforms = Annotated[dict[str, Any], AfterValidator(_typed_by_the_shader, with_info=True)]


class Shaded(Delayed):
    # The keys that say how it looks without a shader, and so do nothing beside one.
    replaced_by_shader: ClassVar[tuple[str, ...]] = ()
    is_quad: ClassVar[bool] = True

    shader: ShaderFile | None = Field(
        None, description="A .gdshader file, in Godot 4's shading language, that draws it."
    )
    uniforms: _Uniforms = Field(
        {},
        description="Values for the shader's uniforms, by name: constants, keys or expressions. A "
        "sampler takes a texture, or the keys of a ramp.",
        json_schema_extra=keys_over("time"),
    )

    @model_validator(mode="after")
    def _blends_as_its_shader_says(self) -> Self:
        if (program := self.program) is None:
            return self
        count = sum(4 if each.rate == "corner" else 1 for each in program.varyings)
        if self.is_quad and count > _MOST_ON_A_QUAD:
            raise SchemaError(
                f"its varyings need {count} numbers on a quad, where each that differs between "
                f"corners takes four, and the limit is {_MOST_ON_A_QUAD}; use fewer",
                "shader",
            )
        if "blend" in type(self).model_fields and (blend := self._blend_of(program)) is not None:
            if "blend" in self.model_fields_set and vars(self)["blend"] != blend:
                raise SchemaError(f"is {blend} by its shader; remove this", "blend")
            vars(self)["blend"] = blend
        return self

    def _blend_of(self, program: "Program") -> str | None:
        """Without a blend mode in the shader, the key decides."""
        return next((_BLENDS[mode] for mode in program.modes if mode in _BLENDS), None)

    @property
    def program(self) -> "Program | None":
        return None if self.shader is None else self.shader.program

    @property
    def is_lit_by_shader(self) -> bool:
        program = self.program
        return program is not None and program.is_spatial and "unshaded" not in program.modes
