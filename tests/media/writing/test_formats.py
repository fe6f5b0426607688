"""Each format is read back by another program than the one that wrote it."""

import re
import struct
import subprocess
import sys
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image, ImageSequence

import fxreel
from fxreel.media.writing.formats import FORMATS
from helpers import close, decode, decoded, encoded, files, moving, read_image, run, sprite, stage


def glowing(fps=10, **effect):
    fire = sprite(30, "soft_disc", {"blend": "additive", "intensity": 3}, color="#ff7722")
    smoke = sprite(26, "soft_disc", color="#8899aa", position=[-14, 6, 0], velocity=[30, 0, 0])
    settings = {"blending": "linear", "post": {"bloom": {"strength": 0.5}, "tonemap": "filmic"}}
    output = {"size": [64, 48], "fps": fps}
    return stage(fire, smoke, duration=0.5, output=output, **settings | effect)


def frames_of(effect, **options):
    return np.array(list(fxreel.frames(effect, **options))) * 1.0


def over(frames, background):
    return frames[..., :3] * frames[..., 3:] / 255 + background * (1 - frames[..., 3:] / 255)


def read_back(name):
    """Return RGBA frames in levels of 255, and the length in seconds."""
    if name.endswith((".webp", ".apng")):
        with Image.open(name) as clip:
            frames = [
                (np.asarray(f.convert("RGBA")), f.info["duration"])
                for f in ImageSequence.Iterator(clip)
            ]
        return np.array([f for f, _ in frames]) * 1.0, sum(ms for _, ms in frames) / 1000
    before = ["-c:v", "libvpx-vp9"] * name.endswith(".webm") + ["-sws_flags", "+accurate_rnd"]
    pixels, log = decode(name, "rgba64le", *before, dtype="<u2")
    return pixels.reshape(-1, 48, 64, 4) / 257, float(
        re.search(r"Duration: 00:00:([\d.]+)", log)[1]
    )


@pytest.mark.parametrize(
    ("name", "crf", "worst", "mean"),
    [
        ("a.apng", 18, 2, 0.3),
        ("a.webp", 0, 2, 0.3),
        ("a.mov", 18, 4, 0.6),
        ("a.webp", 18, 30, 2),
        ("a.webm", 18, 40, 2),
    ],
)
def test_a_clip_keeps_size_count_length_colour_and_alpha(name, crf, worst, mean):
    effect = glowing("30000/1001")
    fxreel.render(effect, name, transparent=True, crf=crf)
    frames, seconds = read_back(name)
    assert frames.shape == (15, 48, 64, 4)
    close(seconds, 15 * 1001 / 30000, 0.006)
    error = abs(over(frames, 0) - frames_of(effect))
    assert error.max() <= worst and error.mean() <= mean
    close(frames[..., 3], frames_of(effect, transparent=True)[..., 3], worst)

    fxreel.render(glowing(background="#336699", post={}), name, crf=crf)
    frames, _ = read_back(name)
    close(frames[:, 0, -1], [0x33, 0x66, 0x99, 255], 3)


@pytest.mark.parametrize(("fps", "rate"), [("30000/1001", (30000, 1001)), (29.97, (2997, 100))])
def test_rates_are_exact(fps, rate):
    fxreel.render(moving(fps=fps), ["a.apng", "a.mov", "a.mp4", "a.webm"])
    data = Path("a.apng").read_bytes()
    assert struct.unpack_from(">HH", data, data.index(b"fcTL") + 24) == rate[::-1]
    for name in ("a.mov", "a.mp4"):
        data = Path(name).read_bytes()
        [ticks] = struct.unpack_from(">I", data, data.index(b"mdhd") + 16)
        entries, count, each = struct.unpack_from(">III", data, data.index(b"stts") + 8)
        assert (entries, count, Fraction(ticks, each)) == (1, 15, Fraction(*rate))
    data = Path("a.webm").read_bytes()
    [nanoseconds] = struct.unpack_from(">I", data, data.index(b"\x23\xe3\x83\x84") + 4)
    close(nanoseconds, 1e9 / Fraction(*rate), 1)


def test_glow_is_the_same_over_black_and_leaves_no_dark_fringe_on_white():
    frames = frames_of(glowing(), transparent=True)
    close(over(frames, 0), frames_of(glowing()), 1)
    fire = glowing()
    del fire["emitters"]["e1"]
    assert over(frames_of(fire, transparent=True), 255).max(axis=-1).min() >= 254


def test_premultiplied_alpha_and_a_matte_pair_hold_the_same_image():
    straight = frames_of(glowing(), transparent=True)[2]
    fxreel.render(glowing(), "p.png", time=0.2, alpha="premultiplied")
    close(read_image("p.png")[..., :3], frames_of(glowing())[2])
    close(read_image("p.png")[..., 3], straight[..., 3])

    result = fxreel.render(glowing(), ["m.png", "m.mp4", "m/"], time=0.2, alpha="matte", crf=0)
    assert result.outputs[:4] == ["m.png", "m_matte.png", "m.mp4", "m_matte.mp4"]
    for color, matte in (("m.png", "m_matte.png"), ("m/0002.png", "m/matte/0002.png")):
        close(read_image(matte), straight[..., 3:])
        close(read_image(color) * read_image(matte) / 255, frames_of(glowing())[2], 1)
    close(read_back("m_matte.mp4")[0][2, ..., :3], straight[..., 3:], 2)


