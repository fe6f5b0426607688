"""Whole programs, against Python and against the OpenGL driver."""

import os

import moderngl
import numpy as np
import pytest

from fxreel.compiler.textures import Texture
from helpers import close
from kernels import kernel, shaded_by_gl, shaded_here
from random_programs import program

SEEDS = range(int(os.environ.get("FXREEL_FUZZ", 30)))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_gives_what_python_and_gl_give(seed):
    shader, color = program(seed)
    expected = [[color(x, y, seed) for x in range(8)] for y in range(8)]
    close(shaded_here(shader, 8, "i4", seed=seed), expected)
    close(shaded_by_gl(shader, 8, "i4", seed=seed), expected)


@pytest.mark.parametrize(
    "value",
    [
        "vec4(reflect(p, normalize(q)), distance(p, q))",
        "vec4(refract(normalize(p), normalize(q), 1.3), length(p.xy))",
        "vec4(faceforward(p, q, q.zxy), dot(p, q))",
        "vec4(cross(p, q), determinant(m))",
        "vec4(inverse(m) * p, (p * m).y)",
        "vec4((m * transpose(m))[1], outerProduct(p.xy, q)[2].x)",
        "(inverse(mat4(m) + mat4(0.5)) * mat4(mat2(p, 1.0)))[0]",
        "vec4(mat3x2(m) * p, p * mat2x3(matrixCompMult(m, m)))",
        "vec4(mod(p, 0.7), smoothstep(-1.0, 2.0, q.x))",
        "vec4(mix(p, q, lessThan(p, q)), any(not(equal(ivec3(p), ivec3(q)))))",
        "vec4(dFdx(p.x * p.y), dFdy(q.y * q.y), fwidth(p.xy * q.xy))",
        "vec4(p == p, m != m, float[](1.0, 2.0, 3.0).length(), vec2[2](p.xy, q.xy)[1].y)",
        "vec4(010, 0x1F, 3u, 1e1) * .5 + 2. - -p.x",
    ],
)
def test_vectors_and_matrices_agree_with_gl(value):
    shader = f"""out vec4 color;
        void main() {{
            vec3 p = vec3(gl_FragCoord.xy * 0.31 - 1.0, 0.6), q = p.yzx * vec3(1, -2, 3) + 0.2;
            mat3 m = mat3(p, q, p.zyx) + mat3(9.0);
            color = {value};
        }}"""
    np.testing.assert_allclose(shaded_here(shader, 8), shaded_by_gl(shader, 8), 1e-5, 1e-5)


@pytest.mark.parametrize(
    ("read", "limit"),
    [
        ("textureLod(u_image, uv, 0.0)", 0.01),
        ("texture(u_image, uv * 1.7)", 0.01),
        ("texelFetch(u_image, ivec2(gl_FragCoord.xy) / 2, 0) + textureSize(u_image, 0).x", 0),
    ],
)
def test_textures_are_filtered_as_gl_filters_them(read, limit):
    texels = np.random.default_rng(0).random((8, 16, 4), np.float32)

    def make_texture(gl):
        texture = gl.texture((16, 8), 4, texels, dtype="f4")
        texture.repeat_x = texture.repeat_y = False
        texture.filter = moderngl.LINEAR, moderngl.LINEAR
        return texture

    shader = f"""uniform sampler2D u_image; out vec4 color;
        void main() {{ vec2 uv = gl_FragCoord.xy * vec2(0.11, 0.09) - 0.3; color = {read}; }}"""
    found = shaded_here(shader, 16, image=Texture.of(texels, (16, 8)))
    close(found, shaded_by_gl(shader, 16, make_texture=make_texture), limit)


def test_derivatives_from_an_origin_pass_through_branches_loops_and_memory():
    text = """uniform float u_squares[]; buffer vec4 u_found[];
        void run() {
            vec2 at = derivative_origin(vec2(lane, 2 * lane), vec2(1.0, lane < 8 ? 1.0 : -1.0));
            float sum = 0.0, side = lane % 2 == 0 ? sqrt(at.x * at.x) * 3.0 + at.y : at.y * 5.0;
            for (int n = 0; n < lane % 4; n++) sum = 2.0 * sum + at.x;
            float square = u_squares[int(at.x)];
            u_found[lane] = vec4(dFdx(sum), dFdy(side), dFdx(square), dFdx(float(lane)));
        }"""
    found, lanes = np.zeros((16, 4), np.float32), np.arange(16)
    kernel(text).bind(squares=np.arange(17, dtype="f4") ** 2, found=found)()
    close(found.T, [2 ** (lanes % 4) - 1, np.where(lanes % 2, 5, 1), 2 * lanes + 1, 0 * lanes])


def test_an_index_that_is_out_of_range_is_clamped_in_arrays_and_vectors():
    text = """uniform int u_table[3]; buffer ivec3 u_found[];
        void run() {
            int own[] = {4, 5, 6}, index = lane - 6;
            ivec2 pair = ivec2(7, 8);
            pair[index] += 10;
            u_found[lane] = ivec3(u_table[index], own[index], pair.x);
        }"""
    found, index = np.zeros((16, 3), np.int32), np.arange(-6, 10).clip(0, 2)
    kernel(text).bind(table=[1, 2, 3], found=found)()
    close(found.T, [index + 1, index + 4, 7 + 10 * (index == 0)])


@pytest.mark.parametrize("count", range(2, 11))
def test_values_from_before_an_early_exit_outlast_a_large_frames_probe(count):
    names = "abcdefghij"[:count]
    text = f"""uniform int u_at, {", ".join(f"u_{name}" for name in names)};
        buffer int found[];
        shared int room[16384];
        void run() {{
            if (({" ^ ".join(f"u_{name}" for name in names)}) == 0) return;
            for (int i = 0; i < u_at; i++) {{
                {"".join(f"room[i * 16 + {n}] = u_{name} + i;" for n, name in enumerate(names))}
            }}
            for (int i = 0; i < u_at * 16; i += 16)
                for (int n = 0; n < {count}; n++) found[n] += room[i + n];
        }}"""
    values, found = {name: 1 << n for n, name in enumerate(names)}, np.zeros(count, "i4")
    kernel(text).bind(found=found, at=2, **values)()
    assert found.tolist() == [2 * each + 1 for each in values.values()]
