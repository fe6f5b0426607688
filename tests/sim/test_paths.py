"""Splines, homing, moving colliders and beams."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fxreel
from fxreel.editor.scrubbing import Scrubber
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.simulation import Simulation
from helpers import assert_uniform, close, emitter, family, norm, particles

KEYS = [[0, [0, 0, 0]], [1, [1, 2, 0]], [1.5, [3, 2, 1]], [4, [3, -1, 0]]]
CIRCLE = [[n, [np.cos(n * np.pi / 6), 0, np.sin(n * np.pi / 6)]] for n in (*range(12), 0)]
CIRCLE[-1][0] = 12


def curve(key="position", **value):
    form = getattr(fxreel.load({"emitters": {"a": {key: value}}}).emitters["a"], key)
    return lambda times: evaluate(form, times).T


def velocity(path, times, side=1):
    return (path(np.add(times, side * 1e-7)) - path(times)) * side / 1e-7


def test_a_spline_passes_through_its_keys_without_corners():
    path = curve(keys=KEYS, ease="spline")
    close(path([0, 1, 1.5, 4]), [point for _, point in KEYS])
    close(velocity(path, [1, 1.5]), velocity(path, [1, 1.5], -1), 1e-4)
    assert norm(velocity(path, [1, 1.5])).min() > 1
    parabola = curve(keys=[[t, [t, t * t, 0]] for t in (0, 1, 3, 3.5)], ease="spline")
    close(parabola([2.2]), [2.2, 4.84, 0])


def test_a_closed_spline_has_no_corner_where_it_loops():
    path = curve(keys=CIRCLE, ease="spline", loop=True)
    close(velocity(path, [12]), velocity(path, [12], -1), 1e-4)
    close(norm(path(np.linspace(0, 24, 99))), 1, 0.003)


@given(st.lists(st.floats(0, 9), min_size=2, max_size=6))
def test_a_single_number_never_overshoots(values):
    found = curve("size", keys=[[n * n, v] for n, v in enumerate(values)], ease="spline")(
        np.linspace(0, 25, 500)
    )
    assert min(values) - 1e-9 <= found.min() and found.max() <= max(values) + 1e-9


@pytest.mark.parametrize("ease", ["linear", "spline"])
def test_constant_speed_keeps_the_path_and_its_length(ease):
    times = np.linspace(0, 4, 8001)
    plain, paced = (
        curve(keys=KEYS, ease=ease, constant_speed=each)(times) for each in (False, True)
    )
    steps = norm(np.diff(paced, axis=0))
    close(np.quantile(steps, [0.001, 0.999]), norm(np.diff(plain, axis=0)).sum() / 8000, 0, 0.01)
    assert norm(paced[::400, None] - plain).min(axis=1).max() < 0.002
    close(paced[[0, -1]], plain[[0, -1]])


def test_things_turn_along_their_path_and_keep_that_at_rest():
    position = {"keys": KEYS, "ease": "spline"}
    times, path = [-1, 0.5, 1.2, 3, 5], curve(**position)
    emit = {"bursts": [{"time": time, "count": 1} for time in times]}
    state = particles(5, emit=emit, position=position, forward=[0, 1, 0], velocity=[0, 1, 0])
    expected = velocity(path, np.clip(times, 0, 4 - 1e-6))
    close(state.velocity, expected / norm(expected)[:, None], 1e-4)
    view = View.of(fxreel.load({"camera": {"position": position, "look_ahead": 2}}), 1.2)
    close(view.axes[2], state.velocity[2], 1e-4)
    cone = {"shape": "cone", "orbit": {"radius": 3, "speed": 90}, "forward": [0, 1, 0]}
    vertices = fxreel.simulate({"meshes": {"a": cone}}, 1).vertices["a"]
    close(vertices[vertices[:, 0].argmin()], [-0.5, 0, -3], 1e-6)  # its tip


def seek(target, strength, **more):
    return [{"type": "seek", "target": target, "strength": strength} | more]


@pytest.mark.parametrize("target", [[0, 1e8, 0], [-1e8, 0, 0]])
def test_seeking_turns_at_its_rate_and_keeps_the_speed(target):
    state = particles(0.5, velocity=[2, 0, 0], forces=seek(target, 120))
    close(state.velocity, [1, np.sqrt(3), 0], 1e-6)
    state = particles(3, velocity=[2, 0, 0], forces=seek(target, 120))
    close(state.velocity, np.divide(target, 5e7), 1e-6)


@pytest.mark.parametrize("speed", [4, 4000])
@pytest.mark.parametrize("die", [True, False])
def test_arrival_at_a_moving_thing_fires_once_on_its_sphere(speed, die):
    found = family(
        1.5,
        prey=emitter(position=[[0, [6, 0, 0]], [2, [4, 0, 0]]]),
        missile=emitter(
            velocity=[speed, 0, 0], forces=seek({"emitter": "prey"}, 0, radius=1, die=die)
        ),
        blast=emitter() | {"emit": {"from": "missile", "when": "arrival"}},
    )
    time = 5 / (speed + 1)
    close([found["blast"].age, found["blast"].position[:, 0]], [[1.5 - time], [speed * time]], 1e-8)
    assert (found["missile"].alive, found["blast"].alive) == (not die, 1)


def test_a_moving_wall_gives_twice_its_speed():
    wall = {"type": "plane", "normal": [1, 0, 0], "position": [[0, [-1, 0, 0]], [9, [26, 0, 0]]]}
    state = particles(1, colliders=[wall | {"bounce": 1}])
    close([state.velocity[0, 0], state.position[0, 0]], [6, 4])
    close(particles(1, colliders=[wall | {"bounce": 0}]).position, [2, 0, 0], 1e-6)


FAST = [[0.1, [-9, 0, 0]], [0.11, [9, 0, 0]]]


@pytest.mark.parametrize("others", [[], [{"type": "plane", "position": [0, -50, 0]}]])
def test_nothing_tunnels_through_a_thin_fast_paddle(others):
    paddle = {"type": "box", "size": [0.01, 9, 9], "position": FAST, "bounce": 0}
    state = particles(0.2, 500, shape={"type": "box"}, colliders=[*others, paddle])
    assert state.position[:, 0].min() > 9
    jumping = paddle | {"position": {"keys": FAST, "ease": "step"}}
    assert not particles(
        0.2, 500, shape={"type": "box"}, colliders=[*others, jumping]
    ).velocity.any()


def test_turning_and_growing_colliders_push():
    bat = {"type": "box", "size": [9, 0.02, 9], "rotation": [[0, [0, 0, -45]], [0.1, [0, 0, 45]]]}
    close(
        particles(0.06, position=[1, 0, 0], colliders=[bat | {"bounce": 1}]).velocity,
        [0, 10 * np.pi, 0],
        2.5,
    )
    ball = {"type": "sphere", "radius": [[0, 0.1], [1, 2.1]], "bounce": 0}
    close(norm(particles(1, 99, shape={"type": "sphere"}, colliders=[ball]).position), 2.1, 1e-6)
    lid = {"type": "plane", "normal": [[0, [0, 1, 0]], [1, [-1, 1, 0]]], "bounce": 0}
    x, y, _ = particles(1, position=[1, 0.1, 0], colliders=[lid]).position[0]
    assert -1e-9 <= y - x < 0.2


def test_a_shaken_box_keeps_all_that_is_in_it():
    keys = {"keys": [[0, [0, 0, 0]], [0.05, [3, 1, 0]], [0.1, [0, 0, 0]]], "loop": True}
    box = {
        "type": "box",
        "inside": True,
        "position": keys,
        "rotation": [[0, [0, 0, 0]], [1, [0, 0, 720]]],
    }
    assert abs(particles(0.5, 300, speed=3, colliders=[box]).position).max() <= 0.5 + 1e-9


BOLT = {"from": [-2, 0, 0], "to": [2, 0, 0], "jitter": {"strength": 0.3, "frequency": 10}}


def beam(time, effect=None, **settings):
    return (
        Simulation(fxreel.load({"beams": {"a": BOLT | settings}} | (effect or {})))
        .at(time)
        .beams["a"]
    )


def test_lightning_is_pinned_and_strikes_at_its_frequency():
    first, same, second = (beam(time).points[..., 0] for time in (0.1, 0.199, 0.2))
    close(first, same)
    close([first[:, [0, -1]], second[:, [0, -1]]], [[-2, 2], [0, 0], [0, 0]])
    close(first[0], np.linspace(-2, 2, 65))
    assert abs(first - second).max() > 0.05 and norm(first[1:, 32]) <= 0.3
    assert abs(beam(0.1, {"seed": 1}).points - beam(0.1).points).max() > 0.05


def test_each_octave_is_weaker_by_the_gain():
    jitter = {"strength": 1, "frequency": 1, "gain": 0.4}
    simulation = Simulation(
        fxreel.load({"step_rate": 1, "beams": {"a": BOLT | {"jitter": jitter}}})
    )
    points = np.array([simulation.at(n).beams["a"].points[1:, :, 0] for n in range(300)])
    for octave, middle in enumerate((32, 16, 8)):
        bend = points[..., middle] - (points[..., 0] + points[..., 2 * middle]) / 2
        close((bend**2).sum(axis=1).mean(), 2 / 3 * 0.16**octave, 0, 0.1)


def test_arc_reach_and_times():
    close(
        beam(0, jitter={"strength": 0}, bend=[0, 1, 0]).points[:, [16, 32], 0].T,
        [[-1, 0.75, 0], [0, 1, 0]],
    )
    timed = {"start": 1, "duration": 2, "reach": {"over_life": [[0, 0], [1, 1]]}}
    close(beam(1.5, **timed).points[0, -1], -1)
    assert [beam(time, **timed).along.size for time in (0.9, 1, 3)] == [0, 65, 0]
    assert fxreel.load({"duration": "auto", "beams": {"a": BOLT | timed}}).duration == 3


def test_branches_start_on_the_trunk_and_are_thinner():
    state = beam(0.3, branches=5, branch_width=0.4, branch_length=0.25)
    trunk, roots = state.points[..., 0], state.points[:, 0, 1:]
    close([np.interp(roots[0], trunk[0], trunk[axis]) for axis in (1, 2)], roots[1:])
    close([state.taper[0], state.taper[-1]], [[1, *[0.4] * 5], [1, *[0] * 5]])
    lengths = norm((state.points[:, -1, 1:] - roots).T)
    assert 0.4 <= lengths.min() < lengths.max() <= 1


def test_ends_follow_things_and_a_loop_repeats():
    scene = {
        "emitters": {"e": emitter(orbit={"radius": 2, "speed": 90})},
        "meshes": {"m": {"shape": "cube", "position": [0, 5, 0], "rotation": [0, 0, 90]}},
    }
    ends = {"from": {"emitter": "e"}, "to": {"mesh": "m", "offset": [1, 0, 0]}}
    close(beam(1, scene, **ends).points[:, [0, -1], 0].T, [[0, 0, -2], [0, 6, 0]])
    loop = {"loop": True, "duration": 1}
    close(beam(0.99, loop, start=-0.35).points, beam(0.01, loop, start=-0.35).points)
    with pytest.raises(fxreel.EffectError, match=r"beams\.a\.from\.emitter: there is no emitter"):
        beam(0, **ends)


def test_particles_are_born_along_it_while_it_shows():
    effect = {"beams": {"a": BOLT | {"start": 0.2, "stop": 0.29, "jitter": {"frequency": 0}}}}
    state = particles(1, effect=effect, emit={"rate": 10_000}, shape={"type": "beam", "beam": "a"})
    trunk = beam(0.25, effect).points[..., 0]
    assert state.alive == 900
    assert_uniform(state.position[:, 0], -2, 2)
    close(state.position[:, 1], np.interp(state.position[:, 0], trunk[0], trunk[1]))


def test_scrubbing_follows_an_edit_to_what_is_followed():
    scrubber = Scrubber()
    for x in (1, 2):
        emitters = {
            "end": emitter(position=[x, 3, 0]),
            "a": emitter(9, shape={"type": "beam", "beam": "b"}),
        }
        effect = fxreel.load(
            {"emitters": emitters, "beams": {"b": BOLT | {"to": {"emitter": "end"}}}}
        )
        scrubber.follow(effect)
        close(
            scrubber.emitters_at(0.5)["a"].position.T,
            fxreel.simulate(effect, 0.5).emitters["a"].position,
        )
