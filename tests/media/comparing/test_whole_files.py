"""`compare` sees all that a file holds."""

import struct
import zlib
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

import fxreel
from fxreel.media.pixels.png import decode_own, encode_png
from helpers import close, moving, save_image, sprite, stage
from images import P3, icc_profile
from recordings import clip, counting, ffmpeg, sound, tones

ONES = np.ones((8, 8), np.float32)


def exr(name, header=None, **planes):
    channels = {key.replace("_", "."): np.float32(value) * ONES for key, value in planes.items()}
    with OpenEXR.File({"type": OpenEXR.scanlineimage} | (header or {}), channels) as file:
        file.write(name)
    return name


def grey(name, level, **more):
    return exr(name, R=level, G=level, B=level, **more)


def disc(z=0, color="red", speed=0):
    one = sprite(24, "soft_disc", {"blend": "additive"}, color=color, position=[0, 0, z])
    return stage(one | {"velocity": [speed, 0, 0]}, duration=0.02)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [(1, 50, False), (50, 52, False), (50, 50.2, True), (0, -0.1, False), (0.5, 0.501, True)],
)
def test_light_is_compared_beyond_white_and_black(first, second, same):
    verdict = fxreel.compare(grey("a.exr", first), grey("b.exr", second))
    assert verdict.same == same and not verdict.identical and "identical" not in verdict.message


def test_a_png_cannot_stand_for_light_above_white():
    save_image("a.png", np.full((8, 8, 3), 255))
    assert fxreel.compare("a.png", grey("b.exr", 1), exact=True).identical
    assert "reaches 1 and 50" in fxreel.compare("a.png", grey("b.exr", 50)).message


@pytest.mark.parametrize("key", ["R", "A", "Z", "depth_Z"])
@pytest.mark.parametrize(("first", "second"), [(0, np.nan), (1e30, np.inf), (np.inf, -np.inf)])
def test_one_pixel_that_is_no_number_differs(key, first, second):
    for name, value in (("a.exr", first), ("b.exr", second)):
        plane = np.zeros((8, 8))
        plane[2, 5] = value
        exr(name, **{"R": 0, "G": 0, "B": 0} | {key: plane})
    verdict = fxreel.compare("a.exr", "b.exr", tolerance=255, report="report")
    assert not verdict.same and "NaN or infinity at (5, 2)" in verdict.message
    assert fxreel.compare("b.exr", "b.exr").identical


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
@pytest.mark.parametrize("background", [0, 1e10])
def test_the_limit_of_data_follows_its_range(scale, background):
    ramp = scale * (10 + np.linspace(0, 1, 8) * ONES)
    for name, shift in (("a.exr", 0), ("near.exr", 0.003), ("far.exr", 0.02)):
        exr(name, Z=np.where(np.arange(8)[:, None] < 2, background, ramp + shift * scale))
    assert fxreel.compare("a.exr", "near.exr").same and not fxreel.compare("a.exr", "far.exr").same


def test_layers_parts_and_headers_of_openexr_count():
    grey("a.exr", 1, glow_R=1, glow_G=1, glow_B=1)
    assert (
        "in glow" in fxreel.compare("a.exr", grey("b.exr", 1, glow_R=9, glow_G=1, glow_B=1)).message
    )
    assert "has the layers glow" in fxreel.compare("a.exr", grey("c.exr", 1)).message
    aces = {"chromaticities": (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767)}
    assert "colour profiles" in fxreel.compare("c.exr", grey("d.exr", 1, header=aces)).message
    for name, level in (("e.exr", 1), ("f.exr", 2)):
        parts = [OpenEXR.Part({}, {"Y": ONES * n}, f"part{i}") for i, n in enumerate((1, level))]
        OpenEXR.File(parts).write(name)
    assert "in part1" in fxreel.compare("e.exr", "f.exr").message


