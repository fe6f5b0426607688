"""Compiles shader variants, and sets their uniforms."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, lru_cache
from typing import Any

import moderngl
from msgspec import Struct

from fxreel.compiler.sources import read_source
from fxreel.headless_gl.draw_list.features import Feature, union
from fxreel.headless_gl.pipeline.shading import Includes, Variant, includes

_STAGES = {"vert": "vertex_shader", "geom": "geometry_shader", "frag": "fragment_shader"}
_UNIFORMS = re.compile(r"^uniform \w+ ([^;]+);", re.MULTILINE)
_INCLUDES = includes("shaders/gl")
_PRECISE = """#ifdef HAS_PRECISE
#extension GL_ARB_gpu_shader5 : enable
#else
#define precise
#endif
"""


class Shader(Struct, frozen=True, dict=True):
    """The files of a program's stages, within shaders/."""

    stages: tuple[str, ...]
    user: Includes = ()

    def with_user(self, user: Includes) -> "Shader":
        return _with_user(self.stages, user) if user else self

    @cached_property
    def sources(self) -> dict[str, str]:
        platform = read_source("shaders/gl/platform.glsl").text
        return {
            _STAGES[name[-4:]]: platform
            + read_source(f"shaders/{name}", _INCLUDES | dict(self.user)).text
            for name in self.stages
        }

    def variant_sources(self, switches: Iterable[str]) -> dict[str, str]:
        # Software drivers run both sides of every branch, so what is not needed is compiled out.
        header = "#version 330 core\n" + "".join(f"#define {name}\n" for name in switches)
        header += _PRECISE * bool(self.user)
        return {stage: header + text for stage, text in self.sources.items()}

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


_with_user = lru_cache(256)(Shader)


@cache
def screen_shader(fragment: str) -> Shader:
    return Shader(("gl/screen.vert", fragment))


class Program:
    def __init__(self, gl: moderngl.Context, shader: Shader, switches: list[str]) -> None:
        sources: Any = shader.variant_sources(switches)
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
    has_precise = shader.user and "GL_ARB_gpu_shader5" in gl.extensions
    switches = [str(switch.name) for switch in (*features, *variant)]
    return Program(gl, shader, [*switches, "HAS_PRECISE"] if has_precise else switches)


def program(gl: moderngl.Context, shader: Shader, features: Feature, variant: Variant) -> Program:
    return _program(gl, shader, features & shader.features, variant)
