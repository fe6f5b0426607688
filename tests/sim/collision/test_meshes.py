import numpy as np
import pytest

import fxreel
from fxreel.sim.simulation import Simulation
from helpers import close, emitter, norm, particles, write
from models import arm

AGAINST = {"type": "mesh", "mesh": "m"}
SPRAY = {"shape": {"type": "sphere", "radius": 0.2, "random_direction": 1}}


def inside(mesh, time, count=200, collider=None, **settings):
    colliders = [AGAINST | {"bounce": 1} | (collider or {})]
    return particles(time, count, {"meshes": {"m": mesh}}, colliders=colliders, **settings)


@pytest.mark.parametrize("radius_scale", [0, 1])
@pytest.mark.parametrize("speed", [3, 900])
def test_a_cube_of_triangles_bounces_as_a_box_does(speed, radius_scale):
    place, keys = (
        {"rotation": [10, 20, 30], "position": [0.1, 0, 0]},
        {"radius_scale": radius_scale},
    )
    settings = SPRAY | {"speed": speed, "size": 0.2}
    found = inside(
        {"shape": "cube", "scale": [2, 1, 3]} | place, 3 / speed, collider=keys, **settings
    )
    box = {"type": "box", "size": [2, 1, 3], "inside": True, "bounce": 1} | place | keys
    expected = particles(3 / speed, 200, colliders=[box], **settings)
    close(found.position, expected.position, 1e-3)
    close(found.velocity, expected.velocity, 1e-3 * speed)


TURNING = {
    "position": [[0, [0, 0, 0]], [0.5, [9, 3, 0]]],
    "rotation": [[0, [0, 0, 0]], [0.5, [200, 500, 0]]],
}
SQUEEZED = {"scale": [[0, 2], [0.25, [4, 1, 3]], [0.5, 2]]}


@pytest.mark.parametrize("radius_scale", [0, 1])
@pytest.mark.parametrize("bounce", [0, 0.9])
@pytest.mark.parametrize(
    "motion",
    [{}, TURNING, SQUEEZED, TURNING | SQUEEZED],
    ids=["still", "turning", "squeezed", "both"],
)
@pytest.mark.parametrize("shape", ["sphere", "cube"])
def test_nothing_leaves_a_closed_mesh(shape, motion, bounce, radius_scale):
    mesh, keys = (
        {"shape": shape, "scale": 2} | motion,
        {"bounce": bounce, "radius_scale": radius_scale},
    )
    settings = SPRAY | {"speed": {"min": 0, "max": 60}, "acceleration": [0, -20, 0], "size": 0.1}
    effect = {"meshes": {"m": mesh}, "step_rate": 40}
    state = particles(0.5, 300, effect, colliders=[AGAINST | keys], **settings)
    distances = norm(state.position - ([9, 3, 0] if "position" in motion else 0))
    assert 0.8 < distances.max() < (1 if shape == "sphere" else 3**0.5)


def test_a_particle_slides_over_seams_and_rests_without_jitter():
    floor = {"shape": "disc", "scale": 40}
    settings = {
        "position": [-3, 0.3, 1],
        "velocity": [3, 0, 0],
        "acceleration": [0, -10, 0],
        "size": 0.5,
    }
    state = inside(floor, 2, 1, {"bounce": 0, "radius_scale": 1}, **settings)
    close(np.c_[state.position, state.velocity], [3, 0.25, 1, 3, 0, 0], 1e-5)


def test_a_sphere_glances_off_an_edge():
    settings = {"position": [0.5 + 0.5**0.5 / 4, 1, 0], "velocity": [0, -2, 0], "size": 0.5}
    close(
        inside({"shape": "plane"}, 1, 1, {"radius_scale": 1}, **settings).velocity, [2, 0, 0], 1e-6
    )


def test_a_moving_wall_strikes_particles_whenever_they_are_born():
    wall = {"shape": "plane", "scale": 9, "position": [[0, [0, -1, 0]], [1, [0, 49, 0]]]}
    effect = {"meshes": {"m": wall}, "step_rate": 20}
    rain = emitter(
        emit={"rate": 200, "stop": 0.39}, position=[0, 19, 0], colliders=[AGAINST | {"bounce": 0.5}]
    )
    state = fxreel.simulate(effect | {"emitters": {"a": rain}}, 0.6).emitters["a"]
    close(state.velocity, [0, 75, 0], 1e-3)
    close(state.position[:, 1], 19 + 75 * 0.2, 1e-3)


