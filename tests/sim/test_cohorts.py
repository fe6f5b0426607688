"""Emitters that share a cohort give the bits that they give one by one."""

import json

import numpy as np
import pytest

import fxreel
from fxreel.sim.cohorts import grouping
from fxreel.sim.cohorts.snapshots import MemberSnapshot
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
    emitters["e4a"] = member(3) | {"space": "local"}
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
def test_it_composes(monkeypatch, rest):
    source = crowd(SHARED["fading"], **rest)
    for each in source["emitters"].values():
        each["emit"] |= {"stop": 2.9}
    assert_same_alone(monkeypatch, source, 10)


@pytest.mark.parametrize("name", ["gravity", "centred", "cards", "streaks"])
def test_instances_join_wherever_they_stand(monkeypatch, tmp_path, name):
    write(tmp_path / "inner.json", json.dumps({"emitters": {"a": member(3) | SHARED[name]}}))
    effects = {
        f"i{n}": {
            "file": "inner.json",
            "position": [n - 2, 0, 0],
            "scale": 1 + n / 4,
            "start": n / 9,
        }
        | ({} if name == "gravity" else {"rotation": [10, 40 * n, 0]})
        for n in range(5)
    }
    outer = {"duration": 3, "output": {"size": [64, 36]}, "effects": effects}
    assert_same_alone(monkeypatch, write(tmp_path / "outer.json", json.dumps(outer)), 5)


def test_what_acts_differently_stays_apart(monkeypatch):
    source = crowd({})
    for n, each in enumerate(source["emitters"].values()):
        each["forces"] = [{"type": "drag", "strength": n}]
    assert_same_alone(monkeypatch, source, 0)


def test_a_budget_counts_the_members(monkeypatch):
    together = fxreel.inspect(crowd({})).peak
    monkeypatch.setattr(grouping, "FEWEST_MEMBERS", 1000)
    assert together == fxreel.inspect(crowd({})).peak
