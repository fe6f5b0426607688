"""Users' shaders, against pixels worked out by hand. One unit is one pixel."""

import numpy as np
import pytest

import fxreel
import godot_shaders
from fxreel.compiler import workers
from fxreel.headless_gl.gl import programs
from helpers import (
    close,
    decoded,
    emitter,
    encoded,
    extent,
    picture,
    read_image,
    save_image,
    stage,
    write,
)

WALL = {"shape": "plane", "rotation": [90, 0, 0], "scale": 40}
SUN = {"sun": {"type": "directional", "direction": [0, 0, -1]}}
BAND = {"from": [0, 20, 0], "to": [0, -20, 0], "width": 40, "axis": [1, 0, 0]}
# All cover the square of 40 pixels in the middle of the frame.
DRAWABLES = {
    "sprite": lambda keys, color: {"emitters": {"a": emitter(size=40, color=color, material=keys)}},
    "mesh": lambda keys, color: {"meshes": {"a": WALL | keys | {"color": color}}},
    "beam": lambda keys, color: {"beams": {"a": BAND | keys | {"color": color}}},
    "2d": lambda keys, color: {"sprites": {"a": keys | {"height": 40 / 64, "color": color}}},
}


def spatial(code, modes="unshaded", **uniforms):
    text = f"shader_type spatial;\n{f'render_mode {modes};' if modes else ''}\n{code}"
    return {"shader": write(f"{abs(hash(text))}.gdshader", text), "uniforms": uniforms}


def canvas(code, **uniforms):
    text = f"shader_type canvas_item;\n{code}"
    return {"shader": write(f"{abs(hash(text))}.gdshader", text), "uniforms": uniforms}


def on(drawable, keys, color="white", **effect):
    return picture(**DRAWABLES[drawable](keys, color) | {"blending": "linear"} | effect)


PROBE = """
uniform int shown;
uniform vec3 tint : source_color = vec3(0.5);
uniform sampler2D image : source_color, filter_nearest, hint_default_black;
uniform vec2 shift;
varying vec3 world;
void vertex() {
    VERTEX += (inverse(MODEL_MATRIX) * vec4(shift, 0.0, 0.0)).xyz;
    world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}
void fragment() {
    vec3 values[] = {
        vec3(UV, TIME), COLOR.rgb, tint, texture(image, UV).rgb, vec3(SCREEN_UV, 0.0),
        vec3(world.xy / 64.0 + 0.5, 0.0), NORMAL * 0.5 + 0.5,
        vec3(dFdx(UV.x), dFdy(UV.y), 0.0) * 20.0
    };
    ALBEDO = values[shown];
}
"""


@pytest.mark.parametrize("drawable", DRAWABLES)
def test_what_a_spatial_shader_is_given_and_gives(drawable):
    def shown(number, color="white", time=0.0, **uniforms):
        return on(drawable, spatial(PROBE, shown=number, **uniforms), color, time=time)

    close(shown(0, time=0.25)[22, 42], encoded([30.5 / 40, 10.5 / 40, 0.25]), 1)
    close(shown(1, "#804020")[32, 32], [128, 64, 32], 1)
    close(shown(2)[32, 32], 127.5, 1)
    close(shown(2, time=0.5, tint=[[0, "red"], [1, "blue"]])[32, 32], [127.5, 0, 127.5], 1)
    image = save_image("a.png", [[[200, 0, 0], [0, 100, 0]], [[0, 0, 50], [9, 9, 9]]])
    close(shown(3, image=image)[[15, 15, 33], [15, 33, 15]], np.diag([200, 100, 50]), 1)
    assert not shown(3).any()
    close(shown(3, image=[[0, "black"], [1, "white"]])[32, 42], 255 * 30.5 / 40, 1.5)
    close(shown(4)[22, 42], encoded([42.5 / 64, 22.5 / 64, 0]), 1)
    if drawable != "2d":
        close(shown(5)[22, 42], encoded([42.5 / 64, 41.5 / 64, 0]), 1)
    close(shown(6)[22, 42], encoded([0.5, 0.5, 1]), 1)
    close(shown(7)[22, 42], encoded([0.5, 0.5, 0]), 1)
    close(extent(shown(1, shift=[6, 4])), [18, 8, 58, 48], 1)


@pytest.mark.parametrize("drawable", DRAWABLES)
def test_a_canvas_item_multiplies_its_texture_in_srgb(drawable):
    keys = canvas("void fragment() { COLOR.rgb = COLOR.bgr; COLOR.a *= step(UV.x, 0.5); }")
    keys["texture"] = save_image("a.png", [[[200, 100, 50]]])
    frame = on(drawable, keys, "#ff80ff")
    close(frame[32, [20, 40]], [[50, 50, 200], [0, 0, 0]], 1)


