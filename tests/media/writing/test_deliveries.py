"""What a pipeline or a web page asks of an output: colour spaces, numbers, timing and size."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import OpenEXR
import PyOpenColorIO as ocio
import pytest

import fxreel
from helpers import (
    close,
    decode,
    decoded,
    emitter,
    extent,
    files,
    moving,
    read_image,
    run,
    sprite,
    stage,
    write,
)

AP1 = 0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767
LINEAR = "Linear Rec.709 (sRGB)"


def by_ocio(color, source, target):
    config = ocio.Config.CreateFromBuiltinConfig("ocio://default")
    return config.getProcessor(source, target).getDefaultCPUProcessor().applyRGB([*color])


def read_exr(path):
    with OpenEXR.File(str(path), separate_channels=True) as image:
        return dict(image.header()), {name: each.pixels for name, each in image.channels().items()}


def save_plate(numbers, color, size=(8, 6), **header):
    Path("plate").mkdir(exist_ok=True)
    for number in numbers:
        pixels = np.full((*size[::-1], 3), color, np.float32) + (number - numbers[0])
        with OpenEXR.File(dict(header), {"RGB": pixels}) as image:
            image.write(f"plate/shot.{number}.exr")
    return {"type": "video", "file": "plate"}


def test_acescg_is_what_opencolorio_makes_of_linear_srgb():
    lamp = sprite(color="#ff8020", material={"intensity": 4, "blend": "additive"})
    output = {"size": [32, 32], "fps": "24000/1001", "color_space": "acescg"}
    effect = stage(lamp, blending="linear", output=output)
    fxreel.render(effect, "a.exr", time=0, passes=["emission", "normal"], multilayer=True)
    header, planes = read_exr("a.exr")
    expected = by_ocio(4 * decoded([255, 128, 32]), LINEAR, "ACEScg")
    for layer in ("", "emission."):
        close([planes[layer + each][16, 16] for each in "RGB"], expected, rtol=2e-3)
    close(planes["normal.Z"][16, 16], 0.98**0.5, 1e-3)  # half a pixel off both ways
    close(header["chromaticities"], AP1, 1e-6)
    assert header["framesPerSecond"] == Fraction(24000, 1001)


@pytest.mark.filterwarnings("ignore:.*nothing was visible")
@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
@pytest.mark.parametrize("size", [(8, 6), (5, 5)])
def test_a_plate_is_read_by_its_primaries_and_keeps_its_light(size, rasterizer):
    color = [0.02, 30, 0.3]  # far outside sRGB
    plate = save_plate(range(1001, 1004), color, chromaticities=AP1, framesPerSecond=Fraction(25))
    for space, name in (("acescg", "ACEScg"), ("linear_srgb", LINEAR)):
        output = {"color_space": space, "size": size, "rasterizer": rasterizer}
        done = fxreel.render({"background": plate, "output": output}, f"{space}/%d.exr")
        assert done.fps == 25 and files(space) == ["1001.exr", "1002.exr", "1003.exr"]
        planes = read_exr(f"{space}/1003.exr")[1]
        found = np.dstack([planes[each] for each in "RGB"])
        close(found, by_ocio(np.add(color, 2), "ACEScg", name), 0.015, 2e-3)


def test_a_plates_data_window_is_placed_and_a_damaged_frame_is_named():
    windows = {"displayWindow": ((0, 0), (7, 5)), "dataWindow": ((2, -1), (4, 2))}
    windows = {
        key: tuple(np.array(corner, np.int32) for corner in each) for key, each in windows.items()
    }
    plate = save_plate(range(2), 1, (3, 4), **windows)
    assert extent(fxreel.frames({"background": plate}, time=0)) == (2, 0, 5, 3)
    Path("plate/shot.1.exr").write_bytes(b"v/1\1")
    with pytest.raises(fxreel.InputError, match=r"shot\.1\.exr is damaged"):
        fxreel.render({"background": plate}, "null")


def test_files_are_numbered_from_the_first_frame():
    effect = fxreel.load(moving(), set={"output.first_frame": 998})
    fxreel.render(effect, "a/"), fxreel.render(effect, "b/", frames=[1, 2])
    assert files("a") == [f"{n:04}.png" for n in range(998, 1003)] and files("b") == [
        "0999.png",
        "1000.png",
    ]
    close(read_image("b/1000.png"), fxreel.frames(moving(), time=0.2))
    fxreel.render(fxreel.load(moving(duration=0.2), set={"output.first_frame": 998}), "a/")
    assert files("a") == ["0998.png", "0999.png"]
    background = save_plate(range(11, 16), 0.5) | {"start": 0.2}
    fxreel.render(fxreel.load(moving(duration=0.1), set={"background": background}), "c/")
    assert files("c") == ["0013.png"]


def runner(**output):
    """A square that covers 40 pixels in a second of its own."""
    square = sprite(8, position=[-20, 0, 0], velocity=[40, 0, 0], lifetime=1.5)
    effect = stage(square, output={"size": [128, 16], "fps": 10} | output)
    return effect | {"camera": {"position": [0, 0, 500], "ortho_height": 16}, "duration": 2}


RETIME = [[0, 0], [1, 0.25], [1.5, 0.25], [2, 1.25]]


def test_a_retime_moves_the_frames_their_blur_and_their_motion_vectors():
    frames = list(fxreel.frames(runner(retime=RETIME)))
    assert [extent(frames[n])[0] - 40 for n in (0, 4, 10, 14, 17)] == [0, 4, 10, 10, 26]
    passes = [*fxreel.passes(runner(retime=RETIME), "motion")]
    close([passes[n]["motion"][..., 0].max() for n in (4, 12, 17)], [1, 0, 8], 1e-3)
    blurred = list(fxreel.frames(runner(retime=RETIME, motion_blur=360)))
    close([np.count_nonzero(blurred[n][8, :, 0] > 8) for n in (12, 17)], [8, 16], 1)


def test_a_retime_gives_the_length_and_is_framed_checked_and_inspected_as_it_shows():
    effect = runner(retime=[[0, 0], [0.5, 1.4]])
    del effect["duration"]
    assert fxreel.load(effect).duration == fxreel.load(effect, duration="auto").duration == 0.5
    close(max(fxreel.inspect(effect).times), 1.12, 0.01)
    *_, last = fxreel.frames(fxreel.load(effect, set={"camera.auto": True}))
    assert 90 < extent(last)[2] < 128
    assert fxreel.check([effect], "golden", update=True)[0].status == "ok"
    assert fxreel.check([effect], "golden")[0].status == "same"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"set": {"output.retime": [[0, 1], [1, 0]]}}, "runs backwards at 0 s"),
        ({"set": {"output.retime": 2}}, "needs keys"),
        ({"set": {"output.retime": RETIME, "loop": True}}, "a loop's whole period"),
        ({"frame_count": 9, "fps": 9}, "replaces --fps"),
        ({"frame_count": 9000}, "makes 4500 frames a second"),
    ],
)
def test_timing_that_cannot_be_is_refused(changes, message):
    with pytest.raises(fxreel.InputError, match=message):
        fxreel.load(runner(), **changes)


def test_a_frame_count_spreads_the_frames_over_the_clip():
    frames = list(fxreel.frames(fxreel.load(runner(), frame_count=8, duration=1.6)))
    assert [extent(each)[0] - 40 for each in frames] == [*range(0, 64, 8)]
    assert fxreel.load(runner(), frame_count=64, duration="auto").frame_count == 64
    assert fxreel.load(runner(frame_count=3), fps=5).frame_count == 10
    loop = fxreel.load(
        runner(retime=[[0, 0], [0.2, 0.6], [0.77, 0.77]]),
        frame_count=7,
        duration=0.77,
        set={"loop": True},
    )
    assert loop.frame_count == 7 and loop.effect_time(0.77 + 0.1) == pytest.approx(0.77 + 0.3)


CONFETTI = stage(
    emitter(
        300,
        speed=60,
        size=5,
        color={"min": "black", "max": "white"},
        shape={"type": "sphere", "radius": 30},
    ),
    duration=0.1,
)


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.webp", "a.gif"])
def test_the_best_quality_that_fits_is_found_from_one_drawing(name):
    drawn, whole = [], fxreel.render(CONFETTI, name).sizes[name]
    assert whole == Path(name).stat().st_size
    limit = whole * 2 // 3
    done = fxreel.render(CONFETTI, name, max_size=limit, progress=lambda n, _: drawn.append(n))
    assert (
        drawn == [*range(1, 11)]
        and 0.75 * limit < done.sizes[name] == Path(name).stat().st_size <= limit
    )
    if name.endswith((".mp4", ".webm")):
        crf, kept = int(done.qualities[name].split()[1]), Path(name).read_bytes()
        assert fxreel.render(CONFETTI, name, crf=crf - 1).sizes[name] > limit
        fxreel.render(CONFETTI, name, crf=crf)
        assert Path(name).read_bytes() == kept


def test_a_size_that_cannot_be_met_is_said_and_loses_nothing():
    write("a.mp4", "earlier")
    done = run("render", write("a.yaml"), "-o", "a.mp4", "-o", "b/", "--max-size", "0.2 kB")
    assert done.returncode == 2 and "no quality fits in 200 bytes" in done.stderr
    assert files() == ["a.mp4", "a.yaml"] and Path("a.mp4").read_text() == "earlier"
    assert (
        "bytes, with CRF 1" in run("render", "a.yaml", "-o", "a.mp4", "--max-size", "1MiB").stderr
    )
    for name, size, message in (
        ("a.png", 999, "lowers the quality of MP4"),
        ("a.mp4", "big", "such as 800KB"),
    ):
        with pytest.raises(fxreel.InputError, match=message):
            fxreel.render("a.yaml", name, max_size=size)


def test_any_transparent_output_fades_at_its_edges():
    effect = stage(sprite(99), duration=0.01, size=(32, 32))
    fxreel.render(effect, ["a.png", "a.exr", "a.mov"], transparent=True, fade_edges=8, time=0)
    fxreel.render(effect, "b.png", alpha="matte", fade_edges=8, time=0)
    t = np.arange(9) / 8
    alphas = [
        read_image("a.png")[16, :9, 3] / 255,
        read_image("b_matte.png")[16, :9, 0] / 255,
        decode("a.mov", "rgba")[0].reshape(32, 32, 4)[16, :9, 3] / 255,
        *(read_exr("a.exr")[1][channel][16, :9] for channel in "RA"),
    ]
    close(alphas, t * t * (3 - 2 * t), 0.005)
