"""Effects inside effects, in space and time."""

import numpy as np
import pytest

import fxreel
from fxreel.editor.scrubbing import Scrubber
from fxreel.effects.files.yaml_writer import as_yaml
from fxreel.sim.simulation import Simulation
from helpers import close, write
from parts import PARTS, STAGE, save_parts, spray

pytestmark = pytest.mark.filterwarnings("ignore::fxreel.FxreelWarning")
ONE = {"emit": {"bursts": [{"count": 1}]}, "lifetime": 9, "speed": 0}
LIT = {"meshes": {"floor": {"shape": "plane", "scale": 4, "position": [0, -1, 0]}}}
SLIDING = [[0, [0, 0, 0]], [1, [1, 0, 0]]]
MORE = {
    "lights": LIT
    | spray(light={"range": 2}, material={"soft": 0.5})
    | {
        "lights": {
            "lamp": {"type": "spot", "position": SLIDING, "look_at": [1, -1, 0], "range": 3},
            "sun": {"type": "directional", "direction": [1, -1, 0], "intensity": 0.2},
        }
    },
    "fixed": spray(material={"facing": "fixed", "normal": [1, 1, 1], "texture": "star"}),
    "ribbon": spray(trail={"axis": [1, 1, 0], "texture": "ring", "tile_length": 0.3, "scroll": 1}),
    "arc": spray(shape={"type": "circle", "mode": "loop"}, orbit={"speed": 200}),
    "branches": LIT
    | {
        "beams": {
            "b": {
                "from": [-1, 0, 0],
                "to": SLIDING,
                "bend": [0, 1, 1],
                "jitter": {},
                "branches": 3,
                "light": {},
            }
        }
    },
    "time": {"meshes": {"a": {"shape": "cube", "shader": "time.gdshader"}}},
}
# These are not in space, have no place in the outer shot, or are tested below.
_LEFT_OUT = "ScreenSprites", "Footage", "Backgrounds", "PostProcessing", "water"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = save_parts(tmp_path_factory.mktemp("parts"))
    write(
        f"{folder}/time.gdshader", "shader_type spatial; void fragment() { ALBEDO = vec3(TIME); }"
    )
    for name, effect in MORE.items():
        write(f"{folder}/{name}.yaml", as_yaml(STAGE | effect))
    return folder


def placed(inner, outer=None, **instance):
    write("inner.yaml", as_yaml(inner))
    data = outer or {}
    return fxreel.load(
        data | {"effects": data.get("effects", {}) | {"x": {"file": "inner.yaml"} | instance}}
    )


def state(effect, time, name="x/a"):
    return fxreel.simulate(effect, time).emitters[name]


@pytest.mark.parametrize("name", [name for name in (*PARTS, *MORE) if name not in _LEFT_OUT])
def test_moved_turned_scaled_and_delayed_with_its_camera_a_part_looks_the_same(folder, name):
    def frame(start, position, turn, scale):
        eye = (
            position
            + np.array([4 * np.sin(np.radians(turn)), 1, 4 * np.cos(np.radians(turn))]) * scale
        )
        instance = {"start": start, "position": position, "rotation": [0, turn, 0], "scale": scale}
        effect = STAGE | {
            "duration": 2,
            "camera": {"position": eye, "look_at": position},
            "effects": {"x": {"file": str(folder / f"{name}.yaml")} | instance},
        }
        [pixels] = fxreel.frames(
            fxreel.load(effect, rasterizer="splat"), frames=[round(10 * start) + 2]
        )
        return pixels.astype(int)

    at_home, away = frame(0, np.zeros(3), 0, 1), frame(1, np.array([5.0, -2, 3]), 90, 3)
    assert at_home.any()
    if name == "turbulence_force":  # its swirls run by the outer clock
        away = frame(0, np.array([5.0, -2, 3]), 90, 3)
    assert (abs(at_home - away) > 2).mean() < 0.002


@pytest.mark.parametrize("name", ["SpriteRun", "Expr", "plane_collider", "flock_force", "move"])
def test_left_in_place_it_has_the_bits_of_its_file(name):
    own = PARTS[name] | {"emitters": {"x/a": PARTS[name]["emitters"]["a"]}}
    inside = placed(PARTS[name], {"step_rate": 30})
    ours, theirs = (state(each, 0.3) for each in (inside, fxreel.load(own)))
    assert ours.alive > 10
    close(ours.position, theirs.position, 1e-15 if name == "move" else 0)


