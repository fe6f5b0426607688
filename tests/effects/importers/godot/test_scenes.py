"""Shaders, meshes, canvas items, animations and a scene's shot. Pixels are worked out by hand."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fxreel
from engines import (
    AT_ONCE,
    both,
    external,
    gpu_3d,
    node,
    resource,
    section,
    state,
    transform_3d,
    tscn,
)
from foreign import dot, same_frames
from godot_particles import rotation
from helpers import close, encoded, needs, run, write

pytestmark = pytest.mark.filterwarnings("ignore::fxreel.FxreelWarning")
RED, GREEN, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
UNSHADED = "shader_type spatial; render_mode unshaded, cull_disabled; "
TINTED = UNSHADED + "uniform vec3 tint : source_color; void fragment() { ALBEDO = tint; }"


def shown(name, time=0.0, height=8):
    """Return 16 by 16 pixels of so many units round the origin."""
    ortho = {"camera.position": [0, 0, 5], "camera.auto": False, "camera.ortho_height": height}
    settings = {"background": "black", **ortho}
    effect = fxreel.load(name, size=(16, 16), set=settings)
    return fxreel.frames(effect, time=time)


def shader_material(code, **parameters):
    values = {f"shader_parameter/{name}": value for name, value in parameters.items()}
    own = resource(7, "ShaderMaterial", shader="SubResource(6)", **values)
    return resource(6, "Shader", code=json.dumps(code)) + own


def quad_scene(material, *more, **values):
    quad = resource(8, "QuadMesh", size="Vector2(4, 4)", material="SubResource(7)")
    body = node("Body", "MeshInstance3D", mesh="SubResource(8)", **values)
    return tscn(material, quad, node("Root", "Node3D", ""), body, *more)


def animation(number, *tracks, length=2, **settings):
    for index, (path, keys, update) in enumerate(tracks):
        times, values = (", ".join(map(str, each)) for each in (keys, keys.values()))
        eases = ", ".join(["1"] * len(keys))
        settings |= {
            f"tracks/{index}/type": '"value"',
            f"tracks/{index}/path": f'NodePath("{path}")',
            f"tracks/{index}/keys": f'{{"times": PackedFloat32Array({times}), "update": {update}, '
            f'"transitions": PackedFloat32Array({eases}), "values": [{values}]}}',
        }
    return resource(number, "Animation", length=length, **settings)


def player(autoplay="", **animations):
    listed = ", ".join(f'"{name}": SubResource({number})' for name, number in animations.items())
    library = resource(30, "AnimationLibrary", _data=f"{{{listed}}}")
    libraries = '{"": SubResource(30)}'
    return library + node(
        "Player", "AnimationPlayer", libraries=libraries, autoplay=f'"{autoplay}"'
    )


def test_a_mesh_with_a_shader_is_an_effect_and_its_uniforms_are_animated():
    fade = animation(
        20,
        (
            "Body:mesh:material:shader_parameter/tint",
            {0: "Color(1, 0, 0, 1)", 2: "Color(0, 0, 1, 1)"},
            0,
        ),
    )
    name = quad_scene(shader_material(TINTED), fade, player(fade=20))
    frame = shown(name, 0.5)
    close(frame[8, 8], [191, 0, 64], 1), close(frame[8, 3], BLACK), close(frame[8, 4], frame[8, 8])
    assert fxreel.load(name).duration == 2
    assert run("import", name, "-o", "new/b.yaml").returncode == 0
    assert same_frames(name, "new/b.yaml")


def test_the_animation_is_the_autoplay_or_the_first_or_the_chosen():
    def scene(autoplay):
        moves = (
            animation(20 + n, ("Body:position", {0: f"Vector3({n}, 0, 0)"}, 0)) for n in range(3)
        )
        return quad_scene(shader_material(TINTED), *moves, player(autoplay, RESET=20, a=21, b=22))

    def x(name, **chosen):
        return fxreel.simulate(fxreel.load(name, **chosen), 0).vertices["Body"][:, 0].mean()

    close([x(scene("")), x(scene("b")), x(scene("b"), animation="a")], [1, 2, 1])
    with pytest.raises(fxreel.EffectError, match='there is no "c"'):
        x(scene(""), animation="c")
    twice = {name: {"file": str(scene("b")), "animation": name} for name in "ab"}
    placed = fxreel.simulate({"effects": twice}, 0).vertices
    close([placed[f"{name}/Body"][:, 0].mean() for name in "ab"], [1, 2])


def test_a_loop_turns_hides_and_shows_a_node():
    turning = "Body:rotation", {0: "Vector3(0, 0, 0)", 2: f"Vector3(0, 0, {np.pi})"}, 0
    blinking = "Body:visible", {0: "true", 1: "false"}, 1
    loop = animation(20, turning, blinking, loop_mode=1)
    name = quad_scene(shader_material(TINTED, tint="Color(1, 0, 0, 1)"), loop, player(a=20))
    corners = fxreel.simulate(fxreel.load(name), 2.5).vertices["Body"]
    close(corners[:, 0].max(), 8**0.5, 0.01)
    close([shown(name, time)[8, 8] for time in (0.5, 1.5, 2.5)], [RED, BLACK, RED])


@pytest.mark.parametrize(
    ("own", "keys", "loops", "born"),
    [
        ({"emitting": False}, {0.5: "true"}, 0, [0, 10, 10, 10]),
        ({"emitting": False}, {0.5: "true"}, 1, [0, 10, 10, 20]),
        ({"emitting": False, "lifetime": 0.4}, {0.5: "true", 1.5: "true"}, 0, [0, 10, 20, 20]),
        (
            {"one_shot": False, "explosiveness": 0},
            {0: "false", 0.5: "true", 1.35: "false"},
            0,
            [0, 3, 5, 5],
        ),
        (
            {"one_shot": False, "explosiveness": 0},
            {0: "false", 0.5: "true", 1.35: "false"},
            1,
            [0, 3, 5, 8],
        ),
    ],
)
def test_emitting_is_animated(own, keys, loops, born):
    switching = animation(20, (".:emitting", keys, 1), loop_mode=loops)
    name = gpu_3d(switching, player(a=20), own={"amount": 10} | own)
    assert [state(name, time).born for time in (0.4, 1, 1.9, 3)] == born


def drawn_as(mesh, material, own=None, **values):
    passes = {"draw_pass_1": "SubResource(8)", "material_override": "SubResource(7)", "amount": 1}
    return gpu_3d(resources=[mesh, material], own=passes | (own or {}), **values)


BAR = resource(8, "QuadMesh", size="Vector2(1, 6)")
PLAIN = resource(7, "StandardMaterial3D", shading_mode=0, vertex_color_use_as_albedo=True)


def sides(frame):
    return [int(frame.any(axis=2).any(axis=axis).sum()) for axis in (0, 1)]


def test_a_particles_shader_reads_its_colour_and_its_life():
    code = "void vertex() { COLOR.g = INSTANCE_CUSTOM.y; }"
    code += "void fragment() { ALBEDO = COLOR.rgb / 4.0; }"
    name = drawn_as(BAR, shader_material(UNSHADED + code), color="Color(1.5, 1, 0, 1)")
    red = ((1.5 + 0.055) / 1.055) ** 2.4
    close(shown(name, 1)[8, 8], encoded(np.array([red, 0.5, 0]) / 4), 1.5)


def test_alpha_counts_only_with_transparency():
    close(shown(drawn_as(BAR, PLAIN, color="Color(1, 0, 0, 0.2)"))[8, 8], RED)


@pytest.mark.parametrize(
    ("own", "values", "expected"),
    [
        ({}, {}, [2, 12]),
        ({"transform_align": 3}, {}, [12, 2]),
        ({}, {"particle_flag_align_y": True, "direction": "Vector3(0, 1, 0)"}, [2, 12]),
        ({}, {"particle_flag_disable_z": True, **both("angle", 90)}, [12, 2]),
        ({}, {"particle_flag_rotate_y": True, **both("angle", 60), **both("scale", 2)}, [2, 16]),
        ({"transform": transform_3d(basis=rotation(2, 90))}, {}, [12, 2]),
    ],
)
def test_mesh_particles_are_turned_as_their_node_says(own, values, expected):
    assert (
        sides(shown(drawn_as(BAR, PLAIN, own, **both("initial_velocity", 1), **values))) == expected
    )


def test_a_ribbon_trail_takes_the_shader():
    ribbon, own = (
        resource(8, "RibbonTrailMesh", size=3),
        {"trail_enabled": True, "trail_lifetime": 1},
    )
    name = drawn_as(
        ribbon,
        shader_material(TINTED, tint="Color(0, 1, 0, 1)"),
        own,
        **both("initial_velocity", 2),
    )
    frame = shown(name, 1.5)
    close(frame[8, [9, 11, 12, 14]], [BLACK, GREEN, GREEN, BLACK])


def test_a_process_shader_moves_the_particles():
    code = """shader_type particles; uniform float pace;
    vec3 way(float sign) { return vec3(sign, 0.0, 0.0); }
    void start() { TRANSFORM = EMISSION_TRANSFORM; VELOCITY = way(1.0) * pace; }
    void process() { COLOR = vec4(0.0, 0.0, 1.0, 1.0); }"""
    own = {"process_material": "SubResource(17)"}
    process = (
        shader_material(code, pace=3.0)
        .replace("=6", "=16")
        .replace("(6)", "(16)")
        .replace("id=7", "id=17")
    )
    frame = shown(drawn_as(BAR, PLAIN + process, own), 1)
    close(frame[8, 12:], [BLACK, BLUE, BLUE, BLACK])


def test_noise_is_fastnoiselites_through_its_ramp():
    library = pytest.importorskip("pyfastnoiselite.pyfastnoiselite")
    noise = library.FastNoiseLite(5)
    noise.noise_type, noise.frequency = library.NoiseType.NoiseType_Perlin, 0.2
    values = np.array([[noise.get_noise(x, y) for x in range(8)] for y in range(8)])
    name = tscn(
        resource(1, "FastNoiseLite", seed=5, noise_type=3, frequency=0.2, fractal_type=0),
        resource(2, "Gradient", colors="PackedColorArray(0, 0, 0, 1, 0, 1, 0, 1)"),
        resource(
            3,
            "NoiseTexture2D",
            noise="SubResource(1)",
            color_ramp="SubResource(2)",
            width=8,
            height=8,
        ),
        shader_material("shader_type canvas_item;"),
        node(
            "A",
            "Sprite2D",
            "",
            texture="SubResource(3)",
            material="SubResource(7)",
            texture_filter=1,
        ),
    )
    frame = shown(name, height=16)[4:12, 4:12]
    close(frame[..., 1], 255 * (values - values.min()) / np.ptp(values), 1.5)
    close(frame[..., 0], 0)


def test_canvas_items_lie_in_their_order_with_y_down():
    Image.fromarray(np.array([[RED, GREEN]], np.uint8).repeat(4, 0).repeat(4, 1)).save("two.png")
    square = "PackedVector2Array(0, 0, 8, 0, 8, 8, 0, 8)"
    name = tscn(
        external(1, "Texture2D", "res://two.png"),
        animation(20, ("Cell:frame", {0: 0, 1: 1}, 1)),
        node("Root", "Node2D", ""),
        node("Cell", "Sprite2D", texture="ExtResource(1)", hframes=2, z_index=1),
        node("Floor", "Polygon2D", polygon=square, color="Color(0, 0, 1, 1)"),
        node("Sign", "ColorRect", offset_left=-8, offset_top=-8, offset_right=-4, offset_bottom=-6),
        node(
            "Wire",
            "Line2D",
            points="PackedVector2Array(-8, 6, -2, 6)",
            width=2,
            modulate="Color(1, 1, 0, 1)",
        ),
        player(a=20),
    )
    frame = shown(name, height=16)
    close(frame[[8, 12, 0, 2, 14], [8, 12, 0, 0, 3]], [RED, BLUE, (255,) * 3, BLACK, (255, 255, 0)])
    close(shown(name, 1.5, 16)[8, 8], GREEN)


def test_godot_3s_names_and_an_animated_gradient():
    code = "shader_type canvas_item; uniform sampler2D ramp; uniform vec4 tint : hint_color;"
    code += "void fragment() { COLOR = texture(ramp, UV) + tint; }"
    flat = {
        time: f"PoolColorArray({rgb}, 1, {rgb}, 1)"
        for time, rgb in ((0, "1, 0, 0"), (2, "0, 1, 0"))
    }
    name = tscn(
        resource(1, "Gradient"),
        resource(2, "GradientTexture", gradient="SubResource(1)"),
        shader_material(code, ramp="SubResource(2)", tint="Color(0, 0, 1, 0)").replace(
            "parameter", "param"
        ),
        animation(20, (".:material:shader_param/ramp:gradient:colors", flat, 0)),
        node("A", "ColorRect", "", material="SubResource(7)", margin_right=4, margin_bottom=4),
        node("Player", "AnimationPlayer", **{"anims/a": "SubResource(20)"}),
        version=3,
    )
    close(shown(name, 0.5)[12, 12], [191, 64, 255], 1.5)


def test_the_scene_gives_its_camera_lights_and_environment():
    name = quad_scene(
        shader_material("shader_type spatial; render_mode specular_disabled, diffuse_lambert;"),
        resource(
            9,
            "Environment",
            background_mode=1,
            tonemap_mode=1,
            tonemap_white=2,
            ambient_light_source=1,
        ),
        node("World", "WorldEnvironment", environment="SubResource(9)"),
        node("Eye", "Camera3D", transform=transform_3d((2, 0, 4)), fov=90),
        node("Sun", "DirectionalLight3D", transform=transform_3d(basis=rotation(1, 60))),
    )
    frame = fxreel.frames(fxreel.load(name, size=(16, 16)), time=0)
    reinhard = 0.5 * (1 + 0.5 / 4) / 1.5
    close(frame[8, :8], encoded(np.full((8, 3), reinhard)), 1.5), close(frame[8, 8:], 0)


def test_a_decal_is_projected_on_what_lies_in_its_box():
    dot((0, 255, 0, 255))
    upright = {"transform": transform_3d((2, 0, 0), rotation(0, 90)), "emission_energy": 1.0}
    textures = {f"texture_{key}": "ExtResource(1)" for key in ("albedo", "emission")}
    material = external(1, "Texture2D", "res://dot.png") + shader_material(
        TINTED, tint="Color(1, 0, 0, 1)"
    )
    frame = shown(quad_scene(material, node("Mark", "Decal", **upright, **textures)))
    close(frame[8, [8, 13]], [RED, BLACK])
    assert frame[8, 11, 1] == 255 > frame[8, 11, 0]


SAVING = """extends SceneTree
func _init():
    var material = ParticlesMaterial.new()
    material.gravity = Vector3(1, 2, 3)
    ResourceSaver.save("res://p.material", material)
    ResourceSaver.save("res://p.res", material, ResourceSaver.FLAG_COMPRESS)
    quit()
