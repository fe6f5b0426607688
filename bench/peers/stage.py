"""Peer: the lit stage, forward shaded by hand in moderngl.

It draws as a game would: 8-bit colour, 4x MSAA, GGX, four filtered shadow taps.
"""

from collections.abc import Iterator

import moderngl
import numpy as np
from PIL import Image

from common import Frame, run
from scenes import FOV_Y, STAGES, Doubles, Stage, orbit, sphere, triangulate

GL_SRGB8_ALPHA8 = 0x8C43

VERTEX = """#version 330
uniform mat4 view_projection;
uniform vec3 offset;
in vec3 position, normal;
out vec3 P, N;
void main() { P = position + offset; N = normal; gl_Position = view_projection * vec4(P, 1); }
"""
FRAGMENT = """#version 330
uniform mat4 to_shadow;
uniform sampler2D checker;
uniform sampler2DShadow shadow_map;
uniform vec3 eye, sun;
in vec3 P, N;
out vec4 pixel;
const vec3 PLACES[4] = vec3[](vec3(-2, 1, -2), vec3(2, 1, -2), vec3(-2, 1, 2), vec3(2, 1, 2));
const vec3 COLOURS[4] = vec3[](vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(1, 1, 0));

vec3 brdf(vec3 albedo, float a, vec3 n, vec3 v, vec3 l) {
    vec3 h = normalize(l + v);
    float NoL = max(dot(n, l), 0.0), NoV = max(dot(n, v), 1e-3), NoH = dot(n, h);
    float k = a / (1.0 + NoH * NoH * (a * a - 1.0)), g = 1.0 - max(dot(h, v), 0.0);
    float fresnel = 0.04 + 0.96 * g * g * g * g * g;
    return NoL * (albedo + fresnel * k * k * 0.5 / mix(2.0 * NoL * NoV, NoL + NoV, a));
}

void main() {
#ifdef FLOOR
    vec3 albedo = texture(checker, P.xz / 4.0).rgb;
    float a = 0.36;
#else
    vec3 albedo = vec3(0.604, 0.246, 0.133);
    float a = 0.16;
#endif
    vec3 n = normalize(N), v = normalize(eye - P);
    vec3 s = (to_shadow * vec4(P + 0.02 * n, 1)).xyz * 0.5 + 0.5;
    float lit = 0.0;
    for (int i = 0; i < 4; i++)
        lit += 0.25 * texture(shadow_map, s + vec3(i % 2 - 0.5, i / 2 - 0.5, 0) / 1024.0);
    vec3 light = 0.1 * albedo + 0.7 * lit * brdf(albedo, a, n, v, sun);
    for (int i = 0; i < 4; i++) {
        vec3 d = PLACES[i] - P;
        float d2 = dot(d, d), window = max(1.0 - d2 * d2 / 256.0, 0.0);
        light += COLOURS[i] * brdf(albedo, a, n, v, d * inversesqrt(d2)) * window * window / d2;
    }
    pixel = vec4(pow(light, vec3(1.0 / 2.2)), 1);
}
"""


def look_at(eye: Doubles, target: Doubles) -> Doubles:
    back = (eye - target) / np.linalg.norm(eye - target)
    right = np.cross([0, 1, 0], back) / np.linalg.norm(np.cross([0, 1, 0], back))
    view = np.eye(4)
    view[:3, :3] = right, np.cross(back, right), back
    view[:3, 3] = -view[:3, :3] @ eye
    return view


def write_matrix(program: moderngl.Program, name: str, matrix: Doubles) -> None:
    uniform = program[name]
    assert isinstance(uniform, moderngl.Uniform)
    uniform.write(matrix.T.astype("f4").tobytes())


def render(scene: Stage) -> Iterator[Frame]:
    """Yield the scene's frames as RGBA."""
    ctx = moderngl.create_standalone_context(backend="egl")  # type: ignore[arg-type]
    ctx.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    corners = [(-20, -20), (-20, 20), (20, 20), (-20, -20), (20, 20), (20, -20)]
    plane = ctx.buffer(np.array([(x, 0, z, 0, 1, 0) for x, z in corners], "f4"))
    ball = ctx.buffer(triangulate(sphere()))
    floor_shader = ctx.program(VERTEX, FRAGMENT.replace("\n", "\n#define FLOOR\n", 1))
    ball_shader = ctx.program(VERTEX, FRAGMENT)
    depth_shader = ctx.program(VERTEX, "#version 330\nvoid main() {}")
    floor = ctx.vertex_array(floor_shader, [(plane, "3f 3f", "position", "normal")])
    balls = ctx.vertex_array(ball_shader, [(ball, "3f 3f", "position", "normal")])
    casters = ctx.vertex_array(depth_shader, [(ball, "3f 12x", "position")])

    image = Image.open(scene.floor_texture).convert("RGBA")
    checker = ctx.texture(image.size, 4, image.tobytes(), internal_format=GL_SRGB8_ALPHA8)
    checker.build_mipmaps()
    checker.use(0)
    floor_shader["checker"] = 0
    shadow_map = ctx.depth_texture((scene.shadow_texels, scene.shadow_texels))
    shadow_map.repeat_x = shadow_map.repeat_y = False
    shadow_map.use(1)
    shadow_target = ctx.framebuffer(depth_attachment=shadow_map)
    size = scene.width, scene.height
    target = ctx.simple_framebuffer(size, samples=scene.samples)
    resolved = ctx.simple_framebuffer(size)

    # y is negated so that rows are read back top first. That reverses the winding,
    # so the sun's projection negates it too.
    ctx.front_face = "cw"
    focal = 1 / np.tan(np.radians(FOV_Y) / 2)
    projection = np.diag([focal * scene.height / scene.width, -focal, -1.002, 0])
    projection[2, 3], projection[3, 2] = -0.2, -1
    sun = np.array(scene.sun) / np.linalg.norm(scene.sun)
    to_shadow = np.diag([1 / 6, -1 / 6, -1 / 40, 1]) @ look_at(sun, np.zeros(3))
    write_matrix(depth_shader, "view_projection", to_shadow)

    def draw_balls(array: moderngl.VertexArray) -> None:
        for centre in scene.spheres:
            array.program["offset"] = centre
            array.render()

    pixels = bytearray(scene.width * scene.height * 4)
    for frame in range(scene.frames):
        eye = orbit(frame)
        for shader in (floor_shader, ball_shader):
            view = look_at(eye, np.array(scene.look_at))
            write_matrix(shader, "view_projection", projection @ view)
            write_matrix(shader, "to_shadow", to_shadow)
            shader["eye"], shader["sun"], shader["shadow_map"] = tuple(eye), tuple(sun), 1
        shadow_target.use()
        shadow_target.clear()
        draw_balls(casters)
        target.use()
        target.clear(*scene.background, 1)
        draw_balls(balls)
        floor.render()
        ctx.copy_framebuffer(resolved, target)
        resolved.read_into(pixels, components=4)
        yield pixels


if __name__ == "__main__":
    run("plain", render, STAGES)