def test_it_scales_sizes_speeds_and_forces_but_gravity_still_points_down():
    thrown = ONE | {"position": [1, 0, 0], "velocity": [2, 0, 0], "size": 0.5}
    for pull in ({"forces": [{"type": "gravity", "strength": 4}]}, {"acceleration": [0, -4, 0]}):
        inner = {"step_rate": 10_000, "emitters": {"a": thrown | pull}}
        effect = placed(inner, start=0.25, position=[0, 0, 7], rotation=[0, 0, 90], scale=3)
        assert state(effect, 0.24).alive == 0
        now = state(effect, 0.35)
        close(now.position, [[0, 3 * (1 + 2 * 0.1 - 2 * 0.1**2), 7]], 1e-4)
        close(now.velocity, [[0, 3 * (2 - 4 * 0.1), 0]], 1e-6)
        close([now.size, now.age], [[1.5], [0.1]])


def test_an_instance_inside_an_instance_is_placed_and_timed_by_both():
    write("core.yaml", as_yaml({"emitters": {"a": ONE | {"position": SLIDING, "space": "local"}}}))
    core = {"file": "core.yaml", "start": 0.5, "position": [0, 1, 0], "rotation": [0, 0, 90]}
    effect = placed({"effects": {"y": core}}, start=1, rotation=[90, 0, 0], scale=2)
    assert state(effect, 1.49, "x/y/a").alive == 0
    close(state(effect, 2, "x/y/a").position, [[0, 0, 3]])


def test_a_moving_instance_leaves_particles_behind_and_carries_the_rest():
    emitters = {
        "a": {"emit": {"per_distance": 1}, "lifetime": 9, "speed": 0},
        "b": ONE | {"space": "local", "position": [0, 1, 0]},
    }
    inner = {"emitters": emitters, "meshes": {"m": {"shape": "cube", "position": [0, 0, 1]}}}
    inner |= {"beams": {"b": {"from": [0, 0, 0], "to": {"mesh": "m"}}}, "move": "circle"}
    effect = placed(inner, position=[[0, [0, 0, 0]], [1, [10, 0, 0]]], scale=2)
    now = Simulation(effect).at(0.9)
    close(now.emitters["x/a"].position.T, [[x, 0, 0] for x in (2, 4, 6, 8)], 1e-6)
    close(now.emitters["x/b"].position.T, [[9, 2, 0]])
    close(now.meshes["x/m"].vertices.mean(axis=1), [9, 0, 2])
    close(now.beams["x/b"].points[:, [0, -1], 0].T, [[9, 0, 0], [9, 0, 2]])


def test_stop_ends_its_emission_and_its_lights_but_not_its_sub_emitters():
    emitters = {
        "a": {"emit": {"rate": 10}, "lifetime": 1},
        "b": {"emit": {"from": "a"}, "lifetime": 9},
    }
    effect = placed({"emitters": emitters, "lights": {"l": {"type": "point"}}}, start=1, stop=1.5)
    assert [state(effect, 3, name).born for name in ("x/a", "x/b")] == [5, 5]
    assert [Simulation(effect).at(t).lights[0].strength.item() for t in (0.9, 1.2, 1.6)] == [
        0,
        1,
        0,
    ]


def test_without_a_start_it_is_under_way_as_in_its_own_file():
    steady = {"emit": {"rate": 10}, "lifetime": 1}
    for own in ({"prewarm": 2}, {"loop": True}):
        inner = own | {"emitters": {"a": steady}}
        assert [state(placed(inner, **start), 0.0).alive for start in ({}, {"start": 0})] == [10, 0]


def test_a_loop_inside_a_longer_clip_goes_on_repeating():
    pulse = ONE | {"emit": {"bursts": [{"time": 0.25, "count": 1}]}, "lifetime": 0.5}
    pulse |= {"size": [[0, 1], [0.5, 3], [1, 1]]}
    effect = placed({"loop": True, "duration": 1, "emitters": {"a": pulse}}, start=0.5)
    now = state(effect, 3.0)
    close([now.born, now.age.item(), now.size.item()], [3, 0.25, 2])