@pytest.mark.parametrize(
    ("output", "compared", "options"),
    [
        ("{}.exr", "{}_PASS.exr", {}),
        ("{}.exr", "{}.exr", {"multilayer": True}),
        ("{}.png", "{}_PASS.png", {}),
        ("{}.mp4", "{}_PASS.mp4", {}),
        ("{}/", "{}", {"transparent": True}),
    ],
)
@pytest.mark.parametrize(("name", "change"), [("depth", {"z": -30}), ("motion", {"speed": 9})])
def test_a_pass_that_differs_is_seen_wherever_it_is_stored(output, compared, options, name, change):
    effects = {"a": (disc(), "gl"), "b": (disc(), "splat"), "c": (disc(**change), "gl")}
    for stem, (effect, rasterizer) in effects.items():
        loaded, when = fxreel.load(effect, rasterizer=rasterizer), {"frames": range(1)}
        fxreel.render(loaded, output.format(stem), passes=[name], **options, **when)
    a, b, c = (compared.format(stem).replace("PASS", name) for stem in effects)
    assert fxreel.compare(a, b).same and not fxreel.compare(a, c, report="report").same


def test_folders_are_compared_with_all_that_is_in_them():
    for name in "abc":
        fxreel.render(disc(), f"{name}/", angles=2)
    assert fxreel.compare("a", "b").identical
    save_image("b/180deg/0001.png", np.zeros((64, 64, 3)))
    assert "180deg/: 1 of 2 frames differ" in fxreel.compare("a", "b").message
    clip("c/reel.mp4", counting(2))
    assert not fxreel.compare("a", "c").same
    clip("a/reel.mp4", counting(2) + 99)
    assert "reel.mp4: 2 of 2 frames differ" in fxreel.compare("a", "c").message


@pytest.mark.parametrize("ending", ["png", "apng", "webm", "mov", "webp"])
def test_light_without_alpha_is_compared(ending):
    for color in ("red", "blue"):
        fxreel.render(disc(color=color), f"{color}.{ending}", alpha="coverage")
    assert not fxreel.compare(f"red.{ending}", f"blue.{ending}").same


def test_light_without_alpha_is_seen_in_a_file_that_does_not_say_so():
    for name, color in (("a.png", (200, 0, 0, 0)), ("b.png", (0, 0, 200, 0))):
        comment = f"fxreel 0.2.0 seed=0 effect={'0' * 32}"
        Path(name).write_bytes(encode_png(np.full((4, 4, 4), color, np.uint8), True, comment))
    assert not fxreel.compare("a.png", "b.png").same


def test_filled_in_colour_is_no_light_but_is_not_identical_either():
    fxreel.render(moving(), sheet="a.png", transparent=True)
    fxreel.render(moving(), sheet="b.png", transparent=True, bleed=True)
    verdict = fxreel.compare("a.png", "b.png")
    assert verdict.same and not verdict.identical and "identical" not in verdict.message


def test_less_than_a_level_is_not_identical():
    for name, level in (("a.png", 257 * 9), ("b.png", 257 * 9 + 1)):
        Path(name).write_bytes(encode_png(np.full((4, 4, 4), level, np.uint16), False))
    save_image("c.png", np.full((4, 4, 3), 9))
    assert fxreel.compare("a.png", "c.png", exact=True).identical
    assert not fxreel.compare("b.png", "c.png", exact=True).same
    assert "alike" in fxreel.compare("a.png", "b.png").message


def test_colour_profiles_count_unless_they_say_srgb():
    image = Image.new("RGB", (4, 4), (220, 60, 50))
    image.save("plain.png"), image.save("srgb.png", icc_profile=icc_profile())
    (
        image.save("p3.png", icc_profile=icc_profile(P3)),
        image.save("p3.tif", icc_profile=icc_profile(P3)),
    )
    assert fxreel.compare("plain.png", "srgb.png").same and fxreel.compare("p3.png", "p3.tif").same
    assert "colour profiles differ" in fxreel.compare("plain.png", "p3.png").message
    clip("sdr.mp4", counting(2))
    ffmpeg("-i sdr.mp4 -vf setparams=color_trc=arib-std-b67:color_primaries=bt2020 -qp 0 hlg.mp4")
    assert "sRGB and bt2020 arib-std-b67" in fxreel.compare("sdr.mp4", "hlg.mp4").message


