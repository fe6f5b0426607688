import numpy as np
import pytest

import fxreel
from fxreel.sim.simulation import Simulation
from helpers import close, read_image, run, write

RANDOM = {"lifetime": {"min": 0.3, "max": 0.9}, "speed": {"min": 0.5, "max": 2}, "size": 0.3}
LONG = RANDOM | {"lifetime": {"min": 1.5, "max": 3.7}, "speed": 0.4}
CASES = {
    "rate": {"emit": {"rate": 37.3}} | RANDOM,
    "long rate": {"emit": {"rate": 20}} | LONG,
    "pool": {"emit": {"pool": 30}} | RANDOM,
    "long pool": {"emit": {"pool": 30}} | LONG,
    "bursts": {"emit": {"bursts": [{"time": 0.8, "count": 9, "interval": 0.3}]}} | RANDOM,
    "window": {"emit": {"rate": 50, "start": 0.5, "stop": 0.9}} | RANDOM,
    "turbulence": {"emit": {"rate": 30}, "forces": [{"type": "turbulence", "strength": 3}]} | LONG,
    "trail": {"emit": {"rate": 9}, "trail": {"length": 0.7}, "orbit": {"speed": 330}} | RANDOM,
    "distance": {"emit": {"per_distance": 3.1}, "orbit": {"speed": 380}} | RANDOM,
    "collider": {"emit": {"rate": 30}, "colliders": [{"type": "plane", "position": [0, -0.2, 0]}]}
    | LONG,
    "scroll": {"material": {"layers": [{"texture": "noise", "scroll": [0.3, 0.2]}]}} | RANDOM,
}


def looped(emitter, **effect):
    child = {"emit": {"from": "a", "when": "death", "count": 2}, "lifetime": 0.6}
    settings = {"duration": 1, "loop": True, "output": {"size": [96, 64], "fps": 25}}
    return settings | {"emitters": {"a": emitter, "b": child}} | effect


def rows(effect, time):
    """Each emitter's particles, in an order that does not depend on their ids."""
    for state in fxreel.simulate(effect, time).emitters.values():
        table = np.column_stack([state.age, state.position, state.velocity, state.lifetime])
        yield table[np.lexsort(table.round(6).T)]


@pytest.mark.parametrize("case", CASES)
def test_stepping_through_the_period_arrives_at_its_start(case):
    """Just before the seam the state has been stepped there; just after, it comes from prewarm."""
    effect, gap = looped(CASES[case]), 1e-7
    for end, start in zip(rows(effect, 1 - gap), rows(effect, gap), strict=True):
        through = end[:, 0] < end[:, -1] - 1e-5, start[:, 0] > 1e-5
        close(end[through[0]], start[through[1]], 1e-4)


@pytest.mark.parametrize("case", CASES)
def test_another_period_of_history_changes_no_frame(case):
    frames = [list(fxreel.frames(looped(CASES[case], prewarm=prewarm))) for prewarm in (0, 2)]
    assert np.array_equal(*frames) and frames[0][0].any()
    hashes = {fxreel.simulate(looped(CASES[case]), t).hash for t in (0, 1, 3)}
    assert len(hashes) == 1


@pytest.mark.parametrize("case", ["pool", "long pool"])
def test_a_pool_stays_full(case):
    simulation = Simulation(fxreel.load(looped(CASES[case])))
    assert {simulation.at(t).emitters["a"].alive for t in np.arange(0, 1, 0.07)} == {30}


def test_a_loop_is_full_at_frame_0_and_rounds_its_births():
    effect = looped({"emit": {"rate": 37.3}, "lifetime": 3})
    assert fxreel.simulate(effect, 0).emitters["a"].alive == 3 * 37


def test_flicker_waves_scrolling_and_the_camera_loop_seamlessly():
    scene = {
        "camera": {"position": [0, 2, 5], "orbit": {"speed": 330}, "shake": {"roll": 3}},
        "water": {
            "height": -1,
            "texture": "noise",
            "drift": [0.9, 0],
            "waves": {"steepness": 0.2},
        },
        "lights": {"fire": {"type": "point", "position": [0, 1, 2], "intensity": 9, "flicker": {}}},
        "meshes": {
            "ball": {"shape": "sphere", "layers": [{"texture": "noise", "scroll": [0.8, 0]}]}
        },
    }
    effect = fxreel.load(looped({}, emitters={}, **scene))
    assert not effect.warnings
    stills = []
    for time in (0, 1, 1 - 1e-6, 0.5):
        fxreel.render(effect, "a.png", time=time)
        stills.append(read_image("a.png"))
    assert np.array_equal(stills[0], stills[1])
    assert abs(stills[2] - stills[0]).mean() < 0.02 < 2 < abs(stills[3] - stills[0]).mean()


def test_a_loop_is_a_whole_number_of_frames():
    done = run("render", "torch", "--set", "loop=true", "--duration", 1.01)
    assert done.returncode == 2 and "use 1 or 1.033333" in done.stderr


@pytest.mark.parametrize(
    ("emitter", "warning"),
    [
        ({"emit": {"rate": 30, "start": -0.5, "stop": 0}}, "emit.stop: lies outside"),
        ({"emit": {"rate": 30, "start": 1.2}}, "emit.start: lies outside"),
        ({"emit": {"bursts": [{"time": 1, "count": 1}]}}, "bursts.0.time: lies outside"),
        ({"emit": {"rate": 0.1}}, "emit.rate: is raised"),
        ({"emit": {"pool": 5, "start": 0.1}}, "more are alive"),
        ({"emit": {"pool": 5}, "colliders": [{"type": "plane", "die": True}]}, "not replaced"),
        ({"emit": {"pool": 1}, "lifetime": 1000, "speed": 0}, "and then restart"),
    ],
)
def test_emission_that_a_loop_changes_is_named(emitter, warning):
    [found] = fxreel.load(looped(emitter)).warnings
    assert warning in found


def test_a_permanent_particle_exists_once_and_its_textures_loop():
    still = {"emit": {"pool": 1}, "lifetime": 1000, "speed": 0}
    water = still | {"material": {"layers": [{"texture": "noise", "scroll": [0.8, 0]}]}}
    fire = still | {"material": {"texture": "flame_sheet", "flipbook": {"grid": [4, 4], "fps": 14}}}
    effect = fxreel.load(looped({}, emitters={"water": water, "fire": fire}))
    assert not effect.warnings and fxreel.simulate(effect, 0.5).emitters["fire"].alive == 1
    assert effect.emitters["water"].material.layers[0].scroll == (1, 0)
    assert effect.emitters["fire"].material.flipbook.fps == 16


def test_what_cannot_repeat_is_named():
    text = """loop: true
emitters:
  a:
    on_touch: bounce
    position: [[0, [0, 0, 0]], [4, [1, 0, 0]]]
    size: [[0, 0.1], [2, 0.2], [4, 0.1]]
"""
    done = run("validate", write("a.yaml", text))
    assert done.returncode == 0 and len(done.stderr.splitlines()) == 2
    assert "a.yaml:4: emitters.a.on_touch: particles that touch" in done.stderr
    assert "a.yaml:5: emitters.a.position: starts and ends at different" in done.stderr
