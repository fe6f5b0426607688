"""Expected values follow Godot's particle shader and its CPUParticles."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fxreel
from engines import (
    AT_ONCE,
    STILL,
    both,
    cpu_2d,
    external,
    godot_curve,
    gpu_3d,
    node,
    resource,
    section,
    state,
    states,
    tscn,
)
from foreign import dot, middle_pixel, same_frames
from helpers import assert_uniform, close, norm, run, write


@pytest.mark.parametrize(("version", "gravity"), [(3, 98), (4, 980)])
def test_defaults_differ_by_version_and_y_points_down(version, gravity):
    found = state(tscn(node("Puff", "CPUParticles2D", ""), version=version), 0.95)
    assert found.alive == 8
    close(np.sort(found.age), 0.075 + np.arange(8) / 8, 1e-6)
    close(found.velocity[:, 1], -gravity * found.age, 1e-6)


@pytest.mark.parametrize(
    ("values", "born"),
    [
        ({"explosiveness": 0, "one_shot": False}, [3, 10, 13, 53]),
        ({"explosiveness": 0.5, "one_shot": False}, [6, 10, 16, 56]),
        ({"explosiveness": 0.5}, [6, 10, 10, 10]),
        ({"one_shot": False}, [10, 10, 20, 60]),
        ({"explosiveness": 0, "emitting": False}, [3, 10, 10, 10]),
        ({"explosiveness": 0, "speed_scale": 2}, [6, 10, 10, 10]),
    ],
)
def test_amount_is_spread_over_a_window_of_each_cycle(values, born):
    name = cpu_2d(amount=10, **values)
    assert [state(name, time).born for time in (0.55, 1.9, 2.55, 10.55)] == born


def test_accelerations_and_damping_follow_the_engines_loop():
    values = {"linear_accel": 12, "radial_accel": -20, "tangential_accel": 35, "damping": 9}
    name = cpu_2d(version=3, initial_velocity=50, gravity="Vector2(10, 40)", **values)
    position, velocity, dt = 0j, 50 + 0j, 1.5 / 20_000
    for _ in range(20_000):
        radial = position / abs(position) if position else 0
        velocity += (10 + 40j + 12 * velocity / abs(velocity) + radial * (-20 + 35j)) * dt
        velocity *= 1 - 9 * dt / abs(velocity)
        position += velocity * dt
    close(state(name, 1.5).position[0], [position.real, -position.imag, 0], 1)


def test_random_factors_of_godot_3_and_ranges_of_godot_4():
    old = {"initial_velocity": 100, "initial_velocity_random": 0.4}
    new = {"initial_velocity_min": 60, "initial_velocity_max": 100}
    for version, values in ((3, old), (4, new)):
        name = cpu_2d(version=version, amount=2000, spread=30, direction="Vector2(0, -1)", **values)
        x, y, _ = state(name, 0).velocity.T
        assert_uniform(np.hypot(x, y), 60, 100)
        assert_uniform(np.degrees(np.arctan2(y, x)), 60, 120)


def test_curves_gradients_and_modulation():
    ramp = resource(2, "Gradient", colors="PackedColorArray(1, 0, 0, 1, 0, 0, 1, 0)")
    name = cpu_2d(
        godot_curve(1, (0, 0, 0), (1, 1, 0)),
        ramp,
        scale_amount_curve="SubResource(1)",
        color_ramp="SubResource(2)",
        modulate="Color(0.5, 1, 1, 1)",
        **both("scale_amount", 10),
    )
    found, life = state(name, 0.5), 0.25
    close(found.size, 10 * (3 * life**2 - 2 * life**3), 0.03)
    close(found.color, [0.5 * (1 - life), 0, life, 1 - life], 1e-3)


def test_shapes_in_space():
    def born(number, **values):
        return state(gpu_3d(own={"amount": 2000}, emission_shape=number, **values), 0).position

    assert_uniform(norm(born(1, emission_sphere_radius=3)), 0, 3)
    close(norm(born(2, emission_sphere_radius=3)), 3, 1e-6)
    assert_uniform(born(3, emission_box_extents="Vector3(1, 2, 3)")[:, 2], -3, 3)
    ring = born(6, emission_ring_radius=2, emission_ring_inner_radius=1, emission_ring_height=4)
    assert_uniform(norm(ring[:, :2]) ** 2, 1, 4), assert_uniform(ring[:, 2], -2, 2)


def test_instances_are_found_from_the_projects_top_and_placed_by_the_tree():
    write("game/project.godot", "")
    speed = both("initial_velocity", 10) | STILL | AT_ONCE
    tscn(node("Puff", "CPUParticles2D", "", **speed), name="game/fx/puff.tscn")
    name = tscn(
        external(1, "PackedScene", "res://fx/puff.tscn"),
        node("Level", "Node2D", "", position="Vector2(100, 50)", rotation=np.pi / 2),
        section('node name="A" parent="." instance=ExtResource(1)', position="Vector2(7, 0)"),
        section('node name="B" parent="." instance=ExtResource(1)', amount=3),
        name="game/levels/one.tscn",
    )
    found = states(name, 1)
    close(found["A"].position, [100, -67, 0], 1e-4)
    assert [each.alive for each in found.values()] == [8, 3]
    assert "puff.tscn" in [path.name for path in fxreel.load(name).inputs]


def test_a_sub_emitter_fires_at_the_end_and_collides():
    child = node("Child", "GPUParticles3D", amount=99, draw_pass_1="SubResource(2)")
    floor = node("Floor", "GPUParticlesCollisionBox3D", transform=FLOOR)
    name = gpu_3d(
        child,
        floor,
        own={"sub_emitter": 'NodePath("Child")', "amount": 2},
        sub_emitter_mode=2,
        sub_emitter_amount_at_end=5,
        gravity="Vector3(0, -10, 0)",
        collision_mode=1,
    )
    assert [states(name, time)["Child"].born for time in (1.9, 2.1)] == [0, 10]
    close(states(name, 1.9)["Puff"].position[:, 1], -2, 0.01)


FLOOR = "Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, -3, 0)"


@pytest.mark.parametrize(("mode", "expected"), [(0, [160, 32, 32]), (1, [192, 64, 64])])
@pytest.mark.parametrize("image", ["dot.png", "dot.webp", "dot.svg", None])
def test_textures_and_the_canvas_materials_blend(image, mode, expected):
    Image.open(dot((255, 0, 0, 255), (8, 8))).save("dot.webp", lossless=True)
    size = 'xmlns="http://www.w3.org/2000/svg" width="8" height="8"'
    write("dot.svg", f'<svg {size}><rect width="8" height="8" fill="red"/></svg>')
    red = resource(3, "Gradient", colors="PackedColorArray(1, 0, 0, 1, 1, 0, 0, 1)")
    name = cpu_2d(
        external(1, "Texture2D", f"res://{image}"),
        red + resource(4, "GradientTexture2D", gradient="SubResource(3)", width=8, height=8),
        resource(2, "CanvasItemMaterial", blend_mode=mode),
        amount=1,
        color="Color(1, 1, 1, 0.5)",
        material="SubResource(2)",
        texture="ExtResource(1)" if image else "SubResource(4)",
    )
    close(state(name, 0).size, 8)
    close(middle_pixel(name, "#404040"), expected, 1)


def test_a_flipbook_plays_at_its_speed_from_its_offset():
    cells = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]], np.uint8)
    Image.fromarray(cells.repeat(8, 0).repeat(8, 1)).save("cells.png")
    grid = {f"particles_anim_{side}_frames": 2 for side in "hv"}
    name = cpu_2d(
        external(1, "Texture2D", "res://cells.png"),
        resource(2, "CanvasItemMaterial", particles_animation=True, **grid),
        material="SubResource(2)",
        texture="ExtResource(1)",
        **both("anim_speed", 1) | both("anim_offset", 0.25),
    )
    shown = [middle_pixel(name, time=time) for time in (0.2, 0.7, 1.2, 1.9)]
    close(shown, cells.reshape(4, 3)[[1, 2, 3, 3]])


def test_a_draw_pass_gives_the_mesh_and_its_size():
    box = resource(3, "BoxMesh", size="Vector3(1, 2, 3)")
    [puff] = fxreel.load(
        gpu_3d(resources=[box], own={"draw_pass_1": "SubResource(3)"})
    ).emitters.values()
    close(np.ptp(puff.mesh.model.vertices, axis=1), [1, 2, 3])


def test_a_trail_divisor_becomes_ribbons():
    process = resource(1, "ParticlesMaterial", trail_divisor=10)
    puff = node("Puff", "Particles2D", "", amount=40, process_material="SubResource(1)")
    name = tscn(process, puff, version=3)
    assert state(name, 0.9).alive == 4
    close(fxreel.load(name).emitters["Puff"].trail.length, 9 / 40)


def test_colours_in_space_are_linear_unless_the_material_says_srgb():
    def red(**flags):
        flags |= {"flags_unshaded": True, "flags_transparent": True, "params_billboard_mode": 3}
        paint = resource(3, "SpatialMaterial", vertex_color_use_as_albedo=True, **flags)
        paint += resource(4, "QuadMesh")
        grey = {"color": "Color(0.5, 0.5, 0.5, 1)", "material_override": "SubResource(3)"}
        grey["mesh"] = "SubResource(4)"
        return state(tscn(paint, node("A", "CPUParticles", "", **grey), version=3), 0).color[0, 0]

    close([red(), red(vertex_color_is_srgb=True)], [0.7354, 0.5], 1e-4)


def test_all_that_is_dropped_is_named():
    assert not fxreel.load(cpu_2d()).warnings
    name = tscn(
        external(1, "Script", "res://boom.gd"),
        resource(2, "ShaderMaterial"),
        node("Root", "Node2D", "", script="ExtResource(1)"),
        node("Lamp", "PointLight2D"),
        node("Puff", "CPUParticles2D", material="SubResource(2)", wobble=3),
        node("Spare", "CPUParticles2D", visible=False),
    )
    said = " ".join(fxreel.load(name).warnings)
    for word in ("boom.gd", "PointLight2D", "custom shader", "wobble", '"Spare": is hidden'):
        assert word in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[node name="A" type="CPUParticles2D"]\namount = Vector2(1,', r"a.tscn:3: is cut short"),
        ('[node name="A" type="CPUParticles2D"]\n<<<<<<< HEAD\n', r"a.tscn:3: .*merge conflict"),
        ('[node name="A" type="Sprite2D"]', "has no particles"),
        (
            external(1, "PackedScene", "res://a.tscn") + '[node name="A" instance=ExtResource(1)]',
            "instance of itself",
        ),
    ],
)
def test_bad_scenes(text, message):
    with pytest.raises(fxreel.EffectError, match=message):
        fxreel.load(write("a.tscn", f"[gd_scene format=3]\n{text}"))


def test_a_scene_saved_on_windows_is_the_same():
    name = cpu_2d(spread=40, **both("initial_velocity", 10))
    expected, text = state(name, 1).hash, Path(name).read_text()
    for encoding in ("utf-16", "utf-8-sig"):
        Path("B.TSCN").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert state("B.TSCN", 1).hash == expected


def textured(**values):
    dot()
    image = external(1, "Texture2D", "res://dot.png")
    return cpu_2d(
        image, texture="ExtResource(1)", spread=90, **both("initial_velocity", 9) | values
    )


def test_import_renders_the_same_frames():
    points = {"emission_shape": 4, "emission_points": "PackedVector2Array(0, 0, 9, 5)"}
    assert run("import", name := textured(**points), "-o", "new/b.yaml").returncode == 0
    assert same_frames(name, "new/b.yaml")


def test_a_project_is_batched_and_its_textures_are_checked():
    textured(), write("project.godot", ""), tscn(node("Menu", "Control", ""), name="menu.tscn")
    assert [each.name for each in fxreel.check(["."], "g", update=True, size=(32, 24))] == ["a"]
    dot((255, 0, 0, 255))
    [result] = fxreel.check(["."], "g")
    assert [(cause["kind"], cause["name"]) for cause in result.causes] == [("asset", "dot.png")]


def test_root_keeps_a_scene_from_reading_outside():
    dot(), os.mkdir("game")
    image = external(1, "Texture2D", "res://../dot.png")
    tscn(image, node("A", "CPUParticles2D", "", texture="ExtResource(1)"), name="game/a.tscn")
    done = run("render", "game/a.tscn", "-o", "null", "--root", "game")
    assert done.returncode == 2 and "--root" in done.stderr
