"""Passes against closed forms, and baked sheets against what they were baked from."""

import json
from pathlib import Path

import numpy as np
import pytest

import fxreel
from fxreel.sim.simulation import Simulation
from helpers import close, decoded, emitter, picture, save_image, sprite, stage

ALL = ["emission", "motion", "normal", "depth", "six_way"]
X, Y = np.meshgrid(np.arange(64) - 31.5, 31.5 - np.arange(64))  # of each pixel, in the world
BALL = {"shape": "sphere", "scale": 40}
WALL = {"shape": "plane", "rotation": [90, 0, 0], "scale": 40}


@pytest.fixture(params=["gl", "splat"])
def drawn(request):
    def passes(*emitters, frame=0, changes=None, **effect):
        description = stage(*emitters, **{"blending": "linear"} | effect)
        loaded = fxreel.load(description, fps=10, rasterizer=request.param, **changes or {})
        return next(fxreel.passes(loaded, ALL, frames=[frame]))

    return passes


def eye():
    return fxreel.load(stage()).camera.position[2]


@pytest.mark.parametrize("changes", [{}, {"supersample": 2}, {"motion_blur": 90}], ids=str)
def test_a_sprite_at_a_known_speed(drawn, changes):
    found = drawn(
        sprite(velocity=[30, 10, 0], position=[0, 0, 7], alpha=0.4), frame=1, changes=changes
    )
    close(found["motion"][31, 35], [3, 1, 0, 0.4], 1e-3)
    close(found["depth"][31, 35, :3], eye() - 7, 1e-3)
    assert not found["motion"][:8].any()


def test_motion_is_the_true_step_and_one_that_dies_flies_on(drawn):
    falling = drawn(sprite(acceleration=[0, -400, 0]), step_rate=1000)["motion"]
    close(falling[32, 32, :2], [0, -2], 0.03)
    close(drawn(sprite(velocity=[20, 0, 0], lifetime=0.05))["motion"][32, 32, :2], [2, 0], 1e-3)


def test_the_frame_before_a_cut_keeps_the_cameras_motion(drawn):
    xs = (0, 0), (0.1, 3), (0.1, 900)
    path = {key: [[t, [x, 0, z]] for t, x in xs] for key, z in (("position", 500), ("look_at", 0))}
    found = drawn(sprite(), camera=path | {"ortho_height": 64})
    close(found["motion"][32, 32, :2], [-3, 0], 1e-3)


def test_a_sprite_that_turns_and_grows(drawn):
    turning = sprite(40, spin=900, lifetime=1, over_life={"size": [[0, 1], [1, 6]]})
    inner = np.s_[20:44, 20:44]
    close(
        drawn(turning)["motion"][inner][..., :2],
        np.dstack([-1.5 * Y - X, 1.5 * X - Y])[inner],
        0.01,
    )


def test_a_spheres_normal_and_depth_and_a_sprites(drawn):
    inside = X * X + Y * Y < 15**2
    z = np.sqrt(np.maximum(400 - X * X - Y * Y, 0))
    solid, flat = drawn(meshes={"a": BALL}), drawn(sprite(40))
    for found in (solid, flat):
        close(found["normal"][inside][:, :3], np.dstack([X, Y, z])[inside] / 20, 0.01)
    close(solid["depth"][inside][:, 0], eye() - z[inside], 0.25)  # it has facets
    close(solid["normal"][0, 0], [0, 0, 1, 0])


def test_meshes_ribbons_and_the_camera_move(drawn):
    turning = WALL | {"rotation": [[0, [90, 0, 0]], [0.1, [90, 0, 90]]]}
    inner = np.s_[20:44, 20:44]
    close(
        drawn(meshes={"a": turning})["motion"][inner][..., :2],
        np.dstack([-Y - X, X - Y])[inner],
        0.02,
    )
    thrown = emitter(size=20, velocity=[0, -20, 0], mesh={"shape": "cube"})
    close(drawn(thrown)["motion"][32, 32], [0, -2, 0, 1], 0.02)
    beam = {"from": [[0, [-20, 0, 0]], [1, [-20, 40, 0]]], "to": [20, 0, 0], "width": 9}
    found = drawn(beams={"a": beam})
    close(found["motion"][32, 22, :2], [0, 4 * (20 - X[32, 22]) / 40], 0.02)
    close(found["normal"][32, 22, :3], [0, 0, 1], 1e-3)
    comet = sprite(8, position=[-20, 0, 0], velocity=[50, 0, 0], trail={"length": 0.4})
    close(drawn(comet, frame=8)["motion"][32, 42, :2], [5, 0], 0.05)
    pan = {
        f"camera.{key}": [[0, [0, 0, z]], [1, [50, 0, z]]]
        for key, z in (("position", eye()), ("look_at", 0))
    }
    both = drawn(sprite(8, position=[0, 25, 0]), meshes={"a": WALL}, changes={"set": pan})
    close(both["motion"][[7, 32], 32, :2], [-5, 0], 0.02)


