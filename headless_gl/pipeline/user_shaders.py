"""Joins a user's shader to a drawable's own: the text that those include, and its uniforms."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fxreel.compiler.gdshader.programs import Program, uniform_name
from fxreel.core.exact import Floats, product
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.shading import Shading
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import Includes, Uniforms
from fxreel.headless_gl.pipeline.targets import RenderTarget

BLURRED_LEVELS = 6


def _declared_uniforms(program: Program) -> Iterator[tuple[str, str]]:
    for index, uniform in enumerate(program.uniforms):
        for n in range(uniform.number_count):
            for name in (uniform_name(index, n), uniform_name(index, n, is_later=True)):
                if f"u_{name}" in program.names:
                    yield "float" if uniform.is_sampler else uniform.kind, name


def _head(program: Program, is_quad: bool) -> Iterator[str]:
    yield "#ifndef USER_HEAD\n#define USER_HEAD"
    yield f"#define {program.shader_type.upper()}"
    yield from (f"#define MODE_{mode.upper()}" for mode in program.modes)
    yield from ["#define WRITES_RIM"] * ("RIM" in program.written)
    yield '#include "compiler/gdshader/stages/interface.glsl"'
    yield from (f"uniform {kind} u_{name};" for kind, name in _declared_uniforms(program))
    yield '#include "shaders/user/sampling.glsl"'
    if is_quad:
        yield from (f"{each.kind} {each.name};" for each in program.varyings)
        yield '#include "shaders/user/quad.glsl"'
    yield "#endif"


def _on_quads(program: Program) -> tuple[list[str], list[str], list[str]]:
    """Return the varyings, what keeps them at each corner, and what reads them."""
    fields = ["#define READS_POINT"] * ("fxr_point" in program.names)
    fields += [f"#define USER_MASK {program.mask}"] if program.mask else []
    keep, read = (
        ["void keep_varyings(vec4 terms, bool is_first) {"],
        ["void read_varyings(vec4 terms) {"],
    )
    for name, kind, rate in program.varyings:
        field, is_flat = f"sprite.{name}", rate != "corner"
        fields.append(f"VARYING({kind if is_flat else 'vec4'}, {name})")
        total = f"(is_first ? vec4(0.0) : {field}) + {name} * terms"
        keep.append(f"{field} = {name if is_flat else total};")
        read.append(f"{name} = {field if is_flat else f'dot({field}, terms)'};")
    return fields, [*keep, "}", '#include "shaders/user/corners.glsl"'], [*read, "}"]


@lru_cache(256)
def includes_of(program: Program, is_quad: bool) -> Includes:
    head = [*_head(program, is_quad)]
    vertex = [*head, "void user_vertex() {", program.vertex, "}"]
    fragment = [*head, "void user_fragment() {", program.fragment, "}"]
    fragment.append('#include "shaders/user/surface.glsl"')
    if is_quad:
        varyings, keep, read = _on_quads(program)
        vertex, fragment = vertex + keep, fragment + read
    else:
        varyings = [
            f"{'FLAT' if rate == 'instance' else 'VARYING'}({kind}, {name})"
            for name, kind, rate in program.varyings
        ]
        vertex[:0] = (f'#include "shaders/common/{name}.glsl"' for name in ("shapes", "textures"))
    texts = {"user_vertex": vertex, "user_fragment": fragment, "user_varyings": varyings}
    return tuple((name, "\n".join(lines)) for name, lines in texts.items())


def user_includes(shading: Shading | None, geometry: Literal["quad", "triangles"]) -> Includes:
    return () if shading is None else includes_of(shading.program, geometry == "quad")


def _columns(matrix: ArrayLike) -> tuple[float, ...]:
    return tuple(np.transpose(matrix).ravel().tolist())


def _to_world(view: View) -> Floats:
    return np.vstack([np.hstack([view.axes.T * (1, 1, -1), view.eye]), (0, 0, 0, 1)])


def _projection(view: View) -> Uniforms:
    """Vulkan's, as Godot's: y is down, and depth runs from 1 at the near plane to 0 at the far."""
    (width, height), near, far = view.size, view.near, view.far
    a, b = 2 * view.focal / width, -2 * view.focal / height
    x, y = 2 * view.principal_point[0] / width - 1, 2 * view.principal_point[1] / height - 1
    forth: list[list[float]]
    back: list[list[float]]
    if view.perspective:
        c, d = near / (far - near), near * far / (far - near)
        forth = [[a, 0, -x, 0], [0, b, -y, 0], [0, 0, c, d], [0, 0, -1, 0]]
        back = [[1 / a, 0, 0, -x / a], [0, 1 / b, 0, -y / b], [0, 0, 0, -1], [0, 0, 1 / d, c / d]]
    else:
        c, d = 1 / (far - near), far / (far - near)
        forth = [[a, 0, 0, x], [0, b, 0, y], [0, 0, c, d], [0, 0, 0, 1]]
        back = [[1 / a, 0, 0, -x / a], [0, 1 / b, 0, -y / b], [0, 0, 1 / c, -far], [0, 0, 0, 1]]
    return {"fxr_projection": _columns(forth), "fxr_inv_projection": _columns(back)}


def vertex_uniforms(shading: Shading, view: View, camera: View) -> Uniforms:
    """All but the textures and the screen."""
    turn, read = view.axes * [[1], [1], [-1]], shading.program.names
    to_view = np.vstack([np.hstack([turn, -product(turn, view.eye)]), (0, 0, 0, 1)])
    viewport = view.size[0] / view.zoom, view.size[1] / view.zoom
    uniforms = {
        **{name: value for name, value in shading.values.items() if f"u_{name}" in read},
        **_projection(view),
        "fxr_view": _columns(to_view),
        "fxr_inv_view": _columns(_to_world(view)),
        "fxr_main_camera": _columns(_to_world(camera)),
        "fxr_viewport": viewport,
        "fxr_zoom": view.zoom,
    }
    for index, uniform in enumerate(shading.program.uniforms):
        for n in range(uniform.number_count * bool(uniform.is_sampler and uniform.reads)):
            if f"u_{(name := uniform_name(index, n))}" in read:
                uniforms[name] = (0.0, 0.0, *viewport)[n % 4]
    return uniforms


def screen_levels(
    features: Feature, size: tuple[int, int], context: PassContext
) -> list[RenderTarget]:
    """The copy of the frame that a shader reads, and then that halved again and again."""
    count = (Feature.SCREEN_TEXTURE in features) + BLURRED_LEVELS * (
        Feature.BLURRED_SCREEN in features
    )
    sizes = ((-(-size[0] >> n), -(-size[1] >> n)) for n in range(count))
    return [context.scratch(f"screen {n}", each) for n, each in enumerate(sizes)]


def screen_uniforms(features: Feature, size: tuple[int, int], context: PassContext) -> Uniforms:
    levels = enumerate(screen_levels(features, size, context))
    depth = {"screen_depth": context.read("depth")} if Feature.SCREEN_DEPTH in features else {}
    return depth | {f"screen_{n}" if n else "screen": level for n, level in levels}


def user_uniforms(
    shading: Shading | None, features: Feature, view: View, context: PassContext
) -> Uniforms:
    """All but the textures, which are the batch's."""
    if shading is None:
        return {}
    camera = context.draw_list.view
    return vertex_uniforms(shading, view, camera) | screen_uniforms(features, camera.size, context)