@pytest.mark.parametrize(
    ("mode", "light"),
    [
        ("blend_mix", 0.5 * 0.2 + 0.5 * 0.4),
        ("blend_add", 0.4 + 0.5 * 0.2),
        ("blend_sub", 0.4 - 0.5 * 0.2),
        ("blend_mul", 0.4 * 0.2),
        ("blend_premul_alpha", 0.2 + 0.5 * 0.4),
    ],
)
def test_blend_modes(mode, light):
    keys = spatial("void fragment() { ALBEDO = vec3(0.2); ALPHA = 0.5; }", f"unshaded, {mode}")
    for drawable in ("sprite", "mesh")[: 1 + (mode != "blend_mul")]:
        close(on(drawable, keys, background=[encoded(0.4) / 255] * 3)[32, 32], encoded(light), 1)


@pytest.mark.parametrize("drawable", ["sprite", "mesh", "beam"])
def test_it_is_lit_through_its_normal_map(drawable):
    code = """uniform vec3 map;
    void fragment() { ALBEDO = vec3(0.5); EMISSION = vec3(0.0, 0.0, 0.1); NORMAL_MAP = map; }"""
    lights = {"sun": {"type": "directional", "direction": [-0.48, -0.6, -0.64]}}
    for normal in ([0, 0, 1], [0.6, 0, 0.8], [0, -0.6, 0.8]):
        keys = spatial(code, "specular_disabled", map=[each / 2 + 0.5 for each in normal])
        light = 0.495 * np.dot(normal, [0.48, 0.6, 0.64]) + np.array([0, 0, 0.1])
        close(on(drawable, keys, lights=lights)[32, 32], encoded(light), 1)


def test_it_can_restate_the_built_in_materials():
    ball = {"shape": "sphere", "scale": 50, "color": "orange"}
    lights = SUN | {"lamp": {"type": "point", "position": [30, 30, 60], "intensity": 2000}}
    keys = spatial("void fragment() { ALBEDO = COLOR.rgb; ROUGHNESS = 0.5; METALLIC = 0.3; }", "")
    own = picture(meshes={"a": ball | {"roughness": 0.5, "metallic": 0.3}}, lights=lights)
    close(picture(meshes={"a": ball | keys}, lights=lights), own, 2)
    disc = "void fragment() { vec2 p = 2.0 * UV - 1.0; float a = max(1.0 - dot(p, p), 0.0);"
    keys = spatial(disc + "ALBEDO = COLOR.rgb; ALPHA = COLOR.a * a * a; }")
    crowd = {"shape": {"type": "sphere", "radius": 25}, "color": "teal", "alpha": 0.7}
    for size in ({"min": 4, "max": 20}, 1.5):
        shaded, own = (picture(emitter(40, size=size, material=m, **crowd)) for m in (keys, {}))
        assert size == 1.5 or abs(shaded - own).max() <= 1  # a dot keeps only its total light
        close(shaded.sum() / own.sum(), 1, 0.05)


def test_a_sprite_builds_its_own_billboard_and_tapers():
    keys = spatial("""varying float life;
    void vertex() {
        MODELVIEW_MATRIX = VIEW_MATRIX * mat4(INV_VIEW_MATRIX[0] * 40.0, INV_VIEW_MATRIX[1] * 40.0,
            INV_VIEW_MATRIX[2], MODEL_MATRIX[3]);
        VERTEX.x *= 0.5 + 0.5 * UV.y;
        life = INSTANCE_CUSTOM.y + INSTANCE_CUSTOM.x / PI + float(INSTANCE_ID);
    }
    void fragment() { ALBEDO = vec3(life, UV.y, 1.0); }""")
    lying = keys | {"facing": "fixed", "normal": [0, 1, 0]}
    frame = picture(emitter(material=lying, lifetime=4, angle=45, position=[5, 0, 0]), time=1)
    close(frame[22, 37], encoded([0.5, 10.5 / 40, 1]), 1)
    close(frame[[14, 32, 49], :, 2].sum(axis=1) / 255, [21.25, 30.25, 38.75], 0.3)


