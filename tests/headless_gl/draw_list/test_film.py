"""Motion blur, supersampling, depth of field and the moving camera."""

import numpy as np
import pytest

import fxreel
from helpers import close, decoded, extent, picture, sprite, stage

LENS = {"position": [0, 0, 10], "fov": 2 * np.degrees(np.arctan(0.32))}  # 10 pixels a unit at 0


def output(size=(128, 64), **settings):
    return {"size": list(size), "fps": 100} | settings


def light(pixels):
    return decoded(pixels[..., 0])


@pytest.mark.parametrize("blend", ["additive", "alpha", "premultiplied"])
@pytest.mark.parametrize(
    ("size", "texture"), [(1.5, "soft_disc"), (6, "soft_disc"), (5, "square"), (20, "disc")]
)
def test_motion_blur_keeps_the_light_in_an_even_streak_of_the_right_length(size, texture, blend):
    ball = sprite(size, texture, {"blend": blend}, position=[-160, 0, 0], velocity=[16000, 0, 0])
    sharp, blurred = (
        light(picture(ball, time=0.01, blending="linear", output=output(motion_blur=degrees)))
        for degrees in (0, 180)
    )
    close(blurred.sum(), sharp.sum(), rtol=0.04)
    along = blurred.sum(axis=0)
    close(along[40:88], sharp.sum() / 80, rtol=0.04)
    close(blurred[32, 40:88], blurred[32, 64], rtol=0.03)
    close(np.flatnonzero(along > along[64] / 2)[[0, -1]], (24, 103), 1)


def test_motion_blur_leaves_still_things_alone_and_follows_the_camera():
    ball, blur = sprite(8, "disc"), output(motion_blur=360)
    for time in (0, 0.02):
        close(picture(ball, time=time, output=blur), picture(ball, output=output()), 1)
    pan = {
        key: [[0, [-40, 0, z]], [0.02, [40, 0, z]]] for key, z in (("position", 9), ("look_at", 0))
    }
    streak = picture(ball, time=0.01, output=blur, camera=pan | {"ortho_height": 64})[..., 0]
    close(streak.sum(axis=0)[52:76], 255 * np.pi * 16 / 40, rtol=0.05)


def test_samples_are_true_instants():
    box = {
        "shape": "cube",
        "scale": 4,
        "lit": False,
        "position": [[0, [-40, 0, 0]], [0.02, [40, 0, 0]]],
    }
    row = picture(time=0.01, meshes={"box": box}, output=output(motion_blur=360, samples=2))[
        32, :, 0
    ]
    assert np.flatnonzero(row).tolist() == [52, 53, 54, 55, 72, 73, 74, 75]
    close(row[row > 0], 127.5, 0.5)


def test_supersampling_is_the_mean_of_a_larger_frame():
    things = sprite(21, angle=20, color="teal"), sprite(9, "ring", position=[20, 5, 0])
    scene = {"sprites": {"s": {"height": 0.2, "position": [-0.3, 0.3], "angle": 10}}}
    large = picture(*things, output=output((192, 192)), **scene)
    small = picture(*things, output=output((64, 64), supersample=3), **scene)
    close(small, large.reshape(64, 3, 64, 3, 3).mean(axis=(1, 3)), 1)


@pytest.mark.parametrize(
    "scene",
    [
        {"emitters": {"a": sprite(1, material={"pixel_size": {"min": 12}})}},
        {"emitters": {"a": sprite(0.2, material={"attenuation": [1, 0, 0]})}},
        {
            "meshes": {
                "a": {"shape": "cube", "scale": 30, "color": "black", "outline": {"width": 3}}
            }
        },
        {"meshes": {"a": {"shape": "cube", "scale": 30, "lit": False, "wireframe": 2}}},
    ],
)
def test_supersampling_keeps_sizes_that_are_given_in_pixels(scene):
    plain, fine = (picture(output=output(supersample=n), **scene).sum() for n in (1, 2))
    close(fine, plain, rtol=0.06)


@pytest.mark.parametrize(("z", "diameter"), [(5, 20), (-10, 10)])
def test_a_point_out_of_focus_is_an_even_disc_of_the_same_light(z, diameter):
    point = sprite(0.1, "disc", {"blend": "additive", "intensity": 1}, position=[0, 0, z])
    camera = LENS | {"depth_of_field": {"aperture": 2}}
    sharp = light(picture(point, camera=LENS, blending="linear")).sum()
    disc = light(picture(point, camera=camera, blending="linear"))
    radius = np.hypot(*np.ogrid[-31.5:32, -31.5:32])
    close(disc[radius < diameter / 2 - 1], sharp / (np.pi * diameter**2 / 4), rtol=0.06)
    assert not disc[radius > diameter / 2 + 1].any()