def test_the_outer_file_can_follow_inner_parts():
    inner = {"emitters": {"a": ONE | {"velocity": [1, 0, 0], "lifetime": 1, "size": 2}}}
    inner |= {"meshes": {"m": {"shape": "cube", "position": [1, 0, 0]}}}
    child = ONE | {"emit": {"from": "x/a"}, "inherit_velocity": 1, "inherit_size": True, "size": 1}
    outer = {"emitters": {"child": child, "on": ONE | {"attach": {"mesh": "x/m"}}}}
    effect = placed(inner, outer, position=[0, 0, 5], rotation=[0, 0, 90], scale=3)
    close(state(effect, 2, "child").position, [[0, 6, 5]])
    close(state(effect, 2, "child").size, 6)
    close(state(effect, 2, "on").position, [[0, 3, 5]])


def test_an_inner_fluid_carries_outer_particles():
    fluid = PARTS["Volumes"]["fluids"]["fluid"] | {
        "forces": [{"type": "wind", "velocity": [1, 0, 0], "strength": 1e3}]
    }
    outer = {
        "emitters": {"a": ONE | {"forces": [{"type": "fluid", "name": "x/f", "strength": 1e3}]}}
    }
    fluid |= {"buoyancy": 0, "vorticity": 0}
    effect = placed({"fluids": {"f": fluid}}, outer, rotation=[0, 0, 90], scale=2)
    close(state(effect, 0.3, "a").velocity, [[0, 2, 0]], 0.02)


def test_its_water_is_placed_unless_the_outer_has_some():
    inner = {"water": {"height": 1, "waves": {"length": 2}}}
    water = placed(inner, position=[0, 5, 0], scale=2).water
    assert (water.height, water.waves.length) == (7, 4)
    assert placed(inner, {"water": {"height": -1}}).water.height == -1
    with pytest.raises(fxreel.EffectError, match="cannot be tilted"):
        placed(inner, rotation=[10, 0, 0])


def test_its_2d_sprites_only_move_in_time():
    effect = placed({"sprites": {"s": {"stop": 1, "angle": [[0, 0], [1, 90]]}}}, start=2, scale=5)
    sprite = effect.sprites["x/s"]
    assert (sprite.start, sprite.stop, sprite.angle.key_times, sprite.height) == (2, 3, (2, 3), 0.5)


# Three shells die at 0.5, 0.75 and 1 s, at x = 1, 2 and 3.
SHELLS = {"emit": {"bursts": [{"count": 1, "interval": 0.25, "cycles": 3}]}, "lifetime": 0.5}
SHELLS |= {"position": [[0, [1, 0, 0]], [0.5, [3, 0, 0]]], "speed": 0}


def at_events(emitters, outer=None, inner=None, **instance):
    outer = {"emitters": {"shell": SHELLS}} | (outer or {})
    return placed(
        {"duration": 1, "emitters": emitters} | (inner or {}), outer, **{"from": "shell"} | instance
    )


def test_bursts_and_keys_run_from_each_event():
    a = {"emit": {"bursts": [{"time": 0.1, "count": 1, "interval": 0.2, "cycles": 2}]}, "speed": 0}
    a |= {"lifetime": 9, "size": [[0, 0], [1, 1]], "position": [[0, [0, 0, 0]], [1, [0, 1, 0]]]}
    a |= {"over_life": {"alpha": {"expr": "time / 10"}}}
    now = state(at_events({"a": a}, start=0.02, position=[0, 0, 1], scale=2), 2)
    births = sorted((0.25 + x / 4 + 0.02 + t, x, t) for x in (1, 2, 3) for t in (0.1, 0.3))
    close(2 - now.age, [birth for birth, _, _ in births])
    close(now.position, [[x, 2 * t, 1] for _, x, t in births])
    close(now.size, [2 * t for _, _, t in births])
    close(now.color[:, 3], [(2 - birth + t) / 10 for birth, _, t in births])


