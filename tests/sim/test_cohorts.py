"""Emitters that share a cohort give the bits that they give one by one."""

import json

import numpy as np
import pytest

import fxreel
from fxreel.effects.schema.motion.forces import Force
from fxreel.effects.values.sections import kinds
from fxreel.sim.cohorts import grouping
from fxreel.sim.cohorts.motion import CohortMotion
from fxreel.sim.cohorts.snapshots import MemberSnapshot
from fxreel.sim.forces import motion
from fxreel.sim.simulation import Simulation
from helpers import write

RANGE = {"min": 0.5, "max": 1.5}
FADE = {"alpha": {"from": {"min": 0.5, "max": 1}, "to": 0}, "size": [[0, 1], [1, 2]]}
SHARED = {
    "plain": {},
    "gravity": {"forces": [{"type": "gravity", "strength": RANGE}], "acceleration": [1, 0, 0]},
    "centred": {"forces": [{"type": "vortex"}, {"type": "radial"}]},
    "turbulent": {"forces": [{"type": "turbulence", "mode": "drift"}]},
    "fading": {"over_life": FADE | {"speed": [[0, 1], [1, 0]]}, "spin": RANGE},
    "random pull": {"acceleration": {"min": [0, 0, 0], "max": [1, 2, 3]}},
    "streaks": {"material": {"facing": "velocity", "streak": 0.1, "intensity": RANGE}},
    "cards": {"material": {"facing": "fixed", "texture": {"choose": ["disc", "ring"]}}},
    "shadowed": {"material": {"self_shadow": 1, "lit": True}},
    "lit and linked": {"light": {}, "links": {"distance": 1}},
    "local": {
        "space": "local",
        "rotation": [20, 0, 50],
        "scale": [1, 2, 0.7],
        "material": {"facing": "velocity"},
    },
    "expression": {"alpha": {"expr": "rand(1) * fract(id / 3)"}},
}


def member(n):
    return {
        "position": [n / 2 - 1.5, 0, 0],
        "emit": {"rate": 8 * n, "bursts": [{"time": 0.1 * n, "count": 3}]},
        "shape": {"type": ("sphere", "cone")[n % 2]},
        "lifetime": {"min": 0.005, "max": 0.3 + n / 10},
        "size": {"min": 0.1, "max": 0.2 + n / 20} if n % 2 else 0.3,
        "color": [1, n / 8, 0.2],
        "angle": 20 * n,
    }


