"""Scrubbing gives the same particles as a full simulation, and skips the steps that it can."""

import numpy as np
import pytest

import fxreel
from fxreel.editor import scrubbing
from fxreel.editor.scrubbing import Scrubber
from fxreel.effects import presets
from fxreel.sim.emission import spawner
from fxreel.sim.particle_system import ParticleSystem
from fxreel.sim.simulation import Simulation, wrap_time
from helpers import COARSE, close, norm


def assert_same_particles(scrubber, effect, time, whole=None):
    expected = (whole or Simulation(effect)).at(time).emitters
    found = scrubber.emitters_at(wrap_time(effect, time))
    assert found.keys() == expected.keys()
    for name, particles in expected.items():
        for key, array in particles.arrays().items():
            assert key == "id" or np.array_equal(found[name].arrays()[key], array), (name, key)
        if particles.paths is not None:
            assert np.array_equal(found[name].paths.points, particles.paths.points)
            assert np.array_equal(
                found[name].paths.appearance.color, particles.paths.appearance.color
            )


@pytest.fixture
def stepped(monkeypatch):
    names, step = [], ParticleSystem.step

    def counted(system, time_step):
        names.append(system.rng.emitter)
        step(system, time_step)

    monkeypatch.setattr(ParticleSystem, "step", counted)
    return names


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("name", ["campfire", "fireworks", "character_aura", "missile_trail"])
def test_any_order_of_instants_gives_the_same_particles(name, loop):
    effect, scrubber = fxreel.load(name, set={"loop": loop, "step_rate": 10}), Scrubber()
    scrubber.follow(effect)
    for fraction in (0.8, 0.79, 0.3, 0.95, 0, 0.31, 1.3):
        assert_same_particles(scrubber, effect, fraction * effect.duration)


FAMILY = """\
duration: 20
step_rate: 30
emitters:
  a:
    emit: {rate: 40}
    trail: {length: 0.2}
    colliders: [{type: plane, position: [0, -0.2, 0]}]
  b: {emit: {from: a, when: collision}, lifetime: 0.5}
  other: {emit: {pool: 5}}
"""


def edited(*changes):
    with open("family.yaml", "w") as file:
        file.write(FAMILY)
    return fxreel.load("family.yaml", set=[f"emitters.{change}" for change in changes])


@pytest.mark.parametrize(
    ("before", "change", "is_motion"),
    [
        ([], "a.color=red", False),
        ([], "a.size=0.3", False),
        ([], "a.over_life.alpha=[[0, 1], [1, 0]]", False),
        ([], "a.trail.width=3", False),
        ([], "b.material.blend=additive", False),
        ([], "a.speed=2", True),
        ([], "a.over_life.speed=0.5", True),
        ([], "a.trail.length=0.4", True),
        ([], "b.inherit_color=true", True),
        (["b.inherit_color=true"], "a.alpha=0.5", True),
        (["b.inherit_size=true"], "a.over_life.size=2", True),
        (["a.colliders.0.radius_scale=1"], "a.size=0.3", True),
        (["a.on_touch=bounce"], "a.by_speed.size=3", True),
    ],
)
def test_only_a_family_whose_motion_was_edited_is_stepped_again(stepped, before, change, is_motion):
    scrubber = Scrubber()
    scrubber.follow(edited(*before))
    scrubber.emitters_at(3.0)
    scrubber.follow(effect := edited(*before, change))
    stepped.clear()
    scrubber.emitters_at(3.0)
    assert set(stepped) == ({"a", "b"} if is_motion else set())
    assert_same_particles(scrubber, effect, 3.0)


def test_moving_the_whole_effect_or_topping_it_up_is_simulated_as_in_a_render():
    (scrubber := Scrubber()).follow(edited())
    scrubber.emitters_at(3.0)
    for change in ({"move": "circle"}, {"emitters.a.emit": {"rate": 3, "min_alive": 7}}):
        scrubber.follow(effect := fxreel.load("family.yaml", set=change))
        assert_same_particles(scrubber, effect, 3.0)


def test_a_rough_draft_takes_fewer_steps_keeps_the_light_and_is_refined(stepped):
    crowd = "other.emit.pool=48000", "other.lifetime=9"
    (scrubber := Scrubber()).follow(edited(*crowd), may_be_rough=True)
    assert not scrubber.is_rough  # nothing was edited yet
    scrubber.follow(effect := edited(*crowd, "other.speed=2"), may_be_rough=True)
    rough = scrubber.emitters_at(1.0)["other"].arrays()
    assert scrubber.is_rough and stepped.count("other") <= 16 and len(rough["size"]) == 12_000
    close((rough["size"] ** 2).sum(), 48_000 * 0.1**2, rtol=1e-6)
    close(norm(rough["position"]), 2, 1e-6)
    scrubber.refine()
    assert_same_particles(scrubber, effect, 1.0)


def test_it_skips_the_far_past_and_goes_back_by_checkpoints(stepped):
    (scrubber := Scrubber()).follow(edited())
    scrubber.emitters_at(19.0)
    assert stepped.count("a") < 2 * 30 < 19 * 30 <= stepped.count("other")
    stepped.clear()
    scrubber.emitters_at(10.2)
    assert 0 < stepped.count("other") <= 0.75 * 30


def test_checkpoints_stay_within_their_budget(monkeypatch):
    monkeypatch.setattr(scrubbing, "BUDGET", 11_000_000)
    (scrubber := Scrubber()).follow(effect := edited())
    scrubber.emitters_at(19.0)
    assert 2 <= max(len(track._checkpoints) for track in scrubber._caches.values()) <= 5
    assert_same_particles(scrubber, effect, 12.0)


@pytest.mark.parametrize(
    "name", sorted({*presets.files()} - {"galaxy", "dissolve", "crystal"})[::3]
)
def test_batched_spawning_is_bit_identical(monkeypatch, name):
    effect = fxreel.load(name, set=COARSE | {"prewarm": 0.5})
    expected = fxreel.simulate(effect, 1).hash
    monkeypatch.setattr(spawner, "STEPS_AHEAD", 1)
    assert fxreel.simulate(effect, 1).hash == expected