def test_a_flipbook_plays_unless_the_shader_reads_its_phase():
    sheet = {"texture": save_image("a.png", [[[255, 0, 0], [0, 255, 0]]], 8)}
    sheet["flipbook"] = {"grid": [2, 1], "frame": 1}
    close(on("sprite", canvas("") | sheet)[32, [20, 44]], [0, 255, 0], 1)
    keys = canvas("void vertex() { COLOR.rg = vec2(INSTANCE_CUSTOM.z); }")
    close(on("sprite", keys | sheet)[32, [20, 44]], [[127.5, 0, 0], [0, 127.5, 0]], 1)


def test_shaded_sprites_are_sorted_among_the_others():
    keys = spatial("void fragment() { ALBEDO = vec3(1.0, 0.0, 0.0); }")

    def pair(material, z):
        line = {"expr": f"vec3(id * 30 - 15, 0, {z} * (id * 2 - 1))"}
        return emitter(2, size=20, offset=line, material=material)

    frame = picture(pair(keys, 5), pair({"texture": "square"}, -5))
    close(frame[32, [17, 47]], [[255, 255, 255], [255, 0, 0]])


def test_a_cut_and_displaced_mesh_casts_its_own_shadow():
    keys = spatial(
        """void vertex() { VERTEX.x -= 2.0; }
        void fragment() { ALPHA = UV.y; ALPHA_SCISSOR_THRESHOLD = 0.5; }""",
        "cull_disabled",
    )
    sun = {"type": "directional", "direction": [1, 0, -1], "shadow": {"softness": 0}}
    meshes = {
        "wall": WALL | {"scale": 200},
        "a": WALL | keys | {"scale": 20, "position": [20, 0, 30]},
    }
    frame = picture(meshes=meshes, lights={"sun": sun})
    close(extent(255 - frame), [32, 32, 52, 42], 1)


@pytest.mark.parametrize(("mode", "level"), [("cull_back", 255), ("cull_front", 0)])
def test_culling_and_front_facing(mode, level):
    keys = spatial(
        "void fragment() { ALBEDO = vec3(float(FRONT_FACING), 1.0, 0.0); }", f"unshaded, {mode}"
    )
    close(picture(meshes={"a": {"shape": "sphere", "scale": 40} | keys})[32, 32], [level, 255, 0])


@pytest.mark.parametrize("drawable", DRAWABLES)
def test_the_screen_and_its_depth(drawable):
    code = """uniform sampler2D screen : hint_screen_texture, filter_linear_mipmap;
    uniform sampler2D depth : hint_depth_texture;
    uniform float lod;
    void fragment() {
        float z = texture(depth, SCREEN_UV).r;
        vec4 behind = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, z, 1.0);
        ALBEDO = textureLod(screen, 1.0 - SCREEN_UV, lod).rgb;
        ALBEDO.b = (-behind.z / behind.w - 500.0) / 100.0;
    }"""
    wall = {
        "wall": WALL
        | {"position": [20, 0, -25], "scale": [40, 1, 99], "lit": False, "color": "red"}
    }

    def drawn(lod):
        effect = DRAWABLES[drawable](spatial(code, "unshaded, blend_mix", lod=lod), "white")
        return picture(**effect | {"meshes": wall | effect.get("meshes", {}), "blending": "linear"})

    close(drawn(0)[32, [20, 44]], [[255, 0, 255], [0, 0, encoded(0.25)]], 1)
    blurred = decoded(drawn(3)[32, 20:44, 0])
    assert (np.diff(blurred) < 0).all() and abs(blurred[11:13].mean() - 0.5) < 0.02


def test_no_depth_test_shows_it_through_a_wall():
    keys = spatial("void fragment() { ALBEDO = vec3(1.0); }", "unshaded, depth_test_disabled")
    wall = {"wall": WALL | {"position": [0, 0, 9], "color": "black", "lit": False}}
    close(on("sprite", keys, meshes=wall)[32, 32], 255)
    close(picture(meshes=wall | {"a": WALL | keys})[32, 32], 255)


def test_post_sees_the_finished_frame():
    code = """uniform sampler2D screen : hint_screen_texture; uniform float turn;
    void fragment() { COLOR = texture(screen, vec2(mix(UV.x, 1.0 - SCREEN_UV.x, turn), UV.y)); }"""
    scene = emitter(size=30, position=[-10, 0, 0], color="orange", material={"intensity": 3})
    post = {"bloom": {}, "tonemap": "filmic"}
    for more in (
        {},
        {"transparent": True},
        {"output": {"size": [64, 64], "fps": 100, "supersample": 2}},
    ):
        plain, mirrored = (
            picture(scene, post=post | keys, blending="linear", **more)
            for keys in ({}, canvas(code, turn=1))
        )
        weight = plain[..., 3:] / 255 if "transparent" in more else 1
        close(mirrored[:, ::-1] * weight, plain * weight, 1.5)
    tint = canvas("void fragment() { COLOR = vec4(1.0, 0.0, 0.0, UV.x); }")
    close(picture(post=tint, background="blue")[5, 15], [15.5 * 255 / 64, 0, 48.5 * 255 / 64], 1)


