"""Names a kernel of this back end with its switches."""

from functools import cache
from typing import Any

from fxreel.compiler.kernels import Kernel
from fxreel.compiler.textures import R32F
from fxreel.effects import limits
from fxreel.headless_gl.draw_list.attributes import DEFAULTS
from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.ribbons.batches import RIBBON_ATTRIBUTES
from fxreel.headless_gl.pipeline.shading import Includes, includes

_FOLDER = "headless_gl/cpu/kernels"


def _sprite_columns() -> str:
    loads = "".join(f"a_{name} = column(u_column_{name}, first);\n" for name in DEFAULTS)
    columns = ", ".join(f"u_column_{name}[]" for name in DEFAULTS)
    return f"uniform float {columns};\nvoid load_columns(int first) {{\n{loads}}}"


def _ribbon_vertex() -> str:
    types = {
        name: f"vec{count}" if count > 1 else "float" for name, count in RIBBON_ATTRIBUTES.items()
    }
    fields = "".join(f"{type} {name};" for name, type in types.items())
    copies = "".join(f"a_{name} = vertex.{name};" for name in types)
    return f"struct Vertex {{{fields}}};\nvoid unpack(Vertex vertex) {{{copies}}}"


_SUPPLIED = includes(f"{_FOLDER}/platform") | {
    "sprite_columns": _sprite_columns(),
    "ribbon_vertex": _ribbon_vertex(),
}


@cache
def kernel(
    file: str,
    entry: str,
    features: Feature = NO_FEATURES,
    *switches: str,
    shader: str = "",
    is_relaxed: bool = True,
    user: Includes = (),
    **constants: Any,
) -> Kernel:
    """`shader` is the file of shaders/ that `#include <shader>` stands for."""
    return Kernel(
        f"{_FOLDER}/{file}",
        entry,
        frozenset(
            [*(str(each.name) for each in features), *switches, f"MOST_LIGHTS {limits.LIGHTS}"]
        ),
        tuple(sorted((constants | {"shadow_map.format": R32F}).items())),
        is_relaxed,
        (*(_SUPPLIED | dict(user)).items(), ("shader", f'#include "shaders/{shader}"')),
    )
