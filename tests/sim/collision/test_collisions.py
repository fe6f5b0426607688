import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fxreel
from fxreel.effects.schema.motion.colliders import Collider
from fxreel.effects.values.sections import kinds
from fxreel.sim.collision import self_collision
from fxreel.sim.simulation import Simulation
from helpers import close, emitter, family, norm, particles

TOPS = {"plane": {}, "sphere": {"position": [0, -1, 0]}, "box": {"position": [0, -0.5, 0]}}
FALL = {"position": [0, 1, 0], "acceleration": [0, -10, 0]}


@pytest.fixture(params=[kind for kind in kinds(Collider) if kind != "mesh"])
def floor(request):
    """Each kind of collider, with its top at the origin. Meshes have a file of their own."""
    return {"type": request.param} | TOPS[request.param]


@pytest.mark.parametrize("speed", [7, 1e3, 1e8])
def test_restitution_holds_at_any_speed(floor, speed):
    state = particles(
        0.2, position=[0, 1, 0], velocity=[0, -speed, 0], colliders=[floor | {"bounce": 0.25}]
    )
    close(state.velocity, [0, speed / 4, 0], rtol=1e-6)
    close(state.position[0, 1], (0.2 * speed - 1) / 4, rtol=1e-6)


def test_a_killing_collider_kills_at_the_point_and_time_of_impact(floor):
    parent = emitter(position=[0, 1, 0], velocity=[0, -7, 0], colliders=[floor | {"die": True}])
    before, after = (family(t, p=parent, a=emitter(emit={"from": "p"})) for t in (0.142, 0.143))
    close(before["p"].position, [0, 1 - 7 * 0.142, 0])
    assert after["p"].alive == 0
    close(np.c_[after["a"].position, after["a"].age], [0, 0, 0, 0.143 - 1 / 7])


@pytest.mark.parametrize("bounce", [0, 0.5, 0.9])
def test_a_resting_particle_does_not_jitter(floor, bounce):
    settings = FALL | {"size": 0.5, "colliders": [floor | {"bounce": bounce, "radius_scale": 1}]}
    simulation = Simulation(fxreel.load({"emitters": {"a": emitter(**settings)}}))
    for time in (9, 9.004, 9.0125):
        state = simulation.at(time).emitters["a"].arrays()
        close(np.c_[state["position"], state["velocity"]], [0, 0.25, 0, 0, 0, 0], 1e-12)


def test_a_perfect_bounce_under_gravity_keeps_its_energy():
    def energy(time):
        state = particles(time, colliders=[{"type": "plane", "bounce": 1}], **FALL)
        return (state.velocity[0, 1] - 10 / 240) ** 2 / 2 + 10 * state.position[0, 1]

    close(energy(30), energy(0))


@given(st.floats(0.1, 1e4), st.sampled_from(["box", "sphere"]), st.floats(0, 0.3))
def test_nothing_leaves_a_container_and_a_bounce_of_1_keeps_the_speed(speed, kind, time):
    wall = {"type": kind, "inside": True, "bounce": 1} | (
        {"size": [2, 1, 3]} if kind == "box" else {}
    )
    state = particles(
        time,
        60,
        speed=speed,
        shape={"type": "sphere", "radius": 0.4, "random_direction": 1},
        colliders=[wall],
    )
    distance = (
        (abs(state.position) / [1, 0.5, 1.5]).max(axis=1) if kind == "box" else norm(state.position)
    )
    assert distance.max() <= 1 + 1e-9
    close(norm(state.velocity), speed, rtol=1e-9)


def test_nothing_tunnels_through_a_thin_rotated_wall_or_a_wedge():
    fan = {"position": [-3, 0, 0], "rotation": [0, 0, -90], "shape": {"type": "cone", "angle": 15}}
    wall = {"type": "box", "size": [50, 0.001, 50], "rotation": [0, 0, 90]}
    assert particles(0.5, 300, speed=1e5, colliders=[wall], **fan).position[:, 0].max() < 0
    wedge = [{"type": "plane", "normal": [-0.1, side, 0], "bounce": 1} for side in (1, -1)]
    x, y, _ = particles(0.05, 300, speed=500, colliders=wedge, **fan).position.T
    assert (abs(y) <= -0.1 * x + 1e-9).all()


@pytest.mark.parametrize("step_rate", [120, 480])
def test_friction_stops_a_slide_where_coulomb_says(step_rate):
    state = particles(
        2,
        velocity=[4, 0, 0],
        acceleration=[0, -10, 0],
        colliders=[{"type": "plane", "friction": 0.5}],
        effect={"step_rate": step_rate},
    )
    close(state.position, [4**2 / (2 * 0.5 * 10), 0, 0], 0.02)
    close(state.velocity, 0)


