"""Beams, ribbons, gradient maps and pixel art, pixel by pixel."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fxreel
import helpers
from helpers import (
    close,
    decode,
    decoded,
    extent,
    moving,
    read_image,
    save_image,
    sprite,
    stage,
    write,
)

STEPS = {"keys": [[0, "transparent"], [0.25, "red"], [0.5, "blue"]], "ease": "step"}
BAR = {"from": [-20, 0, 0], "to": [20, 0, 0], "width": 8, "texture": "square"}
PALETTE = ["#000000", "#ff0044", "#ffffff", "#3355cc"]
LEVELS = {(0, 0, 0), (255, 0, 68), (255, 255, 255), (51, 85, 204)}


@pytest.fixture(params=["gl", "splat"])
def picture(request):
    def draw(*emitters, output=None, **more):
        settings = {"size": [64, 64], "fps": 100, "rasterizer": request.param}
        return helpers.picture(*emitters, output=settings | (output or {}), **more)

    return draw


def reach(frame):
    """The extent, with the half-lit pixels at a ribbon's edges."""
    return extent(255 * (frame > 64))


def colors_of(pixels):
    return {tuple(color) for color in np.reshape(pixels, (-1, pixels.shape[-1])).tolist()}


def test_a_beams_width_and_colour_along_it_and_over_time(picture):
    timed = {"width": [[0, 0], [1, 16]], "color": [[0, "white"], [1, "#ff0000"]]}
    frame = picture(time=0.5, beams={"a": BAR | timed})
    assert reach(frame) == (12, 28, 52, 36)
    close(frame[32, 32], [255, 128, 128], 1)
    along = {"width": [[0, 1], [1, 3]], "color": [[0, "red"], [1, "blue"]], "alpha": 0.5}
    frame = picture(beams={"a": BAR | {"over_length": along}})
    close(frame[32, 21], np.multiply([30.5, 0, 9.5], 255 / 80), 1)
    close((frame[:, 41].sum(axis=1) > 20).sum(), 8 * (1 + 29.5 / 20), 1)


def stripes():
    return save_image("stripes.png", [[[255, 0, 0]], [[0, 0, 255]]])


def reds(row):
    """Return where red begins."""
    return (np.flatnonzero(np.diff((row[:, 0] > 127).astype(int)) > 0) + 1).tolist()


def test_a_texture_stretches_tiles_and_scrolls(picture):
    def starts(time=0, **more):
        beam = BAR | {"texture": stripes(), "filter": "nearest", "from": [-24, 0, 0]} | more
        return reds(picture(time=time, beams={"a": beam})[32])[1:]

    assert starts(tiling=2) == [30]
    assert starts(tile_length=10) == [18, 28, 38, 48]
    assert starts(0.1, tile_length=10, scroll=2)[-4:] == [20, 30, 40, 50]
    layer = {"texture": stripes(), "tiling": 2}
    assert starts(texture="square", layers=[layer]) == [30]


def comet(trail, **more):
    settings = {"position": [-30, 0, 0], "velocity": [50, 0, 0], "material": {"visible": False}}
    return sprite(
        8, trail={"length": 0.6, "alpha": 1, "texture": "square"} | trail, **settings | more
    )


def test_a_trail_tiled_by_distance_stays_where_it_was_laid(picture):
    laid = comet({"texture": stripes(), "filter": "nearest", "tile_length": 10})
    early, late = (picture(laid, time=time)[32] for time in (0.87, 1.03))
    close(early[26:44], late[26:44])
    assert np.diff(reds(late)[1:]).tolist() == [10]


def test_an_invisible_particle_leaves_its_trail_along_an_axis(picture):
    assert reach(picture(comet({}), time=1)) == (22, 28, 52, 36)
    assert reach(picture(comet({"axis": [0, 1, 3**0.5]}), time=1)) == (22, 30, 52, 34)


def test_a_trail_erodes_and_takes_a_ramp(picture):
    grey = save_image("grey.png", [[[255, 255, 255, 102]]])
    frame = picture(comet({"texture": grey, "ramp": STEPS}), time=1)
    close(frame[32, 30:50], [255, 0, 0])
    worn = {"texture": grey, "erosion": [[0, 0], [1, 0.8]], "erosion_softness": 0.001}
    close(np.flatnonzero(picture(comet(worn), time=1)[32, :, 0])[0], 37, 1)


@pytest.mark.parametrize("step_rate", [5, 120])
def test_a_fast_swing_sweeps_an_exact_ring(picture, step_rate):
    trail = {"span": [[10, 0, 0], [28, 0, 0]], "length": 0.1, "alpha": 1, "texture": "square"}
    sword = sprite(
        rotation=[[0, [0, 0, 0]], [1, [0, 0, 1800]]], trail=trail, material={"visible": False}
    )
    frame = picture(sword, time=0.1, step_rate=step_rate)[..., 0]
    y, x = np.indices((64, 64)) - 31.5
    radius = np.hypot(x, y)
    assert (frame[(y < 0) & (radius > 11.2) & (radius < 26.8)] > 250).all()
    assert not frame[(y > 0) | (radius < 9.9) | (radius > 28.1)].any()