def test_what_is_in_focus_stays_sharp():
    scene = {
        "meshes": {
            "wall": {"shape": "cube", "scale": [1, 1, 0.001], "position": [2, 0, 3], "lit": False}
        }
    }
    ball = sprite(1, "disc", position=[-1, 0, 3])
    camera = LENS | {"depth_of_field": {"aperture": 2, "focus": 7}}
    close(picture(ball, camera=camera, **scene), picture(ball, camera=LENS, **scene), 1)


@pytest.mark.parametrize(
    "scene",
    [
        {
            "meshes": {
                "wall": {
                    "shape": "cube",
                    "position": [0, 0, 5],
                    "scale": [1, 9, 0.001],
                    "lit": False,
                }
            }
        },
        {"emitters": {"a": sprite(1, position=[0, 0, 5], stretch=[1, 9])}},
    ],
    ids=["mesh", "sprite"],
)
def test_an_edge_out_of_focus_spreads_over_the_lens_disc(scene):
    camera = LENS | {"depth_of_field": {"aperture": 1}}  # a disc of 10 pixels
    row = picture(camera=camera, **scene)[32, :, 0] / 255
    close(row.sum(), 20, rtol=0.03)
    assert 6 <= np.count_nonzero((row[:32] > 0.02) & (row[:32] < 0.98)) <= 11


def test_a_trail_out_of_focus_is_wider_and_as_bright():
    comet = sprite(0.2, position=[0, -9, 5], velocity=[0, 18, 0], trail={"length": 1, "alpha": 1})
    sharp, soft = (
        picture(comet, time=1, camera=LENS | lens)[32, :, 0]
        for lens in ({}, {"depth_of_field": {"aperture": 1}})
    )
    close(soft.sum(), sharp.sum(), rtol=0.03)
    assert np.count_nonzero(soft) > 2.5 * np.count_nonzero(sharp)


def test_the_camera_orbits_anticlockwise_from_its_phase():
    camera = {"position": [0, 0, 500], "ortho_height": 64, "orbit": {"speed": 60, "phase": 30}}
    assert extent(picture(sprite(4, position=[20, 0, 8]), time=1, camera=camera)) == (
        22,
        30,
        26,
        34,
    )


def test_shake_stays_within_its_strength_and_its_frequency_sets_the_pace():
    def path(**shake):
        camera = {"position": [0, 0, 500], "ortho_height": 64, "shake": shake}
        frames = fxreel.frames(stage(sprite(4, position=[12, 0, 0]), camera=camera, duration=1))
        return np.array(
            [np.argwhere(frame[..., 0] > 100).mean(axis=0) - (31.5, 43.5) for frame in frames]
        )

    quick, slow = path(strength=0.1, frequency=20), path(strength=0.1, frequency=2)
    assert 4 < abs(quick).max() <= 6.9
    assert abs(np.diff(quick, axis=0)).sum() > 4 * abs(np.diff(slow, axis=0)).sum()
    rolled = path(strength=0, roll=30)
    close(np.hypot(rolled[:, 0], rolled[:, 1] + 12), 12, 0.6)
    assert 3 < abs(rolled[:, 0]).max() <= 6.5


def test_quality_sets_them_together_and_yields_to_what_is_given():
    film = {"output": {"supersample": 3}, "camera": {"depth_of_field": {}}}
    draft, high = (fxreel.load(film, quality=level) for level in ("draft", "high"))
    assert (draft.output.supersample, draft.camera.depth_of_field) == (1, None)
    assert (high.output.supersample, high.output.motion_blur) == (3, 180)
    assert fxreel.load({}, quality="high", motion_blur=90).output.motion_blur == 90


def test_no_frame_shows_both_sides_of_a_cut():
    jumps = {"position": [[0.05, [20, 0, 99]], [0.05, [-20, 0, 99]]], "ortho_height": 64}
    camera = jumps | {"look_at": [[0.05, [20, 0, 0]], [0.05, [-20, 0, 0]]]}
    output = {"size": [64, 64], "fps": 100, "motion_blur": 720}
    for time, column in ((0.04, 12), (0.05, 52)):
        row = picture(sprite(8), time=time, camera=camera, output=output)[32, :, 0]
        assert row[column] == 255 and row[64 - column] == 0
