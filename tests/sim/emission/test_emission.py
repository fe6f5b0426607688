import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fxreel
from helpers import assert_uniform, burst, close, emitter, family, particles


@given(st.integers(1, 4000), st.integers(0, 300), st.sampled_from([7, 30, 120]))
def test_rate_is_exact_with_fractions_carried(tenths, hundredths, step_rate):
    state = particles(hundredths / 100, emit={"rate": tenths / 10}, effect={"step_rate": step_rate})
    assert state.born == state.alive == tenths * hundredths // 1000


def test_particles_spawn_at_sub_step_times_and_positions():
    path = {"keys": [[0, [0, 0, 0]], [1, [100, 0, 0]]]}
    state = particles(0.5, emit={"rate": 1000}, position=path, velocity=[0, 2, 0])
    birth = np.arange(1, 501) / 1000
    close(state.age, 0.5 - birth)
    close(state.position, np.c_[100 * birth, 2 * (0.5 - birth), 0 * birth])
    assert state.id.tolist() == list(range(500))


@pytest.mark.parametrize("time", [1, 1.005, 1.2345, 3])
def test_a_steady_stream_holds_rate_times_lifetime(time):
    assert particles(time, emit={"rate": 100}, lifetime=1).alive == 100


@pytest.mark.parametrize(
    ("rate", "time", "born"),
    [
        ({"keys": [[0, 0], [2, 1000]]}, 1, 250),
        ({"keys": [[0, 0], [2, 1000]]}, 3, 2000),
        ({"keys": [[0, 0], [1, 3200]], "ease": "smooth"}, 0.5, 300),
        ({"keys": [[0, 100], [0.503, 1000]], "ease": "step"}, 1, 547),
        ({"between": [[[0, 0], [1, 200]], [[0, 200], [1, 0]]]}, 1, 100),
    ],
)
def test_a_keyed_rate_is_integrated_exactly(rate, time, born):
    assert particles(time, emit={"rate": rate}).born == born


def test_rate_over_the_emitters_life():
    emit = {"rate": {"over_life": [[0, 400], [1, 0]]}, "start": 1, "stop": 3}
    assert [particles(t, emit=emit).born for t in (1, 2, 3, 4)] == [0, 300, 400, 400]


def test_start_and_stop_bound_rates_and_bursts():
    emit = {"rate": 10, "bursts": [{"count": 100, "interval": 1}], "start": 0.5, "stop": 2.5}
    assert [particles(t, emit=emit).born for t in (0.4, 1, 9)] == [0, 105, 220]


def test_rate_per_distance_spaces_particles_evenly_at_any_speed():
    path = {"keys": [[0, [0, 0, 0]], [1, [3, 0, 0]], [1.5, [3, 0, 0]], [1.6, [10, 0, 0]]]}
    state = particles(2, emit={"per_distance": 5}, position=path)
    close(state.position[:, 0], np.arange(1, 51) / 5, 1e-7)


def test_a_burst_shows_from_its_instant_until_its_death():
    settings = {"emit": burst(9, 0.123), "lifetime": 0.5}
    counts = [particles(t, **settings) for t in (0.122, 0.123, 0.622, 0.623)]
    assert [(state.alive, state.born) for state in counts] == [(0, 0), (9, 9), (9, 9), (0, 9)]


def test_bursts_repeat():
    emit = {"bursts": [{"time": 0.1, "count": 2, "interval": 0.003, "cycles": 50}]}
    close(particles(1, emit=emit).age, np.repeat(0.9 - 0.003 * np.arange(50), 2))


def test_a_random_count_includes_both_ends():
    emit = {"bursts": [{"count": {"min": 1, "max": 3}, "interval": 0.001, "cycles": 900}]}
    _, sizes = np.unique(particles(1, emit=emit).age, return_counts=True)
    close(np.bincount(sizes), [0, 300, 300, 300], 50)


def test_prewarm_is_the_same_as_waiting():
    settings = {"emit": {"rate": 77}, "speed": 1, "lifetime": {"min": 0.2, "max": 2}}
    warm, waited = particles(0, effect={"prewarm": 1.5}, **settings), particles(1.5, **settings)
    close(warm.position, waited.position)


def test_prewarm_leaves_bursts_at_the_outputs_time():
    close(particles(0.25, effect={"prewarm": 2}).age, 0.25)
    close(particles(0, emit=burst(1, -0.7)).age, 0.7)


@given(st.floats(0, 1.5), st.sampled_from([0.002, 0.01, 0.3]))
def test_a_pool_is_always_full_and_in_birth_order(time, life):
    state = particles(time / 3, emit={"pool": 20}, lifetime={"min": life, "max": 3 * life})
    assert state.alive == 20
    assert (np.diff(state.id) > 0).all() and (np.diff(state.age) <= 1e-12).all()


def test_a_pool_respawns_at_the_instant_of_death_until_it_stops():
    state = particles(1.1, emit={"pool": 3}, lifetime=0.317)
    assert state.born == 12
    close(state.age, 1.1 - 3 * 0.317)
    assert particles(1.1, emit={"pool": 3, "stop": 0.5}, lifetime=0.317).alive == 0
    assert particles(0.4, emit={"pool": 3, "start": 0.5}).alive == 0


def test_a_pool_that_spawns_on_a_killing_plane_stays_full():
    floor = [{"type": "plane", "die": True}]
    assert particles(0.1, emit={"pool": 5}, velocity=[0, -1, 0], colliders=floor).alive == 5


def test_fade_rate_is_the_reciprocal_of_lifetime():
    assert_uniform(1 / particles(count=3000, fade_rate={"min": 2, "max": 4}).lifetime, 2, 4)


