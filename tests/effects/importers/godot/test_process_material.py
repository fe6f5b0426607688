"""Random materials against a plain transcription of Godot's rules, and the rules one by one."""

import numpy as np
import pytest
from PIL import Image

import fxreel
from engines import (
    AT_ONCE,
    BILLBOARD,
    both,
    cpu_2d,
    external,
    godot_curve,
    gpu_3d,
    node,
    resource,
    state,
    transform_3d,
    tscn,
    vector,
)
from foreign import middle_pixel
from godot_particles import played, rotation
from helpers import assert_uniform, close, decoded, norm

SPANS = {
    "initial_velocity": (3, 5),
    "linear_accel": (-1, 2),
    "radial_accel": (-1, 2),
    "tangential_accel": (-2, 2),
    "damping": (0, 1),
    "radial_velocity": (0, 1),
    "orbit_velocity": (-0.2, 0.2),
    "directional_velocity": (0.5, 1),
    "scale": (0.5, 2),
    "angle": (-90, 90),
    "angular_velocity": (-90, 90),
}


def line(number, first, last):
    return godot_curve(number, (0, first, last - first), (1, last, last - first))


def curve_texture(number, first, last):
    if np.ndim(first) == 0:
        own = resource(number, "CurveTexture", curve=f"SubResource({number}0)")
        return line(f"{number}0", first, last) + own
    axes = {f"curve_{axis}": f"SubResource({number}{n})" for n, axis in enumerate("xyz")}
    lines = (line(f"{number}{n}", first[n], last[n]) for n in range(3))
    return "".join(lines) + resource(number, "CurveXYZTexture", **axes)


def random_material(rng, is_flat):
    material = {name: rng.uniform(*span) for name, span in SPANS.items()}
    vectors = "gravity", "direction", "emission_shape_offset", "velocity_pivot"
    material |= {name: rng.uniform(-1, 1, 3) * (1, 1, not is_flat) for name in vectors}
    material["emission_shape_offset"] += 2 * np.sign(material["direction"])  # clear of the centre
    material["particle_flag_damping_as_friction"] = bool(rng.integers(2))
    for name in (name for name in [*SPANS][1:] if rng.integers(2)):
        has_axes = name in ("orbit_velocity", "directional_velocity")
        material[f"{name}_curve"] = rng.uniform(0.2, 1, (2, 3) if has_axes else 2)
    return material | ({"velocity_limit_curve": rng.uniform(2, 6, 2)} if rng.integers(2) else {})


def written(material, is_flat):
    values, curves = {"spread": 0, "particle_flag_disable_z": is_flat}, []
    for name, value in material.items():
        if name.endswith("_curve"):
            curves.append(curve_texture(10 + len(curves), *value))
            values[name] = f"SubResource({9 + len(curves)})"
        elif name in SPANS:
            values |= both(name, value)
        else:
            values[name] = vector(value) if np.ndim(value) else value
    return "".join(curves) + resource(1, "ParticleProcessMaterial", **values)


@pytest.mark.parametrize("seed", range(24))
def test_a_random_material_moves_as_in_the_engine(seed):
    rng, is_flat, is_local = np.random.default_rng(seed), seed % 3 == 0, seed % 2 == 0
    material, origin, pace = (
        random_material(rng, is_flat),
        rng.uniform(-3, 3, 3),
        rng.uniform(0.5, 2),
    )
    own = AT_ONCE | {
        "process_material": "SubResource(1)",
        "local_coords": is_local,
        "speed_scale": pace,
    }
    if is_flat:  # where Godot turns an orbit's displacement by the node's rotation once too often
        degrees, origin[2] = rng.uniform(0, 360) * is_local, 0
        basis, kind = rotation(2, degrees), "GPUParticles2D"
        own |= {"position": vector(origin[:2]), "rotation": np.radians(degrees)}
    else:
        basis, kind = (
            rotation(0, rng.uniform(0, 90)) @ rotation(1, rng.uniform(0, 360)),
            "GPUParticles3D",
        )
        own |= {"transform": transform_3d(origin, basis), "draw_pass_1": "SubResource(2)"}
    name = tscn(BILLBOARD, written(material, is_flat), node("A", kind, "", amount=1, **own))
    position, velocity, scale, angle = played(material, basis, origin, 2, 1.2, is_local, is_flat)
    found, axes = state(name, 1.2 / pace), (1, -1 if is_flat else 1, 1)
    close(found.position[0], position * axes, 0.06)
    close(found.velocity[0], velocity * axes * pace, 0.15 * pace)
    close(found.size * found.stretch[0, 0], scale, 0.01)
    close((found.angle - (angle - degrees if is_flat else -angle) + 180) % 360, 180, 0.5)


def test_the_spread_is_two_angles():
    name = gpu_3d(own={"amount": 3000}, spread=60, flatness=1, **both("initial_velocity", 1))
    x, y, z = state(name, 0).velocity.T
    close(y, 0, 1e-9), assert_uniform(np.degrees(np.arctan2(z, x)), -60, 60)


