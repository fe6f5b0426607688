"""Transparent output over any background, and animations that keep still and keep time."""

import os

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fxreel
from fxreel.media.pixels.fill import smoothly_filled
from helpers import close, encoded, moving, picture, read_image, save_image, sprite, stage

PUFF = sprite(60, "soft_disc", color="#808080")


def still(emitter, rasterizer, **options):
    effect = fxreel.load(stage(emitter, blending="linear"), rasterizer=rasterizer)
    fxreel.render(effect, "a.png", time=0, **options)
    return read_image("a.png")


def over(pixels, background):
    alpha = pixels[..., 3:] / 255
    return pixels[..., :3] * alpha + np.array(background) * (1 - alpha)


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
def test_grey_smoke_is_grey_over_every_background(rasterizer):
    puff = still(PUFF, rasterizer, transparent=True)
    close(over(puff, 0), still(PUFF, rasterizer), 0.51)
    close(over(puff, 128), 128, 1.01)
    for background in (255, (200, 40, 90)):  # no ring: all lies between the two colours
        seen = over(puff, background)
        assert (seen >= np.minimum(background, 128) - 1).all()
        assert (seen <= np.maximum(background, 128) + 1).all()


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
def test_coverage_is_premultiplied_and_gives_light_no_alpha(rasterizer):
    light = sprite(color="#ff4010", material={"blend": "additive"})
    close(still(light, rasterizer, alpha="coverage")[32, 32], [255, 64, 16, 0])
    veil = still(sprite(alpha=0.25), rasterizer, alpha="coverage")
    close(veil[32, 32], [*[encoded(0.25)] * 3, 64], 0.6)


@pytest.mark.parametrize(
    "use",
    [
        lambda how: {"emitters": {"a": sprite(64, "a.png", how)}},
        lambda how: {"sprites": {"a": {"texture": "a.png"} | how}},
        lambda how: {
            "meshes": {
                "a": {"shape": "plane", "scale": 40, "rotation": [90, 0, 0], "texture": "a.png"}
                | {"blend": "alpha", "lit": False, **how}
            }
        },
        lambda how: {
            "emitters": {
                "a": sprite(position=[-40, 0, 0], velocity=[8000, 0, 0])
                | {"trail": {"texture": "a.png", "alpha": 1} | how}
            }
        },
    ],
    ids=["sprite", "2D sprite", "mesh", "trail"],
)
def test_a_key_says_how_a_textures_alpha_is_read(use):
    save_image("a.png", [[(255, 255, 255, 128)]], 4)
    for word, level in (
        ("auto", encoded(128 / 255)),
        ("linear", encoded(128 / 255)),
        ("srgb", 128),
    ):
        pixels = picture(time=0.01, blending="linear", **use({"texture_alpha": word}))
        close(pixels[32, 32], level, 1)


def test_still_pixels_of_a_gif_stay_still():
    sky = {"type": "gradient", "color": [[0, "#203a70"], [1, "#e0a070"]]}
    hues = {"size": 0.5, "color": [[0, "red"], [0.5, "lime"], [1, "magenta"]], "speed": 3}
    effect = {"background": sky, "duration": 1, "emitters": {"a": hues}}
    fxreel.render(effect := fxreel.load(effect, size=(120, 68), fps=10), "a.gif")
    with Image.open("a.gif") as gif:
        shown = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    is_still = (np.diff(list(fxreel.frames(effect)), axis=0) == 0).all(axis=-1)
    assert is_still.mean() > 0.5 and not np.diff(shown, axis=0)[is_still].any()


@pytest.mark.parametrize("kind", ["webp", "apng"])
@pytest.mark.parametrize("fps", [90, 100, 125, 1000])
def test_no_delay_is_so_short_that_browsers_stretch_it(kind, fps):
    fxreel.render(moving(fps=fps, duration=0.2), f"a.{kind}")
    with Image.open(f"a.{kind}") as file:
        delays = [(f.load(), f.info["duration"])[1] for f in ImageSequence.Iterator(file)]
    assert min(delays) >= 11 and max(delays) < 25
    close(sum(delays), 200, 0.01)


@pytest.mark.parametrize("ending", ["webm", "webp"])
def test_clear_pixels_cost_a_lossy_file_little(ending):
    stars = {
        "emit": {"rate": 60},
        "speed": 2,
        "size": 0.3,
        "color": {"between": ["gold", "tomato"]},
    }
    stars["material"] = {"texture": "star", "blend": "additive"}
    effect = {
        "duration": 0.5,
        "prewarm": 1,
        "output": {"size": [320, 180]},
        "emitters": {"a": stars},
    }
    fxreel.render(effect, f"opaque.{ending}", crf=40)
    fxreel.render(effect, [f"clear.{ending}", "clear/"], crf=40, transparent=True)
    assert os.path.getsize(f"clear.{ending}") < 4 * os.path.getsize(f"opaque.{ending}")
    assert fxreel.compare("clear", f"clear.{ending}").same


@pytest.mark.parametrize("slack", [0, 1.5])
def test_filling_changes_no_more_than_its_slack(slack):
    frame = np.random.default_rng(0).integers(0, 256, (30, 50, 4), np.uint8)
    frame[:, 25:] = 0
    filled = smoothly_filled(frame, slack).astype(int)
    close(filled[..., 3], frame[..., 3])
    close((filled - frame)[..., :3] * frame[..., 3:] / 255, 0, slack + 1e-9)
    close(filled[:, 25:, :3], 127, 25)
