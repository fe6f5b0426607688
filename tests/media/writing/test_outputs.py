import os
import re
import sys
import threading
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fxreel
from fxreel.core.images import COLOR
from fxreel.media.writing import writer_queue
from fxreel.media.writing.writer import Clip, Writer
from helpers import EARLIER, close, decode, files, moving, read_image, save_image, write


def test_mp4_is_tagged_bt709_h264_with_faststart_at_its_exact_size():
    fxreel.render(moving((70, 54), "30000/1001", background="#cc3311"), "a.mp4")
    planes, log = decode("a.mp4", "yuv420p")
    assert re.search(
        r"h264.*yuv420p\(tv, bt709/bt709/iec61966-2-1, progressive\), 70x54.* 29\.97 fps", log
    )
    data = Path("a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert b"crf=18.0" in data and b"subme=2" in data  # x264 records its settings; 2 is veryfast

    frames = planes.reshape(15, -1)
    red, green, blue = np.array([0xCC, 0x33, 0x11]) / 255
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    expected = (
        16 + 219 * luma,
        128 + 224 * (blue - luma) / 1.8556,
        128 + 224 * (red - luma) / 1.5748,
    )
    close(frames[:, [0, 70 * 54, 70 * 54 * 5 // 4]], expected, 1.5)


def test_an_odd_mp4_is_padded_not_stretched_with_a_warning():
    result = fxreel.render(moving((65, 47)), ["a.mp4", "frames/"], crf=0)
    assert "65x47 is padded to 66x48" in result.warnings[0]
    video = decode("a.mp4", "yuv420p")[0].reshape(5, 72, 66)
    luma = read_image("frames/0003.png") @ [0.2126, 0.7152, 0.0722]
    close(video[3, :47, :65], 16 + luma * 219 / 255, 1)


@pytest.mark.parametrize(
    ("fps", "duration"), [(30, 0.7), (24, 1), (60, 0.35), (10, 0.1), (100, 0.33)]
)
def test_gif_keeps_true_time_loops_and_has_one_palette(fps, duration):
    result = fxreel.render(moving(fps=fps, duration=duration), "a.gif")
    with Image.open("a.gif") as gif:
        assert gif.info["loop"] == 0
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert sum(delays) == round(1000 * duration) and min(delays) >= 20
    close(np.cumsum([0, *delays[:-1]]), 1000 * np.arange(len(delays)) / min(fps, 50), 5.01)
    assert bool(result.warnings) == (fps > 50)
    # Each image descriptor follows its control block, and its top flag bit means a local palette.
    flags = re.findall(rb"\x21\xf9\x04.{4}\x00\x2c.{8}(.)", Path("a.gif").read_bytes(), re.DOTALL)
    assert len(flags) == len(delays) and all(flag[0] < 128 for flag in flags)


def test_outputs_share_one_render_and_hold_its_pixels():
    expected = np.array(list(fxreel.frames(moving())))
    result = fxreel.render(moving(), ["a.gif", "b/", "c/f_%d.PNG", "d.png", "null"], time=0.3)
    assert result.frames == 6
    assert files("b") == [f"000{n}.png" for n in range(5)]
    for pattern in ("b/000{}.png", "c/f_{}.PNG"):
        close([read_image(pattern.format(n)) for n in range(5)], expected)
    close(read_image("d.png"), expected[3])
    close(decode("a.gif", "rgb24")[0].reshape(expected.shape), expected, 4)


def test_a_still_defaults_to_half_way_and_may_be_transparent():
    fxreel.render(moving(), "a.png", transparent=True)
    still = read_image("a.png")
    assert still[24, 32].tolist() == [255, 165, 0, 255] and still[0, 0, 3] == 0
    close(still, still[:, ::-1], 1)


def test_only_stale_frames_of_the_same_pattern_are_removed():
    others = ["0009.jpg", "009.png", "00009.png", "x0009.png", "notes.txt"]
    for name in (*others, "0005.png", "12345.png"):
        write(f"seq/{name}", EARLIER)
    fxreel.render(moving(), "seq/", frames=range(2, 4))
    assert files("seq") == sorted([*others, "0002.png", "0003.png", "0005.png", "12345.png"])
    part = Path("seq/0003.png").read_bytes()
    fxreel.render(moving(), "seq")
    assert files("seq") == sorted(others + [f"000{n}.png" for n in range(5)])
    assert Path("seq/0003.png").read_bytes() == part


@pytest.mark.parametrize(
    "stem",
    [
        *("a b", "é 火", "100%", "100%done", "%s%", "-a", "a'$(b),;[c]"),
        *(pytest.param(each, marks=pytest.mark.posix) for each in ("shot:1", 'a"b')),
    ],
)
def test_awkward_names(stem):
    names = [f"{stem}/{stem}.{ending}" for ending in ("mp4", "gif", "png")]
    fxreel.render(fxreel.load(write(f"{stem}.yaml")), [f"{stem}.mp4", *names, f"{stem}/%d/"])
    assert all(Path(name).stat().st_size for name in (f"{stem}.mp4", *names, f"{stem}/%d/0004.png"))
    assert fxreel.compare(f"{stem}.mp4", names[0], exact=True).same


def test_outputs_get_ordinary_permissions_and_links_are_written_through():
    os.symlink(write("elsewhere/real.png", "old"), "link.png")
    fxreel.render(moving(), ["a.mp4", "link.png"])
    assert Path("a.mp4").stat().st_mode == Path(write("plain")).stat().st_mode
    assert Path("link.png").is_symlink() and read_image("elsewhere/real.png").shape == (48, 64, 3)


@pytest.mark.parametrize(
    ("outputs", "options", "message"),
    [
        ("a.avi", {}, "unknown output format"),
        ("a.mp4", {"transparent": True}, "cannot hold --transparent's alpha; use .gif, .png"),
        ("a.mp4", {"time": 1}, "--time picks the frame of a still"),
        ("a.png", {"time": -1}, "from 0 up"),
        ("a.mp4", {"crf": 99}, "give 0"),
        ("a.mp4", {"frames": range(3, 6)}, "has frames 0-4"),
        (["a.mp4", "./a.mp4"], {}, "written twice"),
        (["b/", "b/0001.png"], {}, "written twice"),
        ("0007.png", {}, "is an input"),
        ("./", {}, "is an input"),
        (["new/a.mp4", "0007.png/a.mp4"], {}, "cannot be written"),
        ("folder.mp4", {}, "not a plain file"),
    ],
)
def test_refused_outputs_touch_nothing(outputs, options, message):
    Path("folder.mp4").mkdir()
    effect = moving(background={"type": "image", "file": save_image("0007.png", [[[1, 2, 3]]])})
    with pytest.raises(fxreel.InputError, match=re.escape(message)):
        fxreel.render(effect, outputs, **options)
    assert files() == ["0007.png", "folder.mp4"]


def test_drawing_runs_ahead_of_a_slow_writer_but_only_so_far():
    release, sent = threading.Event(), []

    class Slow(Writer):
        def write(self, number, frame):
            release.wait()

        def publish(self):
            pass

    writers = [Slow(Path("a"), Clip((1, 1), Fraction(1), range(20)))]

    def produce():
        with writer_queue.WriterQueue(writers) as queue:
            for number in range(20):
                queue.send(writers, number, {COLOR: None})
                sent.append(number)

    producer = threading.Thread(target=produce)
    producer.start()
    while len(sent) <= writer_queue.QUEUE_LENGTH:
        producer.join(0.01)
    producer.join(0.2)
    ahead = len(sent)
    release.set()
    producer.join()
    assert (ahead, len(sent)) == (writer_queue.QUEUE_LENGTH + 1, 20)


def test_crf_warns_where_no_output_takes_it():
    effect = write("a.yaml")
    assert "--crf does nothing" in fxreel.render(effect, "a.gif", crf=30).warnings[0]
    assert not fxreel.render(effect, ["a.gif", "a.webp"], crf=30).warnings


def test_a_path_beyond_windows_260_characters():
    folder = Path(*["long name n° 1 #" * 3 + "x"] * 7)
    outputs = [folder / name for name in ("a.mp4", "a.gif", "a.exr")]
    if sys.platform == "win32":
        outputs = [Path("\\\\?\\" + os.path.abspath(each)) for each in outputs]
    fxreel.render(write("a.yaml"), outputs)
    assert sorted(os.listdir(outputs[0].parent)) == ["a.exr", "a.gif", "a.mp4"]
    assert fxreel.compare(outputs[0], outputs[0]).identical