def test_a_ring_with_a_cone_angle_tapers():
    ring = {"emission_ring_axis": "Vector3(0, 1, 0)", "emission_ring_inner_radius": 1}
    name = gpu_3d(own={"amount": 500}, emission_shape=6, emission_ring_cone_angle=45, **ring)
    x, y, z = state(name, 0).position.T
    close(np.hypot(x, z), 0.5 - y, 1e-5), assert_uniform((0.5 - y) ** 2)


def test_radial_velocity_from_a_point_takes_all_directions():
    name = gpu_3d(
        own={"amount": 2000}, particle_flag_disable_z=True, **both("radial_velocity", 100)
    )
    x, y, _ = state(name, 1).position.T
    close(np.hypot(x, y), 100, 1), assert_uniform(np.arctan2(y, x), -np.pi, np.pi)


@pytest.mark.parametrize(("strength", "distance"), [(1, 0.3), (10, 3)])
def test_turbulence_displaces_at_birth_by_its_noise_which_the_strength_scales(strength, distance):
    noise = {"turbulence_enabled": True, "turbulence_noise_strength": strength}
    name = gpu_3d(**noise, **both("turbulence_initial_displacement", 3))
    close(norm(state(name, 0).position), distance, 1e-5)


@pytest.mark.parametrize(
    ("kind", "extent"), [("Sphere", {"radius": 4}), ("Box", {"size": "Vector3(8, 20, 20)"})]
)
def test_an_attractor_pulls_the_more_the_nearer(kind, extent):
    pulling = {"transform": transform_3d((1, 0, 0)), "strength": 2, "attenuation": 2, **extent}
    name = gpu_3d(node("Pull", f"GPUParticlesAttractor{kind}3D", **pulling))
    close(state(name, 0.05).velocity[0], [2 * 0.75**2 * 0.05, 0, 0], 1e-3)
    name = gpu_3d(node("Pull", f"GPUParticlesAttractor{kind}3D", **pulling, cull_mask=2))
    close(state(name, 0.05).velocity, 0)


def ramped(texture=None, **gradient):
    ramp = resource(5, "GradientTexture1D", gradient="SubResource(4)", **texture or {})
    name = gpu_3d(
        resources=[resource(4, "Gradient", **gradient), ramp], color_ramp="SubResource(5)"
    )
    return (
        decoded(255 * state(name, 1).color[0, :3])
        * fxreel.load(name).emitters["Puff"].material.intensity
    )


def test_a_gradient_blends_in_its_colour_space_and_holds_8_bits():
    red_to_green = "PackedColorArray(1, 0, 0, 1, 0, 1, 0, 1)"
    close(ramped(colors=red_to_green, interpolation_color_space=1), [0.735, 0.735, 0], 0.01)
    bright = "PackedColorArray(4, 4, 0.5, 1, 4, 4, 0.5, 1)"
    close(ramped(colors=bright), [1, 1, 0.5], 0.01)
    close(ramped({"use_hdr": True}, colors=bright)[:2], [4, 4], 0.01)


def test_colours_on_a_canvas():
    process = resource(1, "ParticleProcessMaterial", color="Color(1, 0.5, 0.2, 1)")
    name = tscn(process, node("A", "GPUParticles2D", "", process_material="SubResource(1)"))
    close(state(name, 0).color[0] * 255, [255, 55, 8, 255], 0.5)
    name = cpu_2d(color="Color(1, 0.5, 0.2, 1)", **both("hue_variation", 0.3))
    close(state(name, 1).color[0], [1, 0.5, 0.2, 1])


def test_the_offset_curve_is_added_to_a_sheets_phase():
    cells = np.array([[(255, 0, 0), (0, 255, 0)]], np.uint8)
    Image.fromarray(cells.repeat(8, 0).repeat(8, 1)).save("cells.png")
    own = {
        "process_material": "SubResource(1)",
        "material": "SubResource(2)",
        "texture": "ExtResource(1)",
    }
    name = tscn(
        external(1, "Texture2D", "res://cells.png"),
        curve_texture(10, 0, 1),
        resource(
            1,
            "ParticleProcessMaterial",
            anim_offset_curve="SubResource(10)",
            gravity=vector([0] * 3),
        ),
        resource(2, "CanvasItemMaterial", particles_animation=True, particles_anim_h_frames=2),
        node("A", "GPUParticles2D", "", **own | AT_ONCE),
    )
    close([middle_pixel(name, time=time) for time in (0.9, 1.1)], cells[0])


def test_scale_over_velocity_has_three_axes():
    name = gpu_3d(
        resources=[curve_texture(10, (1, 1, 1), (1, 4, 1))],
        scale_over_velocity_curve="SubResource(10)",
        scale_over_velocity_max=10,
        **both("initial_velocity", 10),
    )
    close(state(name, 1).stretch[0], [1, 4], 1e-6)