def test_a_format_without_alpha_names_those_with_it():
    with pytest.raises(fxreel.InputError, match=r"\.png, \.webm, \.mov, \.webp, \.apng, \.exr"):
        fxreel.render(glowing(), "a.mp4", transparent=True)


@pytest.mark.parametrize("name", ["a.png", "a.apng"])
@pytest.mark.parametrize("transparent", [False, True])
def test_sixteen_bits_hold_what_lies_between_the_eight_bit_levels(name, transparent):
    effect = stage(sprite(200, color=[0.3003, 0.5007, 1], alpha=0.7003), duration=0.02)
    fxreel.render(effect, name, bit_depth=16, transparent=transparent)
    pixels = decode(name, "rgba64be", dtype=">u2")[0].reshape(-1, 4) / 65535
    close(pixels[:, :3] * pixels[:, 3:], np.array([0.3003, 0.5007, 1]) * 0.7003, 3e-5)
    close(pixels[:, 3], 0.7003 if transparent else 1, 2e-5)


@pytest.mark.parametrize("blending", ["linear", "srgb"])
def test_exr_holds_linear_light_from_before_the_tone_map(blending):
    light = sprite(20, material={"blend": "additive", "intensity": 4}, color="#ff8000")
    cover = sprite(10, color="white", alpha=0.5, position=[-25, 25, 0])
    post = {"tonemap": "filmic", "exposure": 1, "dither": True}
    effect = stage(light, cover, duration=0.03, blending=blending, post=post)
    fxreel.render(effect, ["seq/%04d.exr", "still.exr"], transparent=True)
    assert files("seq") == ["0000.exr", "0001.exr", "0002.exr"]
    green, blue, red, alpha = decode("seq/0001.exr", "gbrapf16le", dtype="<f2")[0].reshape(
        4, 64, 64
    )
    orange = np.array([255, 128, 0])
    expected = 2 * (4 * decoded(orange) if blending == "linear" else decoded(4 * orange))
    close([red[32, 32], green[32, 32], blue[32, 32]], expected, rtol=2e-3)
    assert (alpha[32, 32], alpha[7, 7], alpha[60, 60]) == (0, 0.5, 0)
    close(encoded(red[7, 7] / 2), 127.5 if blending == "srgb" else encoded(0.5), 0.2)
    with OpenEXR.File("still.exr") as image:
        assert image.channels()["RGBA"].pixels.dtype == np.float16


def test_every_format_records_its_provenance_and_is_reproducible():
    for folder in ("one", "two"):
        names = [word for ending in FORMATS for word in ("-o", f"{folder}/a.{ending}")]
        more = ["--sheet", f"{folder}/s.png", "--contact-sheet", f"{folder}/c.png", "--seed", 12]
        assert not run(
            "render", "sparks", "--size", "320x180", "--duration", 0.3, *names, *more
        ).returncode
    stamps = set()
    for name in files("one"):
        data = Path("one", name).read_bytes()
        assert data == Path("two", name).read_bytes(), name
        stamps.add(re.search(rb"fxreel \S+ seed=12 effect=[0-9a-f]{32}", data)[0])
    [stamp] = stamps
    assert fxreel.__version__.encode() in stamp
    with Image.open("one/a.gif") as gif, Image.open("one/a.png") as png:
        assert gif.info["comment"] == png.info["Comment"].encode() == stamp


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.apng"])
def test_memory_does_not_grow_with_the_clip(name):
    def peak(duration):
        tracemalloc.start()
        fxreel.render(moving((128, 96), 50, duration), name)
        with_us = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return with_us

    short = peak(0.5)
    # A leak shows in every run. The interpreter's own tables grow in one at most.
    assert any(peak(4) < short + 30 * 128 * 96 * 4 for _ in range(2))


@pytest.mark.posix
def test_the_gif_encoder_keeps_no_frames_in_memory():
    script = (
        "import fxreel, resource, sys; "
        "fxreel.render(fxreel.load('confetti', size=(320, 240), duration=sys.argv[1]), 'a.gif'); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    short, long = (
        int(subprocess.check_output([sys.executable, "-c", script, s])) for s in ("1", "10")
    )
    assert long - short < 0.2 * 300 * 320 * 240 * 4 / 1024


def test_a_png_that_is_deflated_in_bands_reads_back():
    from fxreel.media.pixels.png import decode_own, encode_png

    frame = np.random.default_rng(0).integers(0, 4, (1500, 1500, 4), np.uint8)
    Path("a.png").write_bytes(data := encode_png(frame, True))
    assert (read_image("a.png") == frame).all() and (decode_own(data) == frame).all()
