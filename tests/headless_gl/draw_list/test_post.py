import gc
from concurrent.futures import ThreadPoolExecutor

import moderngl
import numpy as np
import pytest

import fxreel
from fxreel.headless_gl.gl import context
from helpers import close, decoded, encoded, picture, save_image, sprite, stage

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]


@pytest.mark.parametrize("blending", ["linear", "srgb"])
def test_exposure_is_in_stops(blending):
    pixels = picture(background="#336699", post={"exposure": 1}, blending=blending)
    close(pixels, encoded(2 * decoded([51, 102, 153])), 0.6)


def test_filmic_keeps_black_and_rolls_off_without_clipping():
    def level(intensity, color="white"):
        lamp = sprite(color=color, material={"intensity": intensity})
        return picture(lamp, post={"tonemap": "filmic"}, blending="linear")[32, 32]

    levels = [level(intensity)[0] for intensity in (0, 0.05, 0.18, 1, 2, 4, 8)]
    assert levels[0] == 0 and levels[-1] < 255 and (np.diff(levels) > 0).all()
    close(levels[2], encoded(0.18), 15)
    assert level(500, "red").min() > 245


@pytest.mark.parametrize(
    ("name", "grey"), [("reinhard", 0.344), ("hable", 0.4818), ("aces", 0.6103)]
)
def test_an_engines_tone_curve_reaches_white_at_its_white(name, grey):
    def level(intensity):
        lamp = sprite(material={"intensity": intensity})
        return picture(lamp, post={"tonemap": name, "white": 4}, blending="linear")[32, 32, 0]

    close([level(0.5), level(4)], [encoded(grey), 255], 1)
    assert level(3) < 255


def test_vignette_darkens_the_corners_by_its_share():
    pixels = picture(background="white", post={"vignette": 0.6})
    close(pixels[32, 32], 255)
    close(pixels[[0, 0, -1, -1], [0, -1, 0, -1]], encoded(0.4), 1)


def test_dither_keeps_the_mean_between_two_levels_and_spares_exact_ones():
    def grey(level, dither):
        return picture(background=[level / 255] * 3, post={"dither": dither})

    close(grey(10.3, True).mean(), 10.3, 0.02)
    close(grey(10.3, False), 10)
    close(grey(10, True), 10)
    close(grey(0, True), 0)


def glow(height=128, **bloom):
    camera = {"position": [0, 0, 9], "ortho_height": 128}
    settings = {"size": (height * 2, height), "camera": camera, "blending": "linear"}
    lamp = sprite(8, color="#c0c0c0")
    with_bloom = picture(lamp, post={"bloom": {"strength": 0.5} | bloom}, **settings)
    return (decoded(with_bloom) - decoded(picture(lamp, **settings)))[..., 0]


def test_bloom_adds_its_share_of_the_light_above_the_threshold():
    lamp = decoded(192)
    close(glow(radius=0.2).sum(), 0.5 * 64 * lamp, rtol=0.05)
    close(glow(radius=0.2, threshold=0.3).sum(), 0.5 * 64 * (lamp - 0.3), rtol=0.08)
    assert not glow(threshold=0.6).any()
    assert glow(radius=1)[64, 160] > 3 * glow(radius=0.2)[64, 160]


def test_bloom_looks_the_same_at_any_frame_size():
    large = glow(640).reshape(128, 5, 256, 5).mean(axis=(1, 3))
    assert large[64, 140] > 0.003
    close(encoded(glow()[:, 134:]), encoded(large[:, 134:]), 1.5)


def test_gradient_backgrounds():
    def shade(direction):
        background = {
            "type": "gradient",
            "color": [[0, "black"], [1, "white"]],
            "runs": direction,
        }
        return picture(background=background, size=(64, 32), blending="linear")[..., 0]

    x, y = np.meshgrid((np.arange(64) + 0.5) / 64, (np.arange(32) + 0.5) / 32)
    close(shade("down"), 255 * y, 0.6)
    close(shade("right"), 255 * x, 0.6)
    close(shade("outwards"), 255 * np.hypot(x - 0.5, y - 0.5) * np.sqrt(2), 0.6)
    close(picture(background={"type": "gradient", "color": "red"}), RED)


