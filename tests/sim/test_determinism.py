import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fxreel
from fxreel.compiler.kernels import Kernel
from fxreel.sim.simulation import Simulation
from helpers import OLD_CPU, ROOT, SMALL, close, emitter, family, particles, write

BUSY = {
    "a": {
        "emit": {"rate": 150, "per_distance": 9},
        "position": [0, 0.3, 0],
        "orbit": {},
        "lifetime": {"min": 0.05, "max": 0.4},
        "forces": [{"type": "gravity"}, {"type": "turbulence"}],
        "colliders": [{"type": "plane"}],
        "on_touch": "bounce",
        "trail": {"length": 0.1},
    },
    "b": {"emit": {"from": "a", "when": "collision", "count": 2}, "lifetime": 0.1},
    "c": {"emit": {"pool": 9}, "lifetime": {"min": 0.002, "max": 0.1}},
}
EFFECT = fxreel.load({"emitters": BUSY})


def test_the_presets_match_their_committed_hashes_on_an_old_cpu():
    """On this one, their goldens show it."""
    script = ROOT / "scripts" / "state_hashes.py"
    printed = subprocess.check_output([sys.executable, script], env=os.environ | OLD_CPU)
    assert json.loads(printed) == json.loads((ROOT / "tests/sim/state_hashes.json").read_text())


@given(st.lists(st.floats(0, 0.5), min_size=1, max_size=4))
def test_the_state_does_not_depend_on_what_was_sampled_before(times):
    simulation = Simulation(EFFECT)
    hashes = [simulation.at(time).hash for time in times]
    assert hashes[-1] == Simulation(EFFECT).at(times[-1]).hash


def test_a_copy_resumes_independently_and_snapshots_stay_as_they_were():
    original = Simulation(EFFECT)
    early = original.at(0.3)
    copy = original.copy()
    late = original.at(0.7).hash
    assert copy.at(0.3).hash == early.hash != late
    assert copy.at(0.7).hash == late
    assert early.hash == Simulation(EFFECT).at(0.3).hash


def test_the_hash_ignores_the_files_name_text_and_output_but_not_the_seed():
    plain = fxreel.simulate(write("a.yaml"), 0.4).hash
    other = write("b.yaml", "# a comment\nname: c\n" + SMALL)
    assert fxreel.simulate(fxreel.load(other, fps=7, size=(9, 9), duration=3), 0.4).hash == plain
    assert fxreel.simulate(fxreel.load(other, seed=1), 0.4).hash != plain


def test_other_emitters_and_attributes_change_no_random_number():
    alone = family(0.4, a=BUSY["a"])["a"]
    crowded = family(0.4, twin=BUSY["a"], c=BUSY["c"], a=BUSY["a"], b=BUSY["b"])
    assert crowded["a"].hash == alone.hash != crowded["twin"].hash
    tinted = family(0.4, a=BUSY["a"] | {"color": {"between": ["red", "blue"]}})["a"]
    assert (tinted.position == alone.position).all() and tinted.hash != alone.hash


@pytest.mark.parametrize(
    "plane", [{}, {"die": True}, {"normal": [1, 3, -2], "friction": 0.3, "radius_scale": 1}]
)
def test_kernels_and_threads_are_bit_identical_to_numpy(monkeypatch, plane):
    used, bind = [], Kernel.bind
    monkeypatch.setattr(Kernel, "bind", lambda k, **given: used.append(k) or bind(k, **given))
    cloud = emitter(
        9000, shape={"type": "sphere", "radius": 0.3}, speed=2, lifetime={"min": 0.2, "max": 1}
    )
    cloud["forces"] = [{"type": "gravity"}, {"type": "turbulence", "octaves": 3}]
    cloud["colliders"] = [{"type": "plane", "position": [0, -0.2, 0]} | plane]
    emitters = {"a": cloud, "b": emitter(emit={"from": "a", "when": "collision"})}
    fast = family(0.4, **emitters)
    assert len({*used}) == 2
    used.clear()
    monkeypatch.setattr("fxreel.sim.forces.motion.BLOCK", 2500)  # too small for the kernels
    monkeypatch.setattr("fxreel.sim.forces.motion.is_ballistic", lambda emitter: False)
    plain = family(0.4, **emitters)
    assert not used
    assert fast["b"].alive > 1000
    assert [fast[name].hash for name in "ab"] == [plain[name].hash for name in "ab"]


def trail_at(time, **settings):
    description = emitter(velocity=[2, 0, 0], trail={"length": 0.3, "segments": 6}, **settings)
    paths = Simulation(fxreel.load({"emitters": {"a": description}})).at(time).emitters["a"].paths
    return paths.points[0], paths.along


@pytest.mark.parametrize(("time", "tail"), [(0.1, 0), (1, 1.4), (1.013, 1.426)])
def test_a_trail_covers_exactly_its_length_of_the_path(time, tail):
    x, along = trail_at(time)
    close(x[[0, -1], 0], [2 * time, tail])
    close(along, (2 * time - x) / (2 * time - tail))
    assert time < 1 or len(np.unique(x.round(9))) in (7, 8)


def test_a_trail_catches_up_with_its_dead_particle():
    x, along = trail_at(0.7, lifetime=0.503)
    close(np.c_[x, along][[0, -1]], [[1.006, 0.197 / 0.3], [0.8, 1]])
    assert trail_at(0.81, lifetime=0.503)[0].size == 0
    assert particles(0.7, lifetime=0.503, trail={}).alive == 0
