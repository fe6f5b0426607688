import numpy as np
import pytest

from fxreel.effects.schema.motion.forces import Force
from fxreel.effects.values.sections import kinds
from fxreel.sim.forces import turbulence
from helpers import assert_uniform, close, norm, particles

DT = 1 / 120
CLOUD = {"shape": {"type": "sphere"}, "speed": {"min": 1, "max": 3}}


def pushed(force, time=DT, **settings):
    draught = {"shape": {"type": "sphere", "radius": 2}, "speed": 1, "velocity": [0, 2, 0]}
    air = {"fluids": {"fluid": {"size": 8, "resolution": 8, "sources": [draught]}}}
    return particles(
        time, forces=[force], **({"effect": air} if force["type"] == "fluid" else {}), **settings
    )


def test_semi_implicit_euler_and_interpolation():
    def height(steps):
        return 2 * steps * DT - 10 * DT * DT * steps * (steps + 1) / 2

    settings = {"velocity": [0, 2, 0], "acceleration": [0, -10, 0]}
    close(particles(1, **settings).position, [0, height(120), 0])
    state = particles(1 + DT / 4, **settings)
    close(state.position[0, 1], 0.75 * height(120) + 0.25 * height(121))
    close(state.velocity[0, 1], 2 - 10 * (1 + DT / 4))
    close(particles(1, effect={"step_rate": 1}, **settings).position[0, 1], -8)


def test_speed_velocity_and_acceleration_are_random_per_particle():
    assert_uniform(norm(particles(count=3000, speed={"min": 1, "max": 4}).velocity), 1, 4)
    spread = {"min": [-1, 0, 2], "max": [1, 0, 5]}
    for state in (particles(1, 3000, velocity=spread), particles(1, 3000, acceleration=spread)):
        assert_uniform(state.velocity[:, 0], -1, 1)
        assert_uniform(state.velocity[:, 2], 2, 5)
        assert abs(np.corrcoef(state.velocity[:, 0], state.velocity[:, 2])[0, 1]) < 0.06


@pytest.mark.parametrize("kind", [kind for kind in kinds(Force) if kind != "flock"])
def test_every_force_works_alone_and_treats_particles_one_by_one(kind):
    few, many = (
        pushed({"type": kind} | kinds(Force)[kind].example, 0.5, count=count, **CLOUD)
        for count in (10, 200)
    )
    assert norm(few.position - particles(0.5, 10, **CLOUD).position).max() > 0.01
    assert (few.position == many.position[:10]).all()


@pytest.mark.parametrize("kind", kinds(Force))
def test_every_strength_can_be_keyed_follow_life_or_be_random(kind):
    def end(strength):
        return pushed(
            {"type": kind, "strength": strength} | kinds(Force)[kind].example,
            0.5,
            count=9,
            lifetime=2,
            **CLOUD,
        ).position

    close(end({"keys": [[0, 2], [2, 0.2]]}), end({"over_life": [[0, 2], [1, 0.2]]}))
    close(end({"min": 0.2, "max": 0.2}), end(0.2))
    assert norm(end({"keys": [[0, 2], [2, 0.2]]}) - end(2)).max() > 5e-4  # seek: degrees


def test_gravity_drag_and_wind_follow_their_closed_forms():
    close(pushed({"type": "gravity"}, 2).velocity, [0, -19.62, 0])
    ramp = {"type": "gravity", "strength": [[0, 0], [2, 4]], "direction": [3, 0, 4]}
    close(pushed(ramp, 2).velocity, [2.4, 0, 3.2])
    stream = pushed({"type": "drag", "strength": 3}, 1, emit={"rate": 77}, velocity=[5, 0, 0])
    close(stream.velocity[:, 0], 5 * np.exp(-3 * stream.age))
    wind = {"type": "wind", "strength": 2, "velocity": [0, 0, 4]}
    close(pushed(wind, 1).velocity, [0, 0, 4 * (1 - np.exp(-2))])


def test_a_huge_drag_stops_particles_rather_than_reversing_them():
    close(pushed({"type": "drag", "strength": 1e6}, 0.1, velocity=[5, 0, 0]).velocity, 0)


@pytest.mark.parametrize(
    ("force", "acceleration"),
    [
        ({"type": "radial"}, [0.6 * 8, 0.8 * 8, 0]),
        ({"type": "tangential"}, [0, 0, -8]),
        ({"type": "tangential", "axis": [0, 0, 1]}, [-0.8 * 8, 0.6 * 8, 0]),
        ({"type": "attractor", "radius": 1e-6}, [-0.6 * 8 / 25, -0.8 * 8 / 25, 0]),
        ({"type": "attractor", "radius": 12}, [-3 * 8 / 13**3, -4 * 8 / 13**3, 0]),
        ({"type": "radial", "position": [13, 0, 0]}, [0, 8, 0]),
    ],
)
def test_forces_with_a_centre(force, acceleration):
    shape = {"type": "point", "position": [3, 4, 0]}
    state = pushed(force | {"strength": 8}, position=[10, 0, 0], shape=shape)
    close(state.velocity / DT, acceleration)


