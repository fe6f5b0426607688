import re
import subprocess
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

import fxreel
from fxreel.media.comparing.comparison import compare_frames
from fxreel.media.comparing.metrics import Tolerance, measure
from fxreel.media.files import ffmpeg
from fxreel.media.pixels.png import encode_png
from fxreel.media.reading.frames import read_frames
from helpers import close, decode, read_image, save_image, write


def sequence(folder, numbers, changes=None, size=(8, 12)):
    Path(folder).mkdir()
    for number in numbers:
        frame = np.full((*size, 3), 10 * number)
        frame[2, 5, 1] += (changes or {}).get(number, 0)
        save_image(f"{folder}/f{number}.png", frame)
    return folder


def test_the_worst_frame_and_pixel_are_named():
    a, b = sequence("a", range(12)), sequence("b", range(12), {2: 36, 3: 45, 10: -90})
    verdict = fxreel.compare(a, "b/f%d.png")
    assert (verdict.same, verdict.frames, verdict.differing_frames) == (False, 12, 2)
    assert (verdict.worst_frame, verdict.worst_pixel, verdict.max_difference) == (10, (5, 2), 90)
    assert "in frame 10, 3x3 pixels" in verdict.message and verdict.local_error == 5
    assert [local for _, local, _ in verdict.errors] == [0, 0, 2, 2.5, 0, 0, 0, 0, 0, 0, 5, 0]
    close(verdict.psnr, 10 * np.log10(255**2 * 12 * 8 * 12 * 3 / (36**2 + 45**2 + 90**2)), 1e-3)
    assert [fxreel.compare(a, b, tolerance=levels).same for levels in (4.9, 5)] == [False, True]


def test_a_lost_spark_and_a_faint_tint_fail_and_rounding_passes():
    frame = np.random.default_rng(1).integers(20, 200, (1080, 1920, 3))
    spark, tint = frame.copy(), frame.copy()
    spark[500:502, 900:902] += 20
    tint[301:325, 403:427, 2] += 2
    noise = frame + np.random.default_rng(2).integers(-1, 2, frame.shape)
    save_image("a.png", frame)
    verdicts = [
        fxreel.compare("a.png", save_image("b.png", other)) for other in (spark, tint, noise)
    ]
    assert [verdict.same for verdict in verdicts] == [False, False, True]
    assert "16x16 pixels at (416, 312) shift by 2.0" in verdicts[1].message


@given(st.integers(1, 100), st.integers(1, 40), st.integers(0, 99))
def test_the_metrics_match_their_definitions_at_any_size(height, width, seed):
    a, b = np.random.default_rng(seed).integers(0, 256, (2, height, width, 4), np.uint8)
    a[..., 3] = b[..., 3] = 255
    found, signed = measure(a, b, Tolerance()), a.astype(int) - b
    windows = sliding_window_view(abs(signed).max(axis=2), (min(height, 3), min(width, 3)))
    close(
        found.local.value,
        (windows.sum(axis=(2, 3)) - windows.max(axis=(2, 3)) / 2).max() / windows[0, 0].size,
    )
    tops, lefts = (range(0, max(side - 8, 1), 8) for side in (height, width))
    shifts = [signed[y : y + 16, x : x + 16].mean(axis=(0, 1)) for y in tops for x in lefts]
    close(found.bias.value, np.abs(shifts).max())
    close(found.squared, (signed[..., :3] ** 2).mean())
    for with_alpha in (False, True):
        data = encode_png(a, with_alpha)
        close(read_image(BytesIO(data)), a[..., : 3 + with_alpha])


def test_ssim_agrees_with_ffmpegs():
    random = np.random.default_rng(3)
    a = random.integers(60, 200, (25, 32)).repeat(8, axis=0).repeat(4, axis=1)
    names = save_image("a.png", a), save_image("b.png", a + random.integers(-30, 40, a.shape))
    command = [
        ffmpeg.executable(),
        "-i",
        names[0],
        "-i",
        names[1],
        "-lavfi",
        "ssim",
        "-f",
        "null",
        "-",
    ]
    theirs = re.search(
        r"All:([\d.]+)", subprocess.run(command, capture_output=True, text=True).stderr
    )
    close(fxreel.compare(*names).ssim, float(theirs[1]), 2e-4)


def test_flip_is_zero_for_the_same_and_grows_with_the_difference():
    a = sequence("a", [5])
    flips = [
        fxreel.compare(a, sequence(f"b{n}", [5], {5: n}), flip=True).flip for n in (0, 40, 200)
    ]
    assert 0 == flips[0] < flips[1] < flips[2] < 1


def test_a_long_clip_keeps_few_points_and_its_peak():
    black, grey = (np.full((1, 1, 4), (level, 0, 0, 255), np.uint8) for level in (0, 9))
    actual = ((n, grey if n == 2345 else black) for n in range(3000))
    errors = compare_frames(((n, black) for n in range(3000)), actual, Tolerance())[0].errors
    assert len(errors) == 750 and max(errors, key=lambda point: point[1]) == (2344, 4.5, 9)


def test_exact_allows_nothing():
    a, b = sequence("a", [0]), sequence("b", [0], {0: 1})
    assert fxreel.compare(a, b).same and not fxreel.compare(a, b, exact=True).same
    assert fxreel.compare("a/f0.png", a, exact=True).same