def test_nothing_that_it_computes_can_harm_the_frame():
    code = """uniform float zero; uniform int none;
    void fragment() {
        float list[3] = {0.1, 0.2, 0.3};
        int turns = 0;
        while (zero < 1.0) { turns++; if (zero > 5.0) break; }
        ALBEDO = vec3(zero / zero, list[none + 1000000] + float(7 / none), float(turns) / 80000.0);
        ALPHA = 1.0 / zero;
    }"""
    frame = picture(emitter(size=4, material=spatial(code)), post={"bloom": {"strength": 1e-6}})
    close(frame[32, 32], encoded([0, 0.3, 0.25]), 1)


def test_the_passes_see_what_the_shader_makes():
    keys = spatial(
        """uniform float slide;
        void vertex() { VERTEX.x += TIME * 5.0; VERTEX.z += slide; VERTEX.y += 1.0; }
        void fragment() {
            if (UV.x > 0.5) discard;
            NORMAL = vec3(0.6, 0.0, 0.8); EMISSION = vec3(2.0);
        }""",
        "",
        slide=[[0, 0], [1, -2.5]],
    )
    effect = stage(meshes={"a": WALL | keys}, blending="linear")
    [found] = fxreel.passes(effect, ["motion", "depth", "normal", "emission"], frames=[0])
    close(found["motion"][32, 20, :2], [2, 1], 0.02)
    close(found["depth"][32, [20, 44], 0], [460, 0], 0.3)
    close(found["normal"][32, 20, :3], [0.6, 0, 0.8], 0.01)
    close(found["emission"][32, 20, :3], 2, 0.01)


@pytest.mark.parametrize(
    "shader", sorted(godot_shaders.FOLDER.glob("*.gdshader")), ids=lambda e: e.stem
)
def test_it_gives_the_pixels_that_godot_does(shader):
    [ours] = fxreel.frames(godot_shaders.scene_of(shader), frames=[0])
    errors = abs(ours[..., :3] - read_image(shader.with_suffix(".png"))[..., :3]).max(axis=2)
    # On a cut or a silhouette, one of a pixel's four samples may fall on the other side.
    assert np.count_nonzero(errors > 2) <= {"dissolve": 25, "spaces": 1}.get(shader.stem, 0)


def test_another_value_of_a_uniform_compiles_nothing(monkeypatch):
    code = "uniform float level; uniform vec3 tint; void fragment() { ALBEDO = tint * level; }"
    on("sprite", spatial(code, level=1, tint=[1, 1, 1]))
    monkeypatch.setattr(workers, "submit", None)
    monkeypatch.setattr(programs.Program, "__init__", None)
    for level in (0, 0.5, [[0, 0.25], [1, 1]]):
        pixels = on("sprite", spatial(code, level=level, tint=[1, 0, 0.5]))
    close(pixels[32, 32], encoded(np.array([0.25, 0, 0.125])), 1)


@pytest.mark.parametrize("angle", [0, 30])
def test_skipping_where_its_texture_is_clear_changes_no_pixel(angle):
    texels = np.tile([255, 128, 0, 0], (128, 128, 1))
    texels[20:50, 70:, 3] = 255  # up to the right edge, so it also shows a little on the left
    image, pictures = save_image("patch.png", texels), []
    for alpha, is_masked in (("texel.a * 0.9", True), ("texel.a * 0.9 + 1e-9", False)):
        code = f"""uniform sampler2D image; void fragment() {{
            vec4 texel = texture(image, UV); ALBEDO = texel.rgb; ALPHA = {alpha}; }}"""
        effect = stage(
            emitter(size=300, angle=angle, material=spatial(code, image=image)), size=(320, 320)
        )
        assert bool(fxreel.load(effect).emitters["e0"].material.program.mask) == is_masked
        pictures += fxreel.frames(effect, frames=[0])
    assert pictures[0].any()
    close(*pictures, 0)


def test_a_misspelt_entry_is_pointed_out():
    write("a.gdshader", "shader_type spatial; void fragement() { }")
    effect = fxreel.load({"meshes": {"a": {"shape": "cube", "shader": "a.gdshader"}}})
    assert "void fragment()" in effect.warnings[0]