"""


@needs("godot3-server")
def test_binary_resources_that_godot_saved():
    write("project.godot", "config_version=4\n"), write("save.gd", SAVING)
    subprocess.run(["godot3-server", "--script", "save.gd"], check=True, capture_output=True)
    for file in ("p.material", "p.res"):
        own = node("A", "Particles", "", process_material="ExtResource(1)", **AT_ONCE)
        name = tscn(external(1, "Material", f"res://{file}"), own, version=3)
        close(state(name, 1).velocity[0], [1, 2, 3], 1e-6)


def test_an_array_mesh_in_text():
    corners = np.array([(-4, 4, 0), (4, 4, 0), (-4, -4, 0)], "<f4")  # clockwise
    data = f"PackedByteArray({', '.join(map(str, corners.tobytes()))})"
    surface = f'[{{"format": 1, "primitive": 3, "vertex_count": 3, "vertex_data": {data}}}]'
    culled = shader_material(TINTED.replace(", cull_disabled", ""), tint="Color(1, 0, 0, 1)")
    body = node(
        "A", "MeshInstance3D", "", mesh="SubResource(1)", material_override="SubResource(7)"
    )
    frame = shown(tscn(resource(1, "ArrayMesh", _surfaces=surface), culled, body))
    close(frame[[3, 12], [3, 12]], [RED, BLACK])


def test_menus_and_levels_stay_out_of_a_folders_effects():
    material, shaded = shader_material("shader_type canvas_item;"), {"material": "SubResource(7)"}
    tscn(
        material,
        node("Glow", "ColorRect", "", offset_right=4, offset_bottom=4, **shaded),
        name="glow.tscn",
    )
    glow = external(1, "PackedScene", "res://glow.tscn") + section(
        'node name="G" instance=ExtResource(1)'
    )
    (
        tscn(glow, node("Play", "Button"), name="menu.tscn"),
        tscn(node("A", "Sprite2D", ""), name="still.tscn"),
    )
    assert [each.name for each in fxreel.check(["."], "g", update=True, size=(16, 16), fps=1)] == [
        "glow"
    ]
    assert fxreel.load("menu.tscn").meshes


def test_validate_tells_what_is_dropped_from_what_is_approximated():
    name = gpu_3d(node("Fog", "FogVolume"), turbulence_enabled=True)
    Path("b.tscn").write_text(
        Path(name).read_text().replace("FogVolume", "Node").replace("turb", ";")
    )
    first, second = json.loads(run("validate", "--json", name, "b.tscn").stdout)["effects"]
    assert ["FogVolume" in each for each in first["dropped"]] == [True]
    assert ["turbulence" in each for each in first["approximated"]] == [True]
    assert second["dropped"] == second["approximated"] == []