def test_alpha_counts_but_invisible_colour_does_not():
    clear, other, faint = ([[[red, 0, 0, alpha]]] for red, alpha in ((0, 0), (255, 0), (0, 9)))
    assert fxreel.compare(save_image("a.png", clear), save_image("b.png", other)).same
    assert not fxreel.compare("a.png", "b.png", exact=True).same
    assert not fxreel.compare("a.png", save_image("c.png", faint)).same


def test_other_sizes_and_counts_are_differences():
    a = sequence("a", range(3))
    for other, message in (
        (sequence("b", range(2)), "frame counts differ: 3 and 2"),
        (sequence("c", range(3), size=(8, 9)), "sizes differ at frame 0: 12x8 and 9x8"),
    ):
        verdict = fxreel.compare(a, other)
        assert (verdict.same, verdict.message) == (False, message)


def test_every_format_compares_with_a_sequence_and_lossy_ones_say_so():
    lossy, lossless = ["a.mp4", "a.gif", "a.webm", "a.mov", "a.webp"], ["a.apng", "exr/%04d.exr"]
    for seed, outputs in ((0, ["a/", *lossy, *lossless]), (1, ["other/"])):
        fxreel.render(fxreel.load(write("a.yaml"), seed=seed), outputs)
    for name in lossy + lossless:
        verdict = fxreel.compare(name, "a")
        assert (verdict.same, verdict.frames, verdict.lossy) == (True, 5, name in lossy), name
        assert ("judged as lossy" in verdict.message) == verdict.lossy
        assert not fxreel.compare("other", name).same
    assert fxreel.compare("a.gif", "a.mp4").same


def test_a_videos_alpha_is_compared():
    fxreel.render(write("a.yaml"), ["a/", "a.webm", "a.mov"], transparent=True)
    fxreel.render("a.yaml", "opaque/")
    for name in ("a.webm", "a.mov"):
        assert fxreel.compare(name, "a").same and not fxreel.compare(name, "opaque").same


@pytest.mark.parametrize("name", ["{}.png", "{}.exr"])
def test_exact_sees_below_one_level(name):
    for stem, red in (("a", 0.4), ("b", 0.4005)):
        fxreel.render(
            {"background": [red, 0, 0], "output": {"size": [4, 4]}}, name.format(stem), bit_depth=16
        )
    pair = name.format("a"), name.format("b")
    assert fxreel.compare(*pair).same and not fxreel.compare(*pair, exact=True).same


@pytest.mark.parametrize(
    "name",
    ["gone.png", "empty", "empty/%d.png", "bad.png", "bad.mp4", "bad.txt", "bad.exr", "cut.png"],
)
def test_nothing_to_compare_is_bad_input(name):
    Path("empty").mkdir()
    Path("cut.png").write_bytes(encode_png(np.ones((9, 9, 4), np.uint8), False)[:45])
    for ending in ("png", "mp4", "txt", "exr"):
        write(f"bad.{ending}", "not a picture")
    with pytest.raises(fxreel.InputError, match=name.replace("/", ".")):
        fxreel.compare(name, name)


def test_a_report_replaces_no_input_and_no_other_page():
    pair = save_image("a.png", [[0]]), save_image("b.png", [[99]])
    with pytest.raises(fxreel.InputError, match="is an input"):
        fxreel.compare(*pair, junit="b.png")
    write("index.html", "my home page")
    with pytest.raises(fxreel.InputError, match="is not a report"):
        fxreel.compare(*pair, report=".")


def test_nothing_in_a_folder_is_silently_left_uncompared():
    for folder, level in (("a", 0.2), ("b", 0.9)):
        Path(folder).mkdir(), save_image(f"{folder}/poster.png", [[0]])
        for number in range(2):
            Image.new("F", (4, 4), level).save(f"{folder}/{number}.tiff")
    assert fxreel.compare("a", "b").differing_frames == 2
    fxreel.render(write("a.yaml"), "c/a.apng")
    Path("c/a.apng").rename("c/a.png")
    with pytest.raises(fxreel.InputError, match="is an animation"):
        fxreel.compare("c", "c")


@pytest.mark.parametrize("pixels", ["gray16be", "ya16be", "rgb48be", "rgba64be", "ya8", "monob"])
@pytest.mark.parametrize("ending", ["png", "apng"])
def test_every_kind_of_png_is_read_as_ffmpeg_reads_it(pixels, ending):
    source = ["-f", "lavfi", "-i", "gradients=s=24x8:seed=1:c0=black:c1=white,format=rgba64be"]
    count, name = "1" if ending == "png" else "2", f"a.{ending}"
    made = [*source, "-frames:v", count, "-pix_fmt", pixels, "-update", "1", name]
    subprocess.run([ffmpeg.executable(), *made], check=True, capture_output=True)
    frames = np.array([picture.layers[""].values for _, picture in read_frames(name)])
    is_deep = pixels.endswith("be")
    theirs, _ = decode(name, "rgba64le" if is_deep else "rgba", dtype=frames.dtype)
    assert frames.dtype == (np.uint16 if is_deep else np.uint8)
    close(frames.ravel(), theirs, 1)
    assert not is_deep or (frames % 257).any()
