"""Compiles shader variants, and sets their uniforms."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Flag, auto
from functools import cache, cached_property
from typing import Any

import moderngl

from fxreel import shaders
from fxreel.headless_gl.draw_list.attributes import SPRITE_ATTRIBUTES
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.features import Feature, union
from fxreel.headless_gl.draw_list.lighting.shadow_bounds import BOUNDS_CELL
from fxreel.headless_gl.draw_list.textures.shapes import SHAPES

_STAGES = {"vert": "vertex_shader", "geom": "geometry_shader", "frag": "fragment_shader"}
_UNIFORMS = re.compile(r"^uniform \w+ ([^;]+);", re.MULTILINE)


class Variant(Flag):
    """The shaders' switches that only this back end knows of. Features are switches too."""

    QUADS = auto()  # sprites are expanded by the geometry shader
    SUBPIXEL = auto()  # some sprites are too small to show their shape
    SILHOUETTE = auto()
    DEFORMS = auto()  # a mesh has another pose in the next frame
    FOUR_TAPS = auto()
    GRADIENT_DOWN = auto()
    GRADIENT_OUTWARDS = auto()
    CLAMP_TO_EDGE = auto()


NO_VARIANT = Variant(0)


def _sprite_inputs() -> str:
    """Declare each attribute of the table, and a name for each of its components."""
    lines = []
    for name, components in SPRITE_ATTRIBUTES.items():
        lines.append(f"in vec{len(components)} a_{name};")
        lines += (f"#define a_{each} a_{name}[{index}]" for index, each in enumerate(components))
    return "\n".join(lines)


_GENERATED = {
    "sprite_inputs": _sprite_inputs(),
    "blend_modes": "\n".join(
        f"const float BLEND_{k.upper()} = {v};" for k, v in BLEND_MODES.items()
    ),
    "bounds_cell": f"const float BOUNDS_CELL = {BOUNDS_CELL}.0;",
    "shape_numbers": "\n".join(f"const float SHAPE_{k.upper()} = {v};" for k, v in SHAPES.items()),
}


@dataclass(frozen=True)
class Shader:
    """The files of a program's stages."""

    stages: tuple[str, ...]

    @cached_property
    def sources(self) -> dict[str, str]:
        return {_STAGES[name[-4:]]: shaders.expanded(name, _GENERATED) for name in self.stages}

    @cached_property
    def uniforms(self) -> set[str]:
        """Those that any variant declares, without their `u_`."""
        declarations = _UNIFORMS.findall("\n".join(self.sources.values()))
        return set(re.findall(r"\bu_(\w+)", " ".join(declarations)))

    @cached_property
    def features(self) -> Feature:
        """Those that it tests for. Others would only compile the same program again."""
        tests = re.findall(r"^#(?:if|elif).*", "\n".join(self.sources.values()), re.MULTILINE)
        names = set(re.findall(r"[A-Z_0-9]+", " ".join(tests)))
        return union(feature for feature in Feature if feature.name in names)


def screen_shader(fragment: str) -> Shader:
    return Shader(("screen.vert", fragment))


class Program:
    def __init__(self, gl: moderngl.Context, shader: Shader, switches: list[str]) -> None:
        # Software drivers run both sides of every branch, so what is not needed is compiled out.
        header = "#version 330 core\n" + "".join(f"#define {name}\n" for name in switches)
        sources: Any = {stage: header + text for stage, text in shader.sources.items()}
        self.compiled, self._shader = gl.program(**sources), shader
        members = {name: self.compiled[name] for name in self.compiled}
        self._active = {n[2:]: m for n, m in members.items() if isinstance(m, moderngl.Uniform)}
        self.attributes = {n[2:] for n, m in members.items() if isinstance(m, moderngl.Attribute)}

    def set_uniforms(self, values: Mapping[str, Any]) -> None:
        """Set all that this variant reads, so that no value is left from an earlier draw.

        Each texture is bound to a unit of its own.
        """
        if unknown := values.keys() - self._shader.uniforms:
            raise LookupError(f"no variant of {self._shader.stages} declares {sorted(unknown)}")
        unit = 0
        for name, uniform in self._active.items():
            if isinstance(value := values[name], moderngl.Texture):
                value.use(unit)
                value, unit = unit, unit + 1
            uniform.value = value


@cache
def _program(gl: moderngl.Context, shader: Shader, features: Feature, variant: Variant) -> Program:
    return Program(gl, shader, [str(switch.name) for switch in (*features, *variant)])


def program(gl: moderngl.Context, shader: Shader, features: Feature, variant: Variant) -> Program:
    return _program(gl, shader, features & shader.features, variant)