def crowd(shared, **rest):
    """Two cohorts whose names alternate, and one emitter that joins neither."""
    emitters = {f"e{n}": member(n // 2) | shared for n in range(10)}
    for each in [*emitters.values()][::2]:
        each["by_speed"] = {"size": [[0, 1], [3, 2]]}
    emitters["e4a"] = member(3) | {"space": "local", "orbit": {}}
    return {"duration": 3, "output": {"size": [64, 36], "fps": 7}, "emitters": emitters} | rest


def outcome(effect):
    simulation, times = Simulation(effect), (0, 0.013, 0.41, 2.5, 2.999)
    hashes = [simulation.at(time).hash for time in times[:3]]
    resumed = simulation.copy()
    hashes += [each.at(time).hash for each in (simulation, resumed) for time in times[3:]]
    frames = [fxreel.frames(effect, time=time) for time in times[2:4]]
    joined = [isinstance(each, MemberSnapshot) for each in simulation.at(1).emitters.values()]
    return sum(joined), hashes, frames


def assert_same_alone(monkeypatch, source, members):
    joined, hashes, frames = outcome(fxreel.load(source))
    monkeypatch.setattr(grouping, "FEWEST_MEMBERS", 1000)
    none, own_hashes, own_frames = outcome(fxreel.load(source))
    assert (joined, none) == (members, 0)
    assert hashes == own_hashes
    assert frames[0].any() and np.array_equal(frames, own_frames)


@pytest.mark.parametrize("name", SHARED)
def test_members_are_as_they_are_alone(monkeypatch, name):
    assert_same_alone(monkeypatch, crowd(SHARED[name]), 10)


@pytest.mark.parametrize(
    "rest",
    [
        {"loop": True},
        {"prewarm": 1.3},
        {"duration": "auto", "camera": "auto"},
        {"output": {"size": [64, 36], "motion_blur": 0.5}},
        {"output": {"size": [64, 36], "only": ["e2", "e3", "e4"]}},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", ["fading", "local"])
def test_it_composes(monkeypatch, name, rest):
    source = crowd(SHARED[name], **rest)
    for each in source["emitters"].values():
        each["emit"] |= {"stop": 2.9}
    assert_same_alone(monkeypatch, source, 10)


@pytest.mark.parametrize("name", ["gravity", "random pull", "centred", "cards", "streaks", "local"])
def test_instances_join_wherever_they_stand(monkeypatch, tmp_path, name):
    write(tmp_path / "inner.json", json.dumps({"emitters": {"a": member(3) | SHARED[name]}}))
    effects = {
        f"i{n}": {
            "file": "inner.json",
            "position": [n - 2, 0, 0],
            "scale": 1 + n / 4,
            "start": n / 9,
            "rotation": [10, 40 * n, 0],
        }
        for n in range(5)
    }
    outer = {"duration": 3, "output": {"size": [64, 36]}, "effects": effects}
    assert_same_alone(monkeypatch, write(tmp_path / "outer.json", json.dumps(outer)), 5)


@pytest.mark.parametrize("rest", [{}, {"loop": True}], ids=str)
def test_scaled_instances_may_have_materials_of_their_own(monkeypatch, tmp_path, rest):
    effects = {}
    for n in range(5):
        own = member(3) | SHARED["fading"] | {"material": {"pivot": [0, n / 5]}}
        write(tmp_path / f"{n}.json", json.dumps({"emitters": {"a": own}}))
        effects[f"i{n}"] = {"file": f"{n}.json", "position": [n - 2, 0, 0], "scale": 1 + n / 4}
    outer = {"duration": 3, "output": {"size": [64, 36], "motion_blur": 0.5}, "effects": effects}
    assert_same_alone(monkeypatch, write(tmp_path / "outer.json", json.dumps(outer | rest)), 5)


def varied(change):
    source = crowd({})
    for n, each in enumerate([*source["emitters"].values()][:10]):
        each |= change(n)
    return source


OWN = {
    "acceleration": lambda n: {"acceleration": [n % 3 - 1, 0, -0.0 * n], "speed": 0},
    "strengths beside keys": lambda n: {
        "forces": [{"type": "drag", "strength": n}, {"type": "gravity", "strength": RANGE}],
        "over_life": {"speed": [[0, 1], [1, 0.2]]},
    },
    "local space": lambda n: {"space": "local", "rotation": [n + 1, 9 * n, 0], "scale": 1 + n / 7},
    "curves": lambda n: {"over_life": {"size": [[0, 1], [1, n]]}, "spin": n % 2 * 90},
    "all curves": lambda n: {
        "over_life": {
            "size": {"keys": [[0, 1], [0.3, n % 3]], "loop": True},
            "stretch": [[0, [1, 1]], [1, [n + 1, 0.5]]],
            "color": [[0, "white"], [1, [n / 10, 0, 1]]],
            "alpha": [[0, 1], [0.1 + n / 10, 0.3]],
            "angle": [[0, 0], [1, 40 * n]],
        }
    },
    "materials": lambda n: {"material": {"intensity": 1 + n / 3}, "space": "local"},
    "materials and curves": lambda n: {
        "material": {"texture": ("disc", "ring")[n % 2], "facing": "velocity", "streak": n / 50},
        "over_life": {"size": [[0, 1], [1, n]], "color": [[0, "white"], [1, [n / 10, 0, 1]]]},
    },
    "sizes by speed": lambda n: {"by_speed": {"size": [[0, 1], [3, n]]}},
    "some curves": lambda n: {"over_life": {"alpha": [[0, 1], [1, n % 2 * n / 10]]}},
}


@pytest.mark.parametrize("name", OWN)
def test_members_may_differ_in_more_than_their_birth(monkeypatch, name):
    assert_same_alone(monkeypatch, varied(OWN[name]), 10)


@pytest.mark.parametrize("kind", sorted(kinds(Force).keys() - {"fluid", "flock", "gather", "seek"}))
def test_each_member_has_its_own_strength_of_any_force(monkeypatch, kind):
    more = {"velocity": [1, 2, 0]} if kind == "field" else kinds(Force)[kind].example
    force = {"type": kind} | more
    source = varied(lambda n: {"forces": [force | {"strength": (n + 1) / 4}]})
    assert_same_alone(monkeypatch, source, 0 if kind == "spiral" else 10)


def test_more_particles_than_a_block_keep_their_own_strengths(monkeypatch):
    monkeypatch.setattr(motion, "BLOCK", 48)
    source = varied(lambda n: {"forces": [{"type": "gravity", "strength": n}]})
    assert_same_alone(monkeypatch, source, 10)


def test_what_acts_differently_stays_apart(monkeypatch):
    source = varied(lambda n: {"forces": [{"type": "gravity", "direction": [n, -1, 0]}]})
    assert_same_alone(monkeypatch, source, 0)


def test_a_long_prewarm_moves_only_the_particles_that_are_left_after_it(monkeypatch):
    steps, advance = [], CohortMotion.advance
    monkeypatch.setattr(CohortMotion, "advance", lambda *given: steps.append(1) or advance(*given))
    source = crowd(SHARED["gravity"], prewarm=20)
    Simulation(fxreel.load(source)).at(0)
    assert 0 < len(steps) < 2 * 120
    assert_same_alone(monkeypatch, source, 10)


def test_a_budget_counts_the_members(monkeypatch):
    together = fxreel.inspect(crowd({})).peak
    monkeypatch.setattr(grouping, "FEWEST_MEMBERS", 1000)
    assert together == fxreel.inspect(crowd({})).peak