def test_sound_is_compared():
    tracks = {
        "a": [(0.2, 0.6, 440, 0.5)],
        "pitch": [(0.2, 0.6, 494, 0.5)],
        "late": [(0.3, 0.7, 440, 0.5)],
        "quiet": [(0.2, 0.6, 440, 0.3)],
        "faint": [(0.2, 0.6, 440, 0.5), (0.8, 0.9, 3000, 0.02)],
    }
    for name, parts in tracks.items():
        effect = moving(duration=1, audio=sound(f"{name}.wav", tones(1, *parts)))
        fxreel.render(effect, [f"{name}.mp4", *["a.webm", "a.mov", "a/"] * (name == "a")])
    fxreel.render(moving(duration=1), "mute.mp4")
    assert fxreel.compare("a.mp4", "a.mp4", exact=True).identical
    assert fxreel.compare("a.mov", "a.mp4").same and fxreel.compare("a.webm", "a.mp4").same
    for name in [*tracks][1:]:
        assert "the sound differs" in fxreel.compare("a.mp4", f"{name}.mp4").message, name
    assert "1 and 0 sound tracks" in fxreel.compare("a.mp4", "mute.mp4").message
    assert "only the actual file has sound" in fxreel.compare("a", "a.mp4").message


@pytest.mark.parametrize("ending", ["mp4", "webm", "webp"])
def test_small_details_of_another_colour_differ_in_lossy_clips(ending):
    for color in ("orange", "cyan", "red", "white"):
        sparks = {"emit": {"rate": 30}, "size": 0.04, "color": color}
        effect = {"duration": 0.2, "prewarm": 1, "output": {"size": [320, 180]}}
        fxreel.render(effect | {"emitters": {"a": sparks}}, [f"{color}.{ending}", f"{color}/"])
        assert fxreel.compare(color, f"{color}.{ending}").same
        assert fxreel.compare(f"orange.{ending}", f"{color}.{ending}").same == (color == "orange")


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("with_alpha", [False, True])
def test_our_own_pngs_are_read_back_and_others_are_left_to_pillow(dtype, with_alpha):
    full = np.iinfo(dtype).max
    frame = np.random.default_rng(0).integers(0, full, (5, 7, 4), dtype)
    data = encode_png(frame, with_alpha, "fxreel 1 seed=0")
    close(
        decode_own(data),
        np.dstack([frame[..., :3], frame[..., 3] if with_alpha else full + 0 * frame[..., 3]]),
    )
    start = data.index(b"IDAT") + 4
    unfiltered = zlib.compress(bytes(len(zlib.decompress(data[start:-16]))))
    assert (
        decode_own(data[: start - 8] + struct.pack(">I4s", 0, b"IDAT") + unfiltered + data[-16:])
        is None
    )


@pytest.mark.parametrize("ending", ["mp4", "webp"])
def test_sparks_that_vanished_differ_in_lossy_clips(ending):
    for rate in (8, 0):
        sparks = {"emit": {"rate": rate}, "size": 0.1, "color": "orange"}
        effect = {"duration": 0.2, "prewarm": 1, "output": {"size": [160, 90]}}
        fxreel.render(effect | {"emitters": {"a": sparks}}, f"{rate}.{ending}")
    assert "are gone" in fxreel.compare(f"8.{ending}", f"0.{ending}").message


@pytest.mark.parametrize("alpha", ["straight", "premultiplied"])
def test_a_file_that_does_not_say_what_its_alpha_means_takes_the_others_word(alpha):
    frame = np.full((4, 4, 4), (90, 0, 0, 128), np.uint8)
    frame[0] = (90, 0, 0, 0) if alpha == "straight" else 0  # the opposite of what is usual
    for name, note in (("old.png", ""), ("new.png", f" alpha={alpha}")):
        comment = f"fxreel 0.2.0 seed=0 effect={'0' * 32}{note}"
        Path(name).write_bytes(encode_png(frame, True, comment))
    assert fxreel.compare("old.png", "new.png").identical


def test_a_folders_sounds_and_cells_count_and_other_files_are_named():
    for name in "ab":
        fxreel.render(moving(), f"{name}/frames/", sheet=f"{name}/sheet.png")
        sound(f"{name}/a.wav", tones(1, (0.2, 0.6, 440, 0.5)))
    assert fxreel.compare("a", "b").identical
    Path("a/notes.txt").write_text("x")
    Path("b/notes.txt").write_text("y")
    verdict = fxreel.compare("a", "b")
    assert verdict.same and not verdict.identical and "notes.txt" in verdict.message
    cells = Path("b/sheet.json").read_text()
    Path("b/sheet.json").write_text(cells.replace('"x": 0', '"x": 1'))
    assert "sheet.json gives other cells" in fxreel.compare("a", "b").message
    Path("b/sheet.json").write_text(cells)
    sound("b/a.wav", tones(1, (0.2, 0.6, 494, 0.5)))
    assert "a.wav: the sound differs" in fxreel.compare("a", "b").message