def test_speed_limit_keeps_direction_and_spares_the_slow():
    free, capped = (
        particles(1, 99, **CLOUD),
        pushed({"type": "speed_limit", "strength": 2}, 1, count=99, **CLOUD),
    )
    close(capped.velocity, free.velocity * np.minimum(1, 2 / norm(free.velocity))[:, None])


def test_a_vortex_orbits_on_exact_circles_and_can_pull():
    vortex = {"type": "vortex", "strength": 5, "radius": 4, "position": [0, 0, 0], "grip": 1e6}
    state = pushed(vortex, 2, position=[3, 0, 0], velocity=[0, 1, 0])
    close(state.position, [3 * np.cos(2), 2, -3 * np.sin(2)], 1e-4)  # 5 / hypot(3, 4) rad/s
    sideways = pushed(vortex | {"axis": [0, 0, 1], "pull": 2}, position=[3, 0, 0])
    close(sideways.velocity, [-1.2, 3, 0], 0.02)
    slow = pushed(vortex | {"grip": 2}, position=[3, 0, 0])
    close(slow.velocity[0, 2], -3 * (1 - np.exp(-2 * DT)), 1e-5)


def stirred(count=4000, time=DT, effect=None, **settings):
    box = {"type": "box", "size": 40}
    force = {"type": "turbulence"} | settings
    emit = {"bursts": [{"time": time - DT, "count": count}]}
    return pushed(force, time, emit=emit, shape=box, effect=effect).velocity / DT


def test_turbulence_has_its_strength_no_drift_and_changes_in_time():
    push = stirred(strength=3, octaves=3)
    close(np.sqrt((push**2).sum(axis=1).mean()), 3, 0.1)
    close(push.mean(axis=0), 0, 0.1)
    close(stirred(time=1, frequency=0), stirred(frequency=0), 1e-6)
    for other in (stirred(time=1), stirred(seed=1), stirred(effect={"seed": 1})):
        assert norm(other - stirred()).mean() > 0.5


def gradients(scale=1.0, octaves=2, roughness=0.5):
    field = turbulence.field(0, 0, scale, octaves, roughness, 0.5)
    points = np.random.default_rng(0).uniform(-30, 30, (3, 3000))
    steps = 1e-6 * np.eye(3)[..., None]
    return np.array([(field.at(points + d, 0.3) - field.at(points - d, 0.3)) / 2e-6 for d in steps])


def test_turbulence_is_free_of_divergence():
    close(np.trace(gradients()), 0, 1e-4)
    assert gradients().std() > 1


def test_turbulence_gets_finer_with_size_octaves_and_gain():
    close(gradients(scale=0.5).std() / gradients().std(), 2, 0.1)
    assert gradients(octaves=1).std() < gradients().std() < gradients(roughness=1).std()
    assert (
        len({stirred(5, **s).tobytes() for s in ({}, {"size": 2}, {"octaves": 1}, {"gain": 1})})
        == 4
    )


def test_keyed_rotation_and_scale_transform_spawns():
    state = particles(
        1,
        emit={"rate": 2},
        shape={"type": "point", "position": [1, 0, 0]},
        velocity=[1, 0, 0],
        rotation={"keys": [[0, [0, 0, 0]], [1, [0, 0, 180]]]},
        scale={"keys": [[0, 1], [1, 3]]},
    )
    close(state.position, [[0, 2.5, 0], [-3, 0, 0]])
    close(state.velocity, [[0, 1, 0], [-1, 0, 0]])


def test_orbit_and_inherited_velocity():
    orbit = {"radius": 2, "speed": 90, "phase": 90}
    state = particles(1, emit={"rate": 1}, position=[0, 5, 0], orbit=orbit, inherit_velocity=-1)
    close(state.position, [-2, 5, 0])
    close(state.velocity, [0, 0, -np.pi])
    spiral = {"radius": [[0, 0], [2, 4]], "speed": 0, "rotation": [0, 0, 90]}
    close(particles(1, emit={"rate": 1}, orbit=spiral, inherit_velocity=1).velocity, [0, 2, 0])
    path = {"keys": [[0, [0, 0, 0]], [2, [8, 0, 0]]], "ease": "smooth"}
    close(particles(1, emit={"rate": 1}, position=path, inherit_velocity=0.5).velocity, [3, 0, 0])


def test_local_particles_move_with_the_emitter():
    settings = {
        "position": {"keys": [[0, [0, 0, 0]], [1, [0, 0, 6]]]},
        "rotation": {"keys": [[0, [0, 0, 0]], [1, [0, 0, 90]]]},
        "emit": {"rate": 33},
        "velocity": [2, 0, 0],
    }
    state = particles(1, space="local", **settings)
    close(state.position, np.c_[0 * state.age, 2 * state.age, 0 * state.age + 6])
    close(state.velocity, np.c_[-np.pi * state.age, 0 * state.age + 2, 0 * state.age + 6], 0.03)
    assert particles(1, **settings).position[0, 2] < 0.2
    swelling = {"scale": [[0, 1], [1, 4]], "shape": {"type": "point", "position": [1, 0, 0]}}
    close(particles(1, space="local", **swelling).position, [4, 0, 0])