def test_subdivisions_round_a_coarse_trail(picture):
    def worst(**more):
        trail = {"length": 0.9, "segments": 6, "alpha": 1, "texture": "square"} | more
        dot = sprite(3, forces=[{"type": "spiral", "radius": 26, "strength": 360}], trail=trail)
        rows, columns = np.nonzero(
            picture(dot | {"material": {"visible": False}}, time=1.05)[..., 0] > 127
        )
        return np.quantile(abs(np.hypot(rows - 31.5, columns - 31.5) - 26), 0.8)

    assert worst(subdivisions=6) < 1.3 < 2.2 < worst()


@pytest.mark.parametrize("texture", [{}, {"texture": "square"}])
@pytest.mark.parametrize("sideways", [0, 8, 25, 45])
@pytest.mark.parametrize("time", [0.9, 1.1])
def test_a_sharp_bounce_leaves_no_bright_overlap(picture, texture, sideways, time):
    ball = sprite(
        12, color="#646464", position=[-0.7 * sideways, 22, 0], velocity=[sideways, -60, 0]
    )
    ball |= {"colliders": [{"type": "plane", "position": [0, -20, 0], "bounce": 1}]}
    ball |= {
        "material": {"visible": False, "blend": "additive"},
        "trail": {"length": 0.8, "alpha": 1} | texture,
    }
    frame = picture(ball, time=time)[..., 0]
    # Two layers would be 200. The head's soft corner adds to a pixel or two.
    assert 98 <= frame.max() <= 140 and (frame > 118).sum() <= 2
    assert frame[34:48].max(axis=1).min() > 90


def test_a_beam_lights_a_floor():
    floor = {
        "floor": {"shape": "plane", "scale": 200, "rotation": [90, 0, 0], "position": [0, 0, -10]}
    }
    lamp = BAR | {"width": 0, "color": "red", "light": {"intensity": 50, "count": 1, "range": 999}}
    frame = helpers.picture(meshes=floor, beams={"a": lamp}, blending="linear")
    close(decoded(frame[32, 32]), [0.5, 0, 0], 0.03)


@pytest.mark.parametrize("blending", ["linear", "srgb"])
def test_a_ramp_maps_brightness_times_alpha(picture, blending):
    texels = [[[40, 40, 40, 255], [100, 100, 100, 255], [255, 255, 255, 102], [200, 200, 200, 255]]]
    look = {"texture": save_image("a.png", texels), "filter": "nearest"}

    def row(ramp):
        quad = sprite(40, material=look | {"ramp": ramp})
        return picture(quad, blending=blending, transparent=True)[32, 17:52:10]

    close(row(STEPS), [[0, 0, 0, 0], [255, 0, 0, 255], [255, 0, 0, 255], [0, 0, 255, 255]])
    smooth = row([[0, "black"], [1, "lime"]])
    close(smooth[[0, 1, 3]], [[0, 40, 0, 255], [0, 100, 0, 255], [0, 200, 0, 255]], 1)
    assert 100 <= smooth[2, 3] < 200  # it keeps the texture's alpha


def test_hard_steps_are_smoothed_only_with_antialiasing(picture):
    disc = sprite(50, "soft_disc", {"ramp": STEPS})
    hard = picture(disc, output={"antialias": False})
    assert colors_of(hard) == {(0, 0, 0), (255, 0, 0), (0, 0, 255)}
    close((hard[..., 2] > 0).sum(), np.pi * 625 * (1 - 0.5**0.5), 0, 0.03)
    soft = picture(disc)
    assert len(colors_of(soft)) > 10
    close(soft.mean(axis=(0, 1)), hard.mean(axis=(0, 1)), 1)


@pytest.mark.parametrize("zoom", [1, 3])
@pytest.mark.parametrize("x", [0.3, -4.45])
def test_a_snapped_sprite_is_its_texels(picture, zoom, x):
    texels = np.random.default_rng(0).integers(1, 256, (5, 5, 3))
    quad = sprite(
        5 * zoom + 0.3, save_image("a.png", texels), {"filter": "nearest"}, position=[x, 0.2, 0]
    )
    frame = picture(quad, output={"snap": True})
    rows, columns = np.nonzero(frame.any(axis=2))
    close(
        frame[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1],
        texels.repeat(zoom, 0).repeat(zoom, 1),
        1,
    )
    assert abs(columns.mean() - 31.5 - x) <= 0.5


