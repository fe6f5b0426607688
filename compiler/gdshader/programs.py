"""A shader after compiling. The cache keeps it, so that a later run loads no parser."""

import json
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, astuple

from fxreel.compiler.sources import Source, cached_json

MOST_CHARACTERS = 100_000  # with its includes, and without comments
MOST_OPERATIONS = 20_000  # in a stage, with all calls expanded
MOST_ITERATIONS = 20_000  # of a loop, with those of the loops inside it
MOST_NESTING = 64
MOST_UNIFORM_NUMBERS = 1024
MOST_VARYING_NUMBERS = 64

IMAGE, SCREEN, DEPTH = range(3)  # what a sampler reads
_KIND = "shaders"


class Uniform(NamedTuple):
    name: str
    type: str  # of one element
    kind: str  # of its numbers; or sampler2D
    size: int  # numbers in one element. A sampler's are a texture's number, repeat, width, height
    length: int  # 0 unless it is an array
    hints: dict[str, str]  # with their arguments
    default: tuple[float, ...]

    @property
    def is_sampler(self) -> bool:
        return self.kind == "sampler2D"

    @property
    def number_count(self) -> int:
        return self.size * max(self.length, 1)

    @property
    def reads(self) -> int:
        if "hint_screen_texture" in self.hints:
            return SCREEN
        return DEPTH if "hint_depth_texture" in self.hints else IMAGE


class Varying(NamedTuple):
    """One number that `vertex` hands to `fragment`."""

    name: str
    kind: str
    # What it may differ between. `vertex` is those of a mesh, but not the corners of a sprite.
    rate: Literal["instance", "vertex", "corner"]


class Program(Struct, frozen=True, eq=False, dict=True):
    """`vertex` and `fragment` are statements over the variables of stages/interface.glsl."""

    shader_type: str
    modes: dict[str, str]  # each render_mode, with its file and line
    written: tuple[str, ...]  # the built-in variables that it assigns to
    uniforms: tuple[Uniform, ...]
    varyings: tuple[Varying, ...]
    vertex: str
    fragment: str
    inputs: tuple[str, ...]  # the numbers that those read
    # Of: screen, blurred_screen, depth, edges (it has steps), discard, displacement.
    uses: tuple[str, ...]
    operations: int  # for a fragment, roughly
    mask: str  # see masking.py

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(each.partition("[")[0] for each in self.inputs)

    @property
    def is_spatial(self) -> bool:
        return self.shader_type == "spatial"


def uniform_name(index: int, number: int, is_later: bool = False) -> str:
    """Of one number of the uniform at an index. `is_later` gives it in the next frame."""
    return f"fxr_{'later_' * is_later}{index}_{number}"


@lru_cache(256)
def program_of(source: Source) -> Program:
    """Raises a CompileError."""

    def make() -> object:
        from fxreel.compiler.gdshader.compiling import compiled

        return asdict(compiled(source))

    data = cached_json(_KIND, json.dumps(astuple(source)), make)
    data["uniforms"] = tuple(Uniform(*each) for each in data["uniforms"])
    data["varyings"] = tuple(Varying(*each) for each in data["varyings"])
    return Program(**data)