@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        ("stretch", [RED, GREEN, WHITE]),
        ("cover", [GREEN, GREEN, BLUE]),
        ("contain", [[0, 0, 0], GREEN, [0, 0, 0]]),
    ],
)
def test_image_backgrounds(fit, expected):
    name = save_image("a.png", [[RED, GREEN, BLUE, WHITE]], 50)
    pixels = picture(background={"type": "image", "file": name, "fit": fit})
    assert pixels[[2, 32, 61], [4, 24, 60]].tolist() == expected


def test_transparent_over_black_is_the_render_on_black():
    scene = (
        sprite(50, "soft_disc", color="#402010"),
        sprite(30, "glow", color="orange", position=[15, 0, 0], material={"blend": "additive"}),
    )
    settings = {"blending": "linear", "post": {"bloom": {}}}
    clear = picture(*scene, transparent=True, background="red", **settings)
    close(clear[..., :3] * clear[..., 3:] / 255, picture(*scene, **settings), 1)
    assert clear[32, 32, 3] > 250 and clear[0, 0, 3] < 3
    light = sprite(color="#804000", material={"blend": "additive"})
    close(picture(light, transparent=True)[32, 32], [255, 127.5, 0, 128], 0.6)


def test_renders_may_interleave_and_run_in_threads():
    effects = [stage(sprite(color=color, speed=9), duration=0.05) for color in ("red", "blue")]
    alone = [np.array(list(fxreel.frames(effect))) for effect in effects]
    together = np.array(list(zip(*map(fxreel.frames, effects), strict=True))).swapaxes(0, 1)
    with ThreadPoolExecutor(2) as threads:
        threaded = list(threads.map(lambda effect: list(fxreel.frames(effect)), effects))
    assert np.array_equal(alone, together) and np.array_equal(alone, threaded)


def test_a_render_releases_every_gl_object(monkeypatch):
    made = []

    def tracked(make):
        return lambda *arguments, **options: made.append(make(*arguments, **options)) or made[-1]

    with context.current():
        pass
    for name in (
        "texture",
        "texture_array",
        "buffer",
        "framebuffer",
        "renderbuffer",
        "depth_renderbuffer",
        "depth_texture",
        "sampler",
        "vertex_array",
    ):
        monkeypatch.setattr(moderngl.Context, name, tracked(getattr(moderngl.Context, name)))
    everything = {"post": {"bloom": {}}, "water": {}, "sprites": {"a": {"texture": "noise"}}}
    everything["meshes"] = {"a": {"shape": "cube", "scale": 9, "outline": {}}}
    everything["lights"] = {"a": {"type": "directional", "shadow": True}, "b": {"type": "point"}}
    effect = stage(sprite(texture="smoke", trail={}, material={"depth_write": True}), **everything)
    frames = fxreel.frames(fxreel.load(effect, rasterizer="gl"))
    next(frames)
    del frames
    gc.collect()
    assert len(made) > 30
    assert all(type(thing.mglo).__name__ == "InvalidObject" for thing in made)


def test_a_frame_does_not_depend_on_what_the_one_before_it_covered():
    jumping = sprite(9, "disc", emit={"rate": 60}, lifetime=0.01, angle=30, stretch=[2, 1])
    sky = {"type": "gradient", "color": [[0, "navy"], [1, "teal"]]}
    effect = stage(
        jumping | {"shape": {"type": "box", "size": [70, 70, 0]}}, duration=0.2, background=sky
    )
    for number, frame in enumerate(fxreel.frames(effect)):
        close(frame, picture(time=number / 100, **effect))