def test_half_transparent_things_are_weighted_as_their_colour_is(drawn):
    near = sprite(position=[0, 0, 10], alpha=0.25, velocity=[40, 0, 0], color="black")
    found = drawn(near, sprite(alpha=0.5, color="black"))
    weights = np.array([0.25, 0.75 * 0.5])
    close(
        found["depth"][32, 32, [0, 3]],
        [np.average([eye() - 10, eye()], weights=weights), 0.625],
        1e-3,
    )
    close(found["motion"][32, 32, 0], np.average([4, 0], weights=weights), 1e-3)
    glow = drawn(sprite(material={"blend": "additive", "intensity": 0.3}, velocity=[40, 0, 0]))
    close(glow["motion"][32, 32], [4, 0, 0, 0.3], 1e-3)
    close(glow["six_way_a"][32, 32], 0)


def test_emission_is_only_light_that_is_given_off_and_not_hidden(drawn):
    glow = sprite(
        60, material={"blend": "additive", "intensity": 3}, color="red", position=[0, 0, -30]
    )
    veil = sprite(10, alpha=0.5, position=[0, 25, 0], material={"order": 1})
    post = {"bloom": {}, "tonemap": "filmic", "exposure": 2}
    found = drawn(glow, veil, meshes={"a": BALL}, post=post, background="white")
    close(found["emission"][[32, 7, 58], 32, :3], [[0, 0, 0], [1.5, 0, 0], [3, 0, 0]], 1e-3)
    close(found["six_way_b"][58, 32, 3], 3, 1e-3)


def test_six_way_sprite_smoke_is_bright_on_the_side_of_each_light(drawn):
    found = drawn(sprite(10, "soft_disc", count=500, shape={"type": "sphere", "radius": 22}))
    a, b = found["six_way_a"], found["six_way_b"]
    right, left, top, bottom = (
        np.s_[28:36, 44:50],
        np.s_[28:36, 14:20],
        np.s_[14:20, 28:36],
        np.s_[44:50, 28:36],
    )
    for sheet, channel, lit, dark in (
        (a, 0, right, left),
        (a, 1, top, bottom),
        (b, 0, left, right),
        (b, 1, bottom, top),
    ):
        assert sheet[lit][..., channel].mean() > 1.5 * sheet[dark][..., channel].mean()
    assert b[28:36, 28:36, 2].mean() > 2 * a[28:36, 28:36, 2].mean()


PLUME = {
    "size": [64, 64, 48],
    "resolution": 48,
    "step_rate": 40,
    "buoyancy": 150,
    "cooling": 0.3,
    "sources": [
        {
            "shape": {"type": "sphere", "radius": 8, "position": [0, -20, 0]},
            "smoke": 0.3,
            "heat": 1,
            "noise": {"size": 6, "frequency": 1},
        }
    ],
    "material": {"intensity": 0, "color": "white"},
}


def test_a_fluid_in_a_steady_wind():
    block = {"shape": {"type": "box", "size": [20, 20, 8]}, "smoke": 9, "stop": 0.01}
    wind = {
        "sources": [block],
        "forces": [{"type": "wind", "velocity": [20, -10, 0]}],
        "material": {"detail": 0},
    }
    effect = fxreel.load(stage(fluids={"a": PLUME | wind}), fps=10)
    found = next(fxreel.passes(effect, ALL, frames=[1]))
    close(found["motion"][32, 32], [2, -1, 0, 1], 0.01)
    close(found["normal"][32, 32, :3], [0, 0, 1], 0.02)
    close(found["depth"][32, 32, 0], eye() - 4, 1)


@pytest.mark.parametrize("changes", [{}, {"set": {"loop": True}}], ids=str)
def test_passes_need_one_simulation_and_change_no_colour(monkeypatch, changes):
    effect = fxreel.load(
        stage(sprite(velocity=[9, 0, 0], lifetime=0.25), duration=0.3), fps=10, **changes
    )
    fxreel.render(effect, "plain/")
    starts, real = [], Simulation._restart
    monkeypatch.setattr(Simulation, "_restart", lambda self: starts.append(real(self)))
    fxreel.render(effect, "all/", passes=ALL)
    assert (
        len(starts) == 1
        and Path("all/0002.png").read_bytes() == Path("plain/0002.png").read_bytes()
    )


def bake(fps, duration, size=(64, 64), **options):
    effect = fxreel.load(
        stage(fluids={"a": PLUME}, blending="linear", duration=duration), fps=fps, size=size
    )
    fxreel.render(effect, sheet="s.png", transparent=True, passes=["motion", "six_way"], **options)
    return json.loads(Path("s.json").read_text())["meta"]


