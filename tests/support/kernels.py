"""Runs pieces of GLSL, through our compiler and through the OpenGL driver."""

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.headless_gl.gl import context
from fxreel.headless_gl.gl.resources import Resources

DTYPES = {"float": "f4", "int": "i4", "uint": "u4", "double": "f8"}


def kernel(text, entry="run", **more):
    return Kernel("test.comp", entry, text=text, **more)


def evaluated(expressions, kind, result=None, prelude="", **columns):
    """Return each expression's value for each row, first with a row in each lane, then row by row.

    So the first is computed in vectors, and the second in scalars.
    """
    count, result = len(next(iter(columns.values()))), result or kind
    reads = "".join(f"{kind} {name} = u_{name}[i];" for name in columns)
    writes = "".join(
        f"found[first + {n * count} + i] = {result}({each});\n"
        for n, each in enumerate(expressions)
    )
    text = f"""{prelude}
        uniform {kind} {", ".join(f"u_{name}[]" for name in columns)};
        buffer {result} found[];
        void row(int first, int i) {{ {reads} {writes} }}
        void run() {{
            for (int i = 0; i < {count}; i += LANES) if (i + lane < {count}) row(0, i + lane);
            for (int i = 0; i < {count}; i++) row({count * len(expressions)}, i);
        }}"""
    found = np.zeros((2, len(expressions), count), DTYPES[result])
    arrays = {name: np.ascontiguousarray(values, DTYPES[kind]) for name, values in columns.items()}
    kernel(text).bind(found=found, **arrays)()
    return found


def shaded_here(text, side, dtype="f4", constants=(), **uniforms):
    """Run a fragment shader whose output is `color` on a square, in blocks of 4x4 pixels."""
    type = "vec4" if dtype == "f4" else "ivec4"
    driver = f"""in vec4 gl_FragCoord;
        {text}
        buffer {type} drawn[];
        void run() {{
            for (int y = 0; y < {side}; y += 4) for (int x = 0; x < {side}; x += 4) {{
                ivec2 pixel = ivec2(x + lane / 4, y + lane % 4);
                gl_FragCoord.xy = vec2(pixel) + 0.5;
                main();
                if (!discarded) drawn[pixel.y * {side} + pixel.x] = color;
            }}
        }}"""
    image = np.zeros((side, side, 4), dtype)
    kernel(driver, constants=constants).bind(drawn=image, **uniforms)()
    return image


def shaded_by_gl(text, side, dtype="f4", make_texture=None, **uniforms):
    corner = "vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0"
    vertex = f"#version 330\nvoid main() {{ gl_Position = vec4({corner}, 0.0, 1.0); }}"
    with context.current() as gl, Resources(gl) as made:
        program = made.own(gl.program(vertex, f"#version 330\n{text}"))
        for name, value in uniforms.items():
            if f"u_{name}" in program:
                program[f"u_{name}"].value = value
        target = made.own(gl.texture((side, side), 4, bytes(16 * side * side), dtype=dtype))
        if make_texture:
            made.own(make_texture(gl)).use(0)
        made.own(gl.framebuffer(target)).use()
        gl.enable_only(0)
        made.own(gl.vertex_array(program, [])).render(vertices=3)
        return np.frombuffer(target.read(), dtype).reshape(side, side, 4)