def test_a_rate_is_exact_for_each_event_and_ends_with_its_file_or_its_stop():
    a = {"emit": {"rate": [[0, 0], [1, 200]]}, "lifetime": 9, "speed": 0}
    places = state(at_events({"a": a}), 1.25).position[:, 0].round().astype(int)
    assert np.bincount(places).tolist() == [0, 56, 25, 6]  # 100 t^2
    assert [state(at_events({"a": a}, **stop), 4).born for stop in ({}, {"stop": 0.5})] == [300, 75]


def test_colliders_forces_and_sub_emitters_are_where_the_event_was():
    drop = ONE | {"position": [0, 1, 0], "velocity": [0, -2, 0], "trail": {}}
    drop |= {"colliders": [{"type": "sphere", "radius": 0.5, "die": True}]}
    late = ONE | {"emit": {"from": "a", "when": "collision", "start": 0.3}}
    ring = late | {
        "emit": {"from": "a", "when": "collision", "stop": 0.3},
        "size": [[0, 0], [1, 1]],
    }
    ring |= {"forces": [{"type": "field", "velocity": {"expr": "vec3(-position.x, 0, 1)"}}]}
    effect = at_events({"a": drop, "late": late, "ring": ring}, rotation=[0, 0, 180])
    now = state(effect, 2, "x/ring")
    close(now.position, [[x, -0.5, 2 - 0.5 - x / 4] for x in (1, 2, 3)], 1e-6)
    close(now.size, 0.25, 1e-6)
    assert state(effect, 2, "x/late").born == 0
    close(Simulation(effect).at(0.6).emitters["x/a"].paths.points[:, 0].T, [[1, -0.8, 0]])


def test_events_can_start_effects_that_start_effects():
    write("pop.yaml", as_yaml({"emitters": {"a": ONE}}))
    rising = ONE | {"velocity": [0, 1, 0], "lifetime": 1}
    inner = {"effects": {"pop": {"file": "pop.yaml", "from": "a", "position": [0, 0, 1]}}}
    outer = {
        "emitters": {"shell": SHELLS, "last": ONE | {"emit": {"from": "x/pop/a", "when": "birth"}}}
    }
    effect = at_events({"a": rising}, outer, inner, scale=2, position=[0, 1, 0])
    for name in ("x/pop/a", "last"):
        close(state(effect, 3, name).position, [[x, 3, 2] for x in (1, 2, 3)])


def test_each_occurrence_has_its_own_numbers_and_all_its_emitters_share_its_chance():
    shells = {"emitters": {"shell": SHELLS | {"emit": {"rate": 400, "stop": 1}}}}
    effect = at_events({"a": ONE | {"speed": 1}, "b": ONE}, shells, chance=0.25)
    a, b = (state(effect, 2, name) for name in ("x/a", "x/b"))
    assert 75 < a.alive < 125 and len(np.unique(a.velocity[:, 0])) == a.alive
    close(a.age, b.age)


def test_duration_auto_waits_for_what_events_have_yet_to_start():
    late = ONE | {"emit": {"bursts": [{"time": 0.9, "count": 1}]}, "lifetime": 0.1}
    close(at_events({"a": late}, {"duration": "auto"}).duration, 2)


def test_occurrences_cross_a_loops_seam_and_the_editor_scrubs_to_the_same_state():
    a = {"emit": {"rate": 40}, "lifetime": 0.3, "size": [[0, 0], [1, 1]]}
    effect = at_events({"a": a}, {"loop": True, "duration": 0.8})
    assert not [each for each in effect.warnings if "x/a" in each]
    start, end = (Simulation(effect).at_wrapped(time).emitters["x/a"] for time in (0.0, 0.8))
    assert start.alive > 30
    close(start.position, end.position, 1e-12)
    scrubber = Scrubber()
    scrubber.follow(effect := at_events({"a": a}))
    for time in (2.1, 1.3):
        close(scrubber.emitters_at(time)["x/a"].position.T, state(effect, time).position, 0)


def test_the_limit_on_particles_counts_every_occurrence():
    shells = {"emitters": {"shell": SHELLS | {"emit": {"rate": 10_000}}}}
    with pytest.raises(fxreel.EffectError, match="could be alive at once"):
        at_events({"a": {"emit": {"rate": 10_000}}}, shells)