@pytest.mark.filterwarnings("ignore::fxreel.FxreelWarning")
@pytest.mark.thorough
def test_motion_vectors_halve_the_squared_error_of_a_cross_fade(rasterizer):
    meta = bake(10, 1.2, (192, 192), bleed=True)

    def frames(*emitters, **effect):
        loaded = fxreel.load(
            stage(*emitters, blending="linear", **effect),
            fps=40,
            size=(192, 192),
            rasterizer=rasterizer,
        )
        return np.array([*fxreel.frames(loaded, frames=range(12, 44))], float)

    vectors = {"motion": "s_motion.png", "motion_scale": meta["passes"]["motion"]["cell"]}
    truth = frames(fluids={"a": PLUME})
    faded, warped = (
        frames(sprite(64, "s.png", {"flipbook": meta["flipbook"] | keys})) - truth
        for keys in ({"interpolate": True}, vectors)
    )
    assert (warped**2).mean() < 0.5 * (faded**2).mean()


@pytest.mark.thorough
def test_six_way_smoke_is_close_to_the_volume_under_each_light(rasterizer):
    meta = bake(1, 2)
    player = sprite(
        64, "s_six_way_a.png", {"flipbook": meta["flipbook"] | {"six_way": "s_six_way_b.png"}}
    )
    sides = [*np.eye(3).tolist(), *(-np.eye(3)).tolist()]
    for position, allowed in [
        *((each, 0.01) for each in sides),
        ([1, 1, 0], 0.25),
        ([-1, 0, 1], 0.25),
    ]:
        scene = {
            "time": 1,
            "blending": "linear",
            "lights": {"a": {"type": "directional", "position": position}},
        }
        scene["output"] = {"size": [64, 64], "fps": 100, "rasterizer": rasterizer}
        truth, played = (
            decoded(picture(fluids={"a": PLUME}, **scene)),
            decoded(picture(player, **scene)),
        )
        assert abs(played - truth).sum() < allowed * truth.sum(), position


def test_a_six_way_sprite_turns_its_light_with_it_and_emits_by_its_ramp(rasterizer):
    save_image("a.png", [[[204, 102, 0, 255]]])
    save_image("b.png", [[[51, 0, 0, 51]]])
    book = {"grid": [1, 1], "six_way": "b.png", "emission_scale": 2}
    material = {"flipbook": book, "ramp": [[0, "blue"], [1, "blue"]]}
    lamp = {"type": "point", "position": [300, 0, 0], "intensity": 90_000, "range": 1e5}
    output = {"size": [64, 64], "fps": 100, "rasterizer": rasterizer}
    for angle, lit in ((0, 0.8), (-90, 0.4), (180, 0.2)):
        frame = picture(
            sprite(20, "a.png", material, angle=angle, color="red"),
            lights={"a": lamp},
            blending="linear",
            output=output,
        )
        close(decoded(frame[32, 32]), [lit, 0, 0.4], 0.012)


def test_only_draws_things_as_they_are_in_the_whole():
    lamp = sprite(
        4,
        position=[25, 0, 30],
        material={"blend": "additive"},
        light={"intensity": 900, "range": 200},
    )
    dot = sprite(6, position=[-26, 26, 0], color="red")
    scene = stage(
        lamp, dot, meshes={"ball": BALL}, lights={"a": {"type": "ambient", "intensity": 0}}
    )
    whole, ball, rest = (
        fxreel.frames(fxreel.load(scene, only=names), time=0)
        for names in (None, "ball", [*scene["emitters"]])
    )
    assert ball.max() > 100 and not ball[6, 6].any() and not rest[32, 32].any()
    close(ball.astype(int) + rest, whole, 1)
    with pytest.raises(fxreel.InputError, match=r'--only.*there is no "bal"'):
        fxreel.load(scene, only=["bal"])


@pytest.mark.parametrize("camera", [{}, {"ortho_height": 5}])
def test_a_tight_camera_fills_the_frame_over_the_whole_clip(camera):
    puff = sprite(2, "glow", velocity=[1, 3, 0], position=[4, 0, 0], alpha=0.3)

    def reach(**keys):
        description = {
            "emitters": {"a": puff},
            "duration": 1,
            "camera": camera | {"auto": True} | keys,
        }
        frames = np.array(
            [*fxreel.frames(fxreel.load(description, size=(100, 100)), transparent=True)]
        )
        rows = np.flatnonzero((frames[..., 3] >= 3).any(axis=(0, 2)))
        return rows[0], 99 - rows[-1]

    assert min(reach()) > 5 and all(1 <= margin <= 5 for margin in reach(tight=True))
