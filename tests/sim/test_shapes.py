import numpy as np
import pytest

from fxreel.effects.schema.motion.shapes import Shape
from fxreel.effects.values.sections import kinds
from helpers import BEAM, assert_uniform, close, norm, particles, save_image, write

# A unit square facing +z, and a triangle of three times its area facing +y.
MODEL = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\nv 2 0 0\nv 5 0 0\nv 2 0 -2\nf 5 6 7\n"


def sample(kind, count=6000, **shape):
    state = particles(count=count, effect=BEAM, speed=1, shape={"type": kind} | shape)
    return state.position, state.velocity


def azimuth(vectors):
    return np.degrees(np.arctan2(-vectors[:, 2], vectors[:, 0]) + 1e-12) % 360


@pytest.fixture(params=kinds(Shape))
def any_shape(request):
    assets = {"image": save_image("a.png", [[[255, 0, 0]]]), "mesh": write("a.obj", MODEL)}
    kind = request.param
    needed = {"file": assets[kind]} if kind in assets else kinds(Shape)[kind].example
    return {"kind": kind, "count": 500} | needed


def test_every_shape_gives_unit_directions(any_shape):
    for fraction in (0, 0.5):
        close(norm(sample(**any_shape, random_direction=fraction, scale=[1, 2, 3])[1]), 1)


def test_every_shape_is_scaled_then_rotated_then_translated(any_shape):
    position, direction = sample(**any_shape)
    moved, turned = sample(**any_shape, scale=2, rotation=[90, 90, 0], position=[1, 2, 3])
    matrix = np.array([[0, 1, 0], [0, 0, -1], [-1, 0, 0]])  # 90 about x, then 90 about y
    close(moved, 2 * position @ matrix.T + [1, 2, 3])
    close(turned, direction @ matrix.T)


def test_every_shape_takes_random_directions_and_positions(any_shape):
    position, direction = sample(**any_shape, random_direction=1, random_position=2)
    assert_uniform(direction[:, 0], -1, 1)
    assert_uniform(norm(position - sample(**any_shape)[0]) ** 3, 0, 8)


def test_point_is_uniform_over_all_directions():
    position, direction = sample("point")
    close(position, 0)
    for component in direction.T:
        assert_uniform(component, -1, 1)


def test_box_volume():
    position, direction = sample("box", size=[2, 4, 6])
    for component, half in zip(position.T, (1, 2, 3), strict=True):
        assert_uniform(component, -half, half)
    close(direction, [0, 1, 0])


def test_box_faces_by_area():
    position, direction = sample("box", size=[2, 4, 3], scale=[1, 1, 2], emit_from="face")
    on_face = np.isclose(abs(position), [1, 2, 3])
    assert (on_face.sum(axis=1) == 1).all()
    close(on_face.mean(axis=0), np.array([24, 12, 8]) / 44, 0.02)
    close(direction, on_face * np.sign(position))
    assert_uniform(position[on_face[:, 0], 2], -3, 3)


def test_box_edges_by_length():
    position, _ = sample("box", size=[2, 4, 6], emit_from="edge")
    free = ~np.isclose(abs(position), [1, 2, 3])
    assert (free.sum(axis=1) == 1).all()
    close(free.mean(axis=0), [1 / 6, 2 / 6, 3 / 6], 0.02)
    assert len(np.unique(np.where(free, 0, np.sign(position)), axis=0)) == 12


def test_sphere_volume_surface_and_hemisphere():
    position, direction = sample("sphere", radius=2)
    assert_uniform(norm(position) ** 3, 0, 8)
    close(direction, position / norm(position)[:, None])
    position, _ = sample("sphere", radius=2, emit_from="surface", hemisphere=True)
    close(norm(position), 2)
    assert_uniform(position[:, 1], 0, 2)


def test_a_flattened_sphere_and_circle_stay_uniform():
    position, _ = sample("sphere", emit_from="surface", scale=[1, 1e-4, 1])
    assert_uniform(norm(position) ** 2)
    position, _ = sample("circle", emit_from="edge", scale=[1, 1, 1e-4])
    assert_uniform(position[:, 0], -1, 1)


