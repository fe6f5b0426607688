"""Skipping ahead, kernels and a fluid's checkpoints leave the state as it is bit for bit."""

import pytest

import fxreel
from fxreel.core import cache
from fxreel.effects.analysis.identity import fluid_state_hash
from fxreel.sim.fluids import checkpoints
from fxreel.sim.fluids.solver import Solver
from fxreel.sim.forces import motion
from fxreel.sim.forces.motion import BLOCK, Motion
from fxreel.sim.simulation import Simulation
from helpers import write

WISPS = {
    "emit": {"rate": 40, "per_distance": 3, "bursts": [{"count": 3, "interval": 0.7, "cycles": 9}]},
    "orbit": {},
    "shape": {"type": "circle", "mode": "loop"},
    "lifetime": {"min": 0.05, "max": 0.2},
    "space": "local",
    "forces": [{"type": "turbulence"}],
    "trail": {"length": 0.1},
}
BALL = {"type": "sphere", "radius": 0.3, "position": [0, -0.6, 0]}
FIRE = {
    "duration": 1,
    "meshes": {"m": {"shape": "cube", "scale": 0.3}},
    "fluids": {
        "f": {
            "size": 2,
            "resolution": 12,
            "step_rate": 50,
            "sources": [{"shape": BALL, "smoke": 4, "heat": 1}, {"emitter": "a", "smoke": 1}],
        }
    },
    "emitters": {
        "a": {"emit": {"rate": 20}, "lifetime": 0.3, "forces": [{"type": "fluid", "name": "f"}]}
    },
}


def counted(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(1) or original(*given))
    return calls


def test_particles_that_nobody_sees_are_only_counted(monkeypatch):
    effect = fxreel.load({"prewarm": 2, "duration": 3, "emitters": {"a": WISPS}})
    steps, times = counted(monkeypatch, Motion, "_advance"), (0, 0.2, 1.13, 2.9)
    skipping = Simulation(effect)
    found, few = [skipping.at(time).hash for time in times], len(steps)
    monkeypatch.setattr("fxreel.sim.simulation._FEW_STEPS", 9999)
    plodding = Simulation(effect)
    assert found == [plodding.at(time).hash for time in times] and len(steps) > 4 * few


@pytest.fixture
def solved(monkeypatch):
    monkeypatch.setattr(checkpoints, "LEAST_WORK", 0)
    return counted(monkeypatch, Solver, "step")


@pytest.mark.parametrize("loop", [False, True])
def test_another_look_at_a_fluid_resumes_it(solved, loop):
    first = fxreel.simulate(FIRE | {"loop": loop}, 0.99).hash
    solved.clear()
    look = {"camera.fov": 20, "fluids.f.material.color": "red", "meshes.m.color": "blue"}
    assert fxreel.simulate(fxreel.load(FIRE | {"loop": loop}, set=look), 0.99).hash == first
    assert 0 < len(solved) <= (6 if loop else 3)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"fluids.f.cooling": 2},
        {"emitters.a.size": 0.3},
        {"meshes.m.scale": 0.5},
        {"output.fluid_resolution": 0.9},
    ],
)
def test_what_a_fluid_depends_on_starts_it_afresh(solved, change):
    blocked = {"fluids.f.colliders": [{"type": "mesh", "mesh": "m"}]}
    fxreel.simulate(fxreel.load(FIRE, set=blocked), 0.6)
    solved.clear()
    fxreel.simulate(fxreel.load(FIRE, set=blocked | change), 0.6)
    assert len(solved) >= 27


@pytest.mark.posix
def test_a_checkpoint_that_is_damaged_or_from_other_code_is_not_used(solved, monkeypatch):
    first = fxreel.simulate(FIRE, 0.6).hash
    for entry in cache.folder("fluids").iterdir():
        entry.write_bytes(entry.read_bytes()[:-9] + b"123456789")
    assert fxreel.simulate(FIRE, 0.6).hash == first and len(solved) == 60
    monkeypatch.setattr(checkpoints, "toolchain", dict)
    assert fxreel.simulate(FIRE, 0.6).hash == first and len(solved) == 90


def test_lives_that_grow_past_the_clips_end_are_not_cut_short():
    growing = {"emit": {"rate": 30}, "lifetime": {"expr": "0.1 + time * 0.5"}}
    assert fxreel.simulate({"duration": 1, "emitters": {"a": growing}}, 4).emitters["a"].alive == 42


def test_an_inner_files_move_is_part_of_a_fluids_key():
    def key(speed):
        write("inner.yaml", f"move: {{orbit: {{speed: {speed}}}}}\nemitters: {{a: {{}}}}")
        return fluid_state_hash(fxreel.load(FIRE | {"effects": {"x": {"file": "inner.yaml"}}}))

    assert key(1) != key(20)


@pytest.mark.parametrize("seconds", [0.004, 0.3])
def test_the_kernel_for_many_ballistic_particles_gives_numpys_bits(monkeypatch, seconds):
    falling = {
        "emit": {"rate": 900, "bursts": [{"count": BLOCK + 1001}]},
        "shape": {"type": "sphere"},
        "acceleration": [0.3, 0, -1],
        "forces": [{"type": "drag"}, {"type": "gravity"}, {"type": "drag", "strength": 0.1}],
    }
    effect, flights = fxreel.load({"emitters": {"a": falling}}), counted(monkeypatch, motion, "fly")
    found = Simulation(effect).at(seconds).hash
    assert flights
    monkeypatch.setattr(motion, "is_ballistic", lambda _: False)
    assert found == Simulation(effect).at(seconds).hash