def test_the_cap_drops_births_until_there_is_room():
    settings = {"emit": {"rate": 1000, "max_alive": 10}, "lifetime": 0.1005}
    assert {particles(t, **settings).alive for t in np.arange(0.01, 0.3, 0.0037)} <= {9, 10}
    close(particles(0.15, **settings).age, 0.15 - np.arange(102, 112) / 1000)
    assert particles(emit=burst(50) | {"max_alive": 7}).born == 7


THROWN = emitter(2, velocity=[3, 0, 0], lifetime=0.503, size=2, color=[1, 0.5, 0, 0.5])


@pytest.mark.parametrize(("when", "birth"), [("birth", 0), ("death", 0.503)])
def test_children_are_born_where_and_when_the_parent_is(when, birth):
    child = emitter(emit={"from": "z", "when": when, "count": 4}, position=[0, 1, 0])
    state = family(1, z=THROWN, a=child)["a"]
    assert state.alive == 8
    close(state.age, 1 - birth)
    close(state.position, [3 * birth, 1, 0])


def test_children_of_a_collision_are_born_on_the_surface():
    wall = [{"type": "plane", "position": [1, 0, 0], "normal": [-1, 0, 0], "bounce": 1}]
    child = emitter(emit={"from": "p", "when": "collision"}, inherit_velocity=1)
    state = family(0.5, p=THROWN | {"colliders": wall}, a=child)["a"]
    assert state.alive == 2
    close(state.age, 0.5 - 1 / 3)
    close(state.position, [0.5, 0, 0])


def test_resting_is_not_a_collision():
    parent = emitter(position=[0, 1, 0], acceleration=[0, -9, 0])
    parent["colliders"] = [{"type": "plane", "bounce": 0}]
    assert family(3, p=parent, a=emitter(emit={"from": "p", "when": "collision"}))["a"].born == 1


def test_children_at_a_rate_along_a_living_parent():
    state = family(1, p=THROWN, a=emitter(emit={"from": "p", "rate": 100}))["a"]
    assert state.alive in (100, 101, 102)
    close(state.position[:, 0], 3 * (1 - state.age))
    close(np.diff(state.position[::2, 0]), 0.03)
    brief = emitter(1000, lifetime=0.4)  # each is due 0.8 of a child
    assert 750 < family(1, p=brief, a=emitter(emit={"from": "p", "rate": 2}))["a"].born < 850


def test_children_inherit_only_what_is_asked():
    plain = emitter(emit={"from": "p"}, size=0.5, color=[0.5, 1, 1])
    heir = plain | {"inherit_color": True, "inherit_size": True, "inherit_velocity": -0.5}
    parent = THROWN | {"over_life": {"size": [[0, 1], [1, 3]]}}
    states = family(1, p=parent, plain=plain, heir=heir)
    for name, expected in (
        ("plain", [0.5, 0.5, 1, 1, 1, 0]),
        ("heir", [3, 0.5, 0.5, 0, 0.5, -1.5]),
    ):
        state = states[name]
        close(np.c_[state.size, state.color, state.velocity[:, 0]], expected)


def test_chance_and_chains():
    states = family(
        1,
        p=emitter(4000, lifetime=0.1),
        a=emitter(emit={"from": "p", "chance": 0.25}, lifetime=0.1),
        b=emitter(emit={"from": "a", "count": 3}, speed=1),
    )
    assert 900 < states["a"].born < 1100
    assert len(np.unique(states["b"].position, axis=0)) == 3 * states["a"].born


def test_the_limit_holds_where_the_loader_cannot_foresee_it(monkeypatch):
    effect = fxreel.load({"emitters": {"a": emitter(emit={"rate": 1000})}})
    monkeypatch.setattr("fxreel.effects.limits.LIVE_PARTICLES", 100)
    monkeypatch.setattr("fxreel.effects.analysis.workload.check_simulation", lambda *_: None)
    with pytest.raises(fxreel.InputError, match=r"emitters\.a\.emit: passed the limit of 100"):
        fxreel.simulate(effect, 1)


def test_a_sub_emitters_forces_centre_on_its_spawn_origin():
    child = emitter(emit={"from": "p", "when": "birth"}, forces=[{"type": "radial"}])
    child["shape"] = {"type": "point", "position": [0, 1, 0]}
    close(family(1, p=emitter(position=[5, 0, 0]), a=child)["a"].velocity, [0, 1, 0])


def test_children_and_by_speed_see_a_local_parents_world_velocity():
    parent = emitter(space="local", position=[[0, [0, 0, 0]], [1, [4, 0, 0]]], lifetime=0.5)
    parent |= {"size": 1, "by_speed": {"size": [[0, 0], [8, 1]]}}
    child = emitter(emit={"from": "p"}, inherit_velocity=1, inherit_size=True, size=1)
    state = family(0.6, p=parent, a=child)["a"]
    close(np.c_[state.velocity, state.size], [4, 0, 0, 0.5])


@pytest.mark.parametrize(
    ("parent", "child"),
    [
        (
            {"emit": {"rate": 20000}, "colliders": [{"type": "plane", "die": True}]},
            {"when": "collision", "count": 10},
        ),
        ({"emit": {"rate": 100000, "max_alive": 5}}, {"count": 1000}),
    ],
)
def test_the_particle_estimate_accounts_for_deaths_and_caps(parent, child):
    emitters = {"p": parent | {"lifetime": 3}, "a": {"emit": {"from": "p"} | child, "lifetime": 2}}
    assert fxreel.load({"duration": 10, "emitters": emitters}).frame_count == 300


def test_a_rate_over_life_needs_a_stop_also_after_an_early_start():
    with pytest.raises(fxreel.EffectError, match="give a stop"):
        particles(emit={"start": -1, "rate": {"over_life": [[0, 0], [1, 9]]}})