def test_cone_is_uniform_over_its_disc_and_solid_angle():
    position, direction = sample("cone", angle=60, radius=2)
    assert_uniform(norm(position) ** 2, 0, 4)
    assert_uniform(direction[:, 1], 0.5, 1)
    position, direction = sample("cone", angle=60, radius=2, emit_from="edge")
    close(np.c_[norm(position), direction[:, 1]], [2, 0.5])


def test_circle_and_line():
    position, direction = sample("circle", radius=3)
    assert_uniform(norm(position) ** 2, 0, 9)
    close(direction, position / norm(position)[:, None] * [1, 0, 1])
    position, direction = sample("line", length=4)
    assert_uniform(position[:, 0], -2, 2)
    close(np.c_[position[:, 1:], direction], [0, 0, 0, 1, 0])
    close(sample("line", 5, length=4, mode="spread")[0][:, 0], [-2, -1, 0, 1, 2])


@pytest.mark.parametrize("kind", ["sphere", "cone", "circle"])
def test_arcs_run_from_x_towards_minus_z(kind):
    assert_uniform(azimuth(sample(kind, radius=1, arc=100)[0]), 0, 100)
    close(azimuth(sample(kind, 4, radius=1, mode="spread")[0]), [0, 90, 180, 270])
    close(azimuth(sample(kind, 4, radius=1, mode="spread", arc=90)[0]), [0, 30, 60, 90])
    for mode, expected in (("loop", [40, 80, 30, 70, 20]), ("ping_pong", [40, 80, 60, 20, 20])):
        shape = {"type": kind, "radius": 1, "arc": 90, "mode": mode, "arc_speed": 40}
        close(azimuth(particles(5, emit={"rate": 1}, shape=shape).position), expected, 1e-6)


def test_image_spawns_on_opaque_pixels_in_their_colours():
    red, faint, clear = [255, 0, 0, 255], [0, 0, 255, 102], [0, 255, 0, 0]
    shape = {
        "type": "image",
        "file": save_image("a.png", [[red, clear], [clear, faint]]),
        "width": 4,
    }
    state = particles(count=2000, shape=shape, color=[0.5, 1, 1])
    assert_uniform(state.position[:, 0], -2, 0)
    assert_uniform(state.position[:, 1], 0, 2)
    close(state.color, [0.5, 0, 0, 1])
    state = particles(count=2000, shape=shape | {"threshold": 0.3})
    close(state.color[state.position[:, 0] > 0], [0, 0, 1, 0.4], 1e-6)


@pytest.mark.parametrize(
    ("mode", "order"), [("loop", [0, 1, 2, 0, 1, 2, 0]), ("ping_pong", [0, 1, 2, 1, 0, 1, 2])]
)
def test_mesh_vertices_in_the_files_order(mode, order):
    text = "v 0 0 0\nv 1 0 0\nv 2 1 0\nvn 0 3 0\nvn 1 0 0\nf 3//2 1//1 2//1\n"
    shape = {"type": "mesh", "file": write("a.obj", text), "mode": mode}
    state = particles(0.7, emit={"rate": 10}, shape=shape, speed=1)
    normals = np.array([[0, 1, 0], [0, 1, 0], [1, 0, 0]])[order]
    close(state.velocity, normals)
    close((state.position - normals * state.age[:, None])[:, 0], order)


def test_mesh_at_random_vertices_and_by_area():
    position, _ = sample("mesh", file=write("a.obj", MODEL))
    close(np.unique(position, axis=0, return_counts=True)[1] / 6000, 1 / 7, 0.02)
    position, direction = sample("mesh", file="a.obj", emit_from="surface", scale=[1, 3, 1])
    square = position[:, 0] <= 1
    close(square.mean(), 0.5, 0.02)
    assert_uniform(position[square, 1], 0, 3)
    close(direction, np.where(square[:, None], [0, 0, 1], [0, 1, 0]))
    close(position[~square].mean(axis=0), [3, 0, -2 / 3], 0.04)