def test_without_antialiasing_a_pixel_is_in_or_out(picture):
    things = (
        sprite(15.3, "disc", position=[-16, 9, 0]),
        sprite(9, angle=30),
        sprite(0.2, position=[9.7, 20.1, 0]),
    )
    thread = BAR | {"from": [-25, -20, 0], "to": [25, -13, 0], "width": 0.1}
    frame = picture(*things, beams={"a": thread}, output={"antialias": False})
    assert colors_of(frame) == {(0, 0, 0), (255, 255, 255)}
    assert frame[:14, :, 0].sum() == 255 and frame[42:, 8:56, 0].any(axis=0).all()


def test_a_palette_is_matched_in_oklab():
    """In RGB, green is nearer to black than to white."""
    frame = helpers.picture(sprite(color="#00e000"), post={"palette": ["black", "white"]})
    assert frame[32, 32].tolist() == [255] * 3
    near = ["#101010", "#101011", "#111010"]
    for color in near:
        assert (
            bytes(helpers.picture(background=color, post={"palette": near})[0, 0].tolist()).hex()
            == color[1:]
        )


def test_the_dither_is_ordered_and_holds_still():
    post = {"palette": ["black", "white"], "dither": True}
    first, later = (helpers.picture(background="#636363", post=post, time=t) for t in (0, 0.5))
    close(first, later)
    close(first, np.tile(first[:2, :2], (32, 32, 1)))  # its lightness is a half
    assert first.mean() == 127.5


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.hex", b"000000\r\nFF0044\r\nffffff\r\n3355cc"),
        ("b.HEX", "#000000\n\n#ff0044\n#ffffff\n#3355cc\n".encode("utf-16")),
        (
            "a.gpl",
            b"GIMP Palette\n#Palette Name: A\nColumns: 4\n"
            b"0\t0\t0\tx\n255 0 68\n255 255 255\n 51  85 204 y",
        ),
        ("a.png", None),
    ],
)
def test_palette_files(name, data):
    Path(name).write_bytes(data) if data else save_image(name, [sorted(LEVELS)], 8)
    assert (
        colors_of(
            np.array(list(fxreel.load({"post": {"palette": name}}).post.colors)).reshape(-1, 3)
        )
        == LEVELS
    )


def test_broken_palettes_name_their_line():
    for name, text in (("a.hex", "000000\nred"), ("a.gpl", "GIMP Palette\n0 0 256")):
        with pytest.raises(fxreel.EffectError, match=f"{name}:2 is no colour"):
            fxreel.load({"post": {"palette": write(name, text)}})


@pytest.mark.parametrize("transparent", [False, True])
def test_two_alphas_and_an_outline(transparent):
    post = {"alpha_threshold": 0.5, "outline": "blue"}
    things = sprite(4, alpha=0.6, color="red"), sprite(4, alpha=0.4, position=[9, 0, 0])
    frame = helpers.picture(*things, post=post, background="lime", transparent=transparent)
    expected = np.full((64, 64, 4), (0, 0, 0, 0) if transparent else (0, 255, 0, 255))
    expected[29:35, 30:34] = expected[30:34, 29:35] = 0, 0, 255, 255
    expected[30:34, 30:34] = 255, 0, 0, 255
    close(frame, expected[..., : 3 + transparent])


def gif_frames(name):
    with Image.open(name) as gif:
        return np.array([frame.convert("RGBA") for frame in ImageSequence.Iterator(gif)])


@pytest.mark.parametrize("transparent", [False, True])
def test_every_output_holds_exactly_the_palette(transparent):
    glow = sprite(70, "glow", color="#ff80a0", position=[-20, 0, 0], velocity=[90, 0, 0])
    wall = sprite(99, color="#3355cc", lifetime=0.1)  # a first frame with no clear pixel
    post = {"palette": PALETTE, "dither": True, "alpha_threshold": 0.1, "bloom": {}}
    effect = fxreel.load(stage(glow, wall, post=post, background="#202020"), fps=10, duration=0.4)
    frames = np.array([*fxreel.frames(effect, transparent=transparent)]).repeat(2, 1).repeat(2, 2)
    done = fxreel.render(effect, ["a.gif", "a/"], transparent=transparent, enlarge=2)
    assert done.size == (128, 128) and not done.warnings
    assert len(colors_of(frames[..., :3])) > 2 and colors_of(frames[..., :3]) <= LEVELS
    close(read_image("a/0002.png"), frames[2])
    for found in (gif_frames("a.gif"), decode("a.gif", "rgba")[0].reshape(4, 128, 128, 4)):
        if transparent:
            assert set(frames[..., 3].ravel()) == {0, 255}
            close(found * (found[..., 3:] > 0), frames)
        else:
            close(found[..., :3], frames)


def test_a_transparent_gif_without_a_palette_keeps_time_and_warns():
    [warning] = fxreel.render(moving(fps=30), "a.gif", transparent=True).warnings
    frames = np.array([*fxreel.frames(moving(fps=30), transparent=True)])
    close(gif_frames("a.gif")[..., 3] > 0, frames[..., 3] > 127)
    with Image.open("a.gif") as gif:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 500
    assert "1-bit alpha" in warning