def test_a_skinned_mesh_pushes_what_is_in_its_way():
    mesh = {"file": arm().save("arm.glb"), "animation": {"clip": "slide"}, "rotation": [0, 0, 0]}
    close(inside(mesh, 0.5, 1, position=[0.2, 1, 1], velocity=[2, 0, -4]).velocity, [2, 0, 4], 1e-6)
    close(inside(mesh, 0.5, 1, position=[0.2, 1, 1], velocity=[0, 0, -4]).velocity, [0, 0, -4])


def test_a_mesh_collides_while_it_shows_and_where_its_offset_puts_it():
    def height(mesh, **keys):
        return inside(
            {"shape": "plane"} | mesh, 1, 1, keys, position=[0, 1, 0], velocity=[0, -2, 0]
        ).position[0, 1]

    close([height({}), height({"start": 0.6}), height({}, position=[0, 0.5, 0])], [1, -1, 2], 1e-5)


def test_solid_text_stops_what_falls_on_its_letters():
    word = {"shape": {"type": "text", "text": "T", "height": 2, "depth": 1}}
    line = {"type": "line", "length": 4, "mode": "spread"}
    state = inside(word, 1, 41, {"bounce": 0}, shape=line, position=[0, 2, 0], velocity=[0, -9, 0])
    x, y, _ = state.position.T
    close(y[abs(x) < 0.6], 1, 1e-5)
    close(y[abs(x) > 1], -7)


def test_the_work_for_a_particle_does_not_grow_with_the_triangles():
    from fxreel.sim.collision.triangles import _Hierarchy, _median_split_order

    x, z = np.indices((200, 200)).reshape(2, -1)
    corners = np.array([[x + a, 0 * x, z + b] for a, b in ((0, 0), (1, 0), (0, 1))], float)
    corners = corners[..., _median_split_order(corners.sum(axis=0))]
    boxes = _Hierarchy.of(corners, corners).boxes
    point = np.array([77.3, 0, 101.6])[:, None]
    assert ((boxes[:, 0] <= point) & (point <= boxes[:, 1])).all(axis=1).sum() <= 8


def test_a_copy_of_a_simulation_goes_on_alike():
    write("a.obj", "v -9 0 -9\nv 9 0 -9\nv 0 0 9\nf 1 2 3\n")
    falling = emitter(50, speed=3, position=[0, 1, 0], acceleration=[0, -9, 0], colliders=[AGAINST])
    simulation = Simulation(
        fxreel.load({"meshes": {"m": {"file": "a.obj"}}, "emitters": {"a": falling}})
    )
    simulation.advance(0.3)
    assert simulation.copy().at(1).hash == simulation.at(1).hash


def plume(colliders, mesh):
    source = {
        "shape": {"type": "sphere", "radius": 0.25, "position": [0, -0.6, 0]},
        "smoke": 2,
        "heat": 2,
    }
    fluid = {
        "size": 2,
        "resolution": 32,
        "sources": [source],
        "colliders": colliders,
        "closed": ["all"],
    }
    return fxreel.simulate({"fluids": {"f": fluid}, "meshes": {"m": mesh}}, 1.5).fluids["f"]


def test_a_fluid_flows_round_a_mesh_and_not_through_a_sheet():
    ball = {"shape": "sphere", "scale": 0.7, "position": [0, 0.1, 0]}
    free, blocked = plume([], ball).smoke, plume([AGAINST], ball).smoke
    assert free[14:18, 15:20, 14:18].mean() > 0.3 and blocked[14:18, 15:20, 14:18].max() < 0.01
    assert blocked[:, 14:].sum() > 100
    lidded = plume([AGAINST], {"shape": "plane", "scale": 500, "rotation": [0, 30, 5]}).smoke
    assert lidded[:, 20:].max() < 0.01 < lidded[:, :14].mean()


def test_a_moving_mesh_drags_the_fluid_along():
    paddle = {"shape": "cube", "scale": 0.5, "position": [[1, [-0.5, 0.3, 0]], [2, [0.5, 0.3, 0]]]}
    close(plume([AGAINST], paddle).velocity[20, 20, 16], [1, 0, 0], 0.01)