def test_a_particle_slides_off_a_box_and_round_a_bowl():
    table = {"type": "box", "position": [0, -0.5, 0]}
    state = particles(1, velocity=[1, 0, 0], acceleration=[0, -10, 0], colliders=[table])
    close(state.position, [1, -5 * 0.5**2, 0], 0.07)
    bowl = {"type": "sphere", "inside": True, "bounce": 0}
    state = particles(0.593, position=[1, 0, 0], acceleration=[0, -10, 0], colliders=[bowl])
    close(state.position, [0, -1, 0], 0.05)  # a quarter of a pendulum's swing from level


def test_a_particle_born_inside_is_moved_to_the_surface(floor):
    close(particles(0.1, position=[0, -0.1, 0], colliders=[floor]).position, 0)


def pair(time, outcome, **settings):
    """Two spheres that fly at each other from x = -1 and x = 1."""
    shape = {"type": "circle", "emit_from": "edge", "mode": "spread"}
    return particles(
        time, 2, shape=shape, on_touch=outcome, **({"size": 0.5, "speed": -1} | settings)
    )


def test_touching_spheres_die_at_the_time_of_impact():
    assert [pair(t, "die").alive for t in (0.749, 0.751)] == [2, 0]
    assert pair(1, "none").alive == 2
    assert pair(0.1, "die", speed=-1e4).alive == 0


def test_touching_spheres_swap_velocities():
    state = pair(1.5, "bounce")
    close(state.velocity[:, 0], [1, -1])
    close(state.position[:, 0], [1, -1], 0.01)


GAS = {
    "shape": {"type": "box", "size": 4, "random_direction": 1},
    "size": {"min": 0.01, "max": 0.5},
}


def test_bouncing_conserves_momentum_and_energy():
    before, after = (particles(t, 400, speed=2, on_touch="bounce", **GAS) for t in (0, 0.5))
    mass = before.size[:, None] ** 3
    assert (norm(after.velocity - before.velocity) > 0.01).mean() > 0.5
    close((mass * after.velocity).sum(axis=0), (mass * before.velocity).sum(axis=0))
    close((mass * after.velocity**2).sum(), (mass * before.velocity**2).sum())


def test_the_grid_broad_phase_matches_brute_force():
    start = particles(0, 500, **GAS)
    gaps = norm(start.position[:, None] - start.position) - (start.size[:, None] + start.size) / 2
    alone = (gaps + 9 * np.eye(500)).min(axis=1) >= 0
    assert 100 < alone.sum() < 400
    assert particles(0.05, 500, on_touch="die", **GAS).id.tolist() == np.flatnonzero(alone).tolist()


@pytest.mark.parametrize("spread", [0, 12])
def test_the_pairs_examined_grow_with_n_not_its_square(spread):
    centres = np.random.default_rng(0).uniform(0, spread, (3, 100_000))
    pairs = sum(len(a) for a, _ in self_collision._neighbours(centres, np.full(100_000, 0.05)))
    assert 0 < pairs <= self_collision.MAX_NEIGHBOURS * 100_000


def test_boxes_on_the_ground_stop_a_slide_and_seams_neither_snag_nor_leak():
    sliding = {"position": [-3, 0, 0], "velocity": [2, 0, 0], "acceleration": [0, -10, 0]}
    crate = {"type": "box", "position": [0, 0.5, 0], "bounce": 1}
    close(particles(2, colliders=[{"type": "plane"}, crate], **sliding).position, [-2, 0, 0], 1e-6)
    tiles = [{"type": "box", "size": [4, 1, 4], "position": [x, -0.5, 0]} for x in (-2, 2)]
    close(particles(3, colliders=tiles, **sliding).position, [3, 0, 0], 1e-6)
    close(particles(3, colliders=tiles, **FALL).position, 0)


@pytest.mark.parametrize(
    ("position", "colliders"),
    [
        ([1, 0, 0], [{"type": "sphere", "inside": True}]),
        ([0, 0, 0], [{"type": "plane", "normal": [side, 0.2, 0]} for side in (1, -1)]),
    ],
)
def test_sliding_in_a_bowl_or_resting_in_a_wedge_is_no_collision(position, colliders):
    parent = emitter(position=position, acceleration=[0, -10, 0], colliders=colliders)
    assert family(4, p=parent, a=emitter(emit={"from": "p", "when": "collision"}))["a"].born <= 2


def test_bouncing_off_each_other_keeps_the_shared_motion():
    gas = {"shape": {"type": "box", "random_direction": 1}, "speed": 1, "velocity": [10, 0, 0]}
    free, touching = (particles(0.5, 300, on_touch=how, **gas) for how in ("none", "bounce"))
    close(touching.position.mean(axis=0), free.position.mean(axis=0))
    assert particles(0.1, 99, size=0, on_touch="die").alive == 99
