"""Video backgrounds, and the sound of an output."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import cloudpickle
import numpy as np
import psutil
import pytest
from PIL import Image

import fxreel
from helpers import close, decode, picture, read_image, run, save_image, sprite, write
from recordings import clip, counting, ffmpeg, heard, numbers, sound, tones

RASTERIZERS = pytest.mark.parametrize("rasterizer", ["gl", "splat"])
LOSSLESS = "-c:v ffv1 -pix_fmt bgr0"
NOISE = np.random.default_rng(0).integers(0, 256, (2, 40, 72, 3))
PATCHES = np.array([[[200, 40, 40], [30, 180, 60]], [[40, 60, 220], [128, 128, 128]]])


def over(file, effect=None, **settings):
    return {"background": {"type": "video", "file": file} | settings} | (effect or {})


def drawn(*emitters, rasterizer, file="a.mkv", kind="video", output=None, **effect):
    output = {"size": [72, 40], "fps": 100, "rasterizer": rasterizer} | (output or {})
    background = {"type": kind, "file": file}
    return picture(*emitters, size=(72, 40), background=background, output=output, **effect)


def test_size_rate_and_length_are_the_defaults():
    effect = fxreel.load(over(clip("a.mp4", counting(45), "30000/1001")))
    assert (effect.output.size, str(effect.output.rate)) == ((32, 16), "30000/1001")
    assert numbers(fxreel.frames(effect)) == [*range(45)] and not effect.warnings
    assert numbers(fxreel.frames(over("a.mp4", start=1.001))) == [*range(30, 45)]
    assert fxreel.load(over("a.mp4"), size=(8, 8), fps=10).frame_count == 15


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
@pytest.mark.parametrize("fps", [4, 10, 25])
def test_a_frame_is_the_same_wherever_decoding_begins(name, fps):
    options = "-c:v libx264 -crf 1 -pix_fmt yuv420p -g 7 -bf " + ("0" if "avi" in name else "3")
    effect = fxreel.load(over(clip(name, counting(50), 10, options)), fps=fps)
    expected = [n * 10 // fps for n in range(5 * fps)]
    whole = numbers(fxreel.frames(effect))
    close(whole, expected, fps != 10)
    for first in (1, fps + 3, 3 * fps + 1, 5 * fps - 1):
        assert numbers(fxreel.frames(effect, frames=range(first, 5 * fps))) == whole[first:]


def test_variable_frame_rate_and_a_trimmed_start():
    held = "-vf setpts=(N+5*gte(N\\,10))/10/TB -fps_mode vfr -c:v libx264 -qp 0 -pix_fmt yuv420p"
    effect = fxreel.load(over(clip("a.mp4", counting(20), 10, held)))
    assert numbers(fxreel.frames(effect)) == [*range(10), *[9] * 5, *range(10, 20)]
    assert numbers(fxreel.frames(effect, frames=range(13, 16))) == [9, 9, 10]
    ffmpeg(f"-ss 0.3 -i {clip('b.mp4', counting(20))} -c copy cut.mp4")  # by an edit list
    assert numbers(fxreel.frames(over("cut.mp4"))) == [*range(3, 20)]


def test_a_short_clip_holds_or_loops():
    clip("a.mp4", counting(6))
    with pytest.warns(fxreel.FxreelWarning, match="ends after 0.6 s of 1, so its last frame"):
        assert numbers(fxreel.frames(over("a.mp4", {"duration": 1}))) == [*range(6), 5, 5, 5, 5]
    looped = over("a.mp4", {"duration": 1}, loop=True, start=0.2)
    assert numbers(fxreel.frames(looped)) == [2, 3, 4, 5, 2, 3, 4, 5, 2, 3]
    assert numbers([fxreel.frames(looped, time=50.15)]) == [3]
    assert fxreel.load(over("a.mp4", fps=5)).duration == 1.2


@pytest.mark.parametrize("name", ["100%/shot_%03d.png", "100%"])
def test_numbered_images(name):
    os.mkdir("100%")
    for number, frame in enumerate(counting(5)):
        save_image(f"100%/shot_{number + 7:03d}.png", frame)
    effect = fxreel.load(over(name), fps=24)
    assert numbers(fxreel.frames(effect)) == [0, 1, 2, 3, 4] and len(effect.inputs) == 5
    assert numbers(fxreel.frames(effect, frames=range(4, 5))) == [4]
    assert numbers(fxreel.frames(fxreel.load(over(name, fps=12), fps=24)))[:4] == [0, 0, 1, 1]
    os.remove("100%/shot_009.png")
    with pytest.raises(fxreel.EffectError, match=r"shot_009\.png is missing"):
        fxreel.load(over(name))


@pytest.mark.parametrize("name", ["a.gif", "a.png"])
@pytest.mark.parametrize("kind", ["video", "image"])
def test_an_animated_image_plays(kind, name):
    first, *rest = (Image.fromarray(frame.astype(np.uint8)) for frame in counting(3))
    first.save(name, save_all=True, append_images=rest, duration=[100, 200, 100], loop=0)
    background = {"type": kind, "file": name} | ({"loop": True} if kind == "video" else {})
    effect = fxreel.load({"background": background}, size=(32, 16), fps=10, duration=0.7)
    assert numbers(fxreel.frames(effect)) == [0, 1, 1, 2, 0, 1, 1]
    assert "only its first frame" in fxreel.load({"sprites": {"a": {"texture": name}}}).warnings[0]


@pytest.mark.parametrize("size", [None, (32, 32)])
@pytest.mark.parametrize(
    ("matrix", "levels", "pixels"),
    [
        ("bt709", "tv", "yuv420p"),
        ("smpte170m", "tv", "yuv420p"),
        ("bt709", "pc", "yuv420p"),
        ("bt709", "tv", "yuv422p10le"),
    ],
)
def test_colour_tags_and_range(matrix, levels, pixels, size):
    options = f"-vf scale=out_color_matrix={matrix}:out_range={levels} -pix_fmt {pixels} -qp 0"
    clip("a.mp4", [PATCHES.repeat(32, 0).repeat(32, 1)], 10, options)
    [frame] = fxreel.frames(fxreel.load(over("a.mp4"), size=size))
    close(frame[8 :: len(frame) // 2, 8 :: len(frame) // 2], PATCHES, 2)


@pytest.mark.parametrize(("curve", "grey"), [("arib-std-b67", 0.447), ("smpte2084", 0.42)])
def test_hdr_becomes_sdr(curve, grey):
    """A fifth of diffuse white, which is 203 nits, is 124 in sRGB."""
    tags = f"setparams=color_trc={curve}:color_primaries=bt2020"
    options = f"-vf scale=out_color_matrix=bt2020,{tags} -pix_fmt yuv420p10le -qp 0"
    clip("a.mp4", np.full((1, 16, 16, 3), round(255 * grey)), 10, options)
    close(fxreel.frames(over("a.mp4"), time=0), 124, 5)


def test_rotation_pixel_aspect_and_fit():
    clip("a.mov", [PATCHES.repeat(8, 0).repeat(16, 1)], 10, "-c:v png")
    ffmpeg("-display_rotation 90 -i a.mov -c copy turned.mov")
    close(fxreel.frames(over("turned.mov"), time=0)[8::16, 4::8], np.rot90(PATCHES))
    ffmpeg("-i a.mov -vf setsar=2 -c:v png wide.mov")
    assert fxreel.load(over("wide.mov")).output.size == (64, 16)
    for fit, rows in (("contain", 16), ("cover", 32), ("stretch", 32)):
        frame = fxreel.frames(fxreel.load(over("a.mov", fit=fit), size=(32, 32)), time=0)
        assert frame.any(axis=(1, 2)).sum() == rows
        close(frame[11:21:9, 4::24], PATCHES, 1)


@RASTERIZERS
@pytest.mark.parametrize("blending", ["linear", "srgb"])
@pytest.mark.parametrize("blend", ["additive", "multiply"])
@pytest.mark.parametrize("output", [{}, {"supersample": 2, "motion_blur": 180, "samples": 3}])
def test_post_leaves_the_footage_alone(rasterizer, blending, blend, output):
    clip("a.mkv", NOISE, 100, LOSSLESS)
    post = {"exposure": 2, "vignette": 1, "tonemap": "filmic", "dither": True}
    post["bloom"] = {"threshold": 0.5}
    dot = sprite(8, color="#404040", material={"blend": blend})
    frame = drawn(
        dot, rasterizer=rasterizer, blending=blending, post=post, output=output, time=0.01
    )
    changed = (frame != NOISE[1]).any(axis=2)
    assert changed[16:24, 32:40].mean() > 0.9 and changed.sum() <= 100


@RASTERIZERS
@pytest.mark.parametrize("blending", ["linear", "srgb"])
@pytest.mark.parametrize(
    "material", [{}, {"blend": "additive"}, {"blend": "multiply"}, {"distortion": 0.5}]
)
def test_without_post_it_is_as_over_an_image(rasterizer, blending, material):
    clip("a.mkv", NOISE, 100, LOSSLESS)
    things = sprite(30, "soft_disc", material, color="#c08040"), sprite(9, alpha=0.5)
    settings = {"rasterizer": rasterizer, "blending": blending}
    expected = drawn(*things, kind="image", file=save_image("a.png", NOISE[0]), **settings)
    assert abs(expected - NOISE[0]).max() > 40
    close(drawn(*things, **settings), expected, 1)


@RASTERIZERS
def test_glow_spills_over_it_and_rolls_off(rasterizer):
    clip("a.mkv", np.full((1, 40, 72, 3), 100), 100, LOSSLESS)
    dot, post = sprite(6, material={"blend": "additive", "intensity": 8}), {"tonemap": "filmic"}
    assert drawn(dot, rasterizer=rasterizer, post=post, blending="linear")[20, 42, 0] == 100
    frame = drawn(dot, rasterizer=rasterizer, post=post | {"bloom": {}}, blending="linear")
    assert 105 < frame[20, 42, 0] < frame[20, 36, 0] < 255


def test_video_comes_out_as_it_went_in():
    tagged = "-vf scale=out_color_matrix=bt709,setparams=color_trc=bt709 -pix_fmt yuv420p -qp 0"
    clip("a.mp4", NOISE // 4 + 96, 10, tagged)
    fxreel.render(over("a.mp4"), "b.mp4", crf=0)
    (before, _), (after, log) = decode("a.mp4", "yuv420p"), decode("b.mp4", "yuv420p")
    close(after, before, 1)
    assert (after == before).mean() > 0.97 and "(tv, bt709, " in log


def test_sixteen_bits_and_transparency():
    deep = np.arange(16 * 16 * 3, dtype="<u2").reshape(16, 16, 3) * 85
    ffmpeg("-f rawvideo -pix_fmt rgb48le -s 16x16 -i - -c:v png a.mov", deep.tobytes())
    fxreel.render(over("a.mov"), "b.png", time=0, bit_depth=16)
    close(decode("b.png", "rgb48le", dtype="<u2")[0], deep.ravel(), 8)
    fxreel.render(over("a.mov"), "c.png", time=0, transparent=True)
    assert not read_image("c.png").any()


BEEPS = tones(3, (0.5, 0.6, 880, 0.8), (2, 2.1, 880, 0.8))


@pytest.mark.parametrize("name", ["b.mp4", "b.webm", "b.mov"])
def test_the_clips_sound_is_in_sync_and_cut_to_the_range(name):
    clip("a.mp4", counting(30), more=f"-i {sound('a.wav', BEEPS)} -metadata location=+1+2/")
    fxreel.render(over("a.mp4"), name)
    close(np.hstack(heard(name)), [0.5, 2, 3], 0.025)
    assert "location" not in decode(name, "gray")[1]
    fxreel.render(over("a.mp4", start=1), name, frames=range(7, 15))
    close(np.hstack(heard(name)), [0.3, 0.8], 0.025)


def test_sound_follows_loops_speed_and_a_late_start():
    clip("a.mkv", counting(10), more=f"-itsoffset 0.2 -i {sound('a.wav', BEEPS[:36000])} -c:a flac")
    fxreel.render(over("a.mkv", {"duration": 3}, loop=True), "b.mov")
    close(heard("b.mov")[0], [0.7, 1.7, 2.7], 0.005)
    fxreel.render(over("a.mkv", fps=5), "b.mov")
    close(np.hstack(heard("b.mov")), [1.4, 2], 0.005)


@pytest.mark.parametrize("name", ["a.wav", "a.mp3"])
def test_audio_replaces_or_silences_it(name):
    ffmpeg(f"-i {sound('source.wav', BEEPS)} {name}")
    still = {"output": {"size": [16, 16], "fps": 10}, "audio": name}
    assert fxreel.load(still).duration == 3
    fxreel.render(still | {"audio": {"file": name, "start": 1.5}, "duration": 4}, "b.mov")
    close(np.hstack(heard("b.mov")), [0.5, 4], 0.005)
    fxreel.render(over("b.mov", {"audio": False}), "c.mp4")
    assert "Audio" not in decode("c.mp4", "gray")[1]


def test_broken_clips_and_sounds_are_located():
    whole = Path(clip("a.mkv", NOISE[[0, 1] * 9], 10, LOSSLESS)).read_bytes()
    Path("cut.mkv").write_bytes(whole[: len(whole) // 2])
    write("list.mp4", "ffconcat version 1.0\nfile a.mkv\n"), write("empty.mp4", "")
    for key, cause in (
        ("background: {type: video, file: cut.mkv}", "damaged"),
        ("background: {type: video, file: empty.mp4}", "damaged"),
        ("background: {type: video, file: list.mp4}", "playlists"),
        ("background: {type: video, file: a.mkv, start: 9}", "past its end"),
        (f"background: {{type: video, file: {sound('a.wav', BEEPS)}}}", "no pictures"),
        ("audio: a.mkv", "no sound"),
        ("audio: none.wav", "no file"),
    ):
        with pytest.raises(fxreel.EffectError, match=rf"a\.yaml:2: .*{cause}"):
            fxreel.load(write("a.yaml", f"seed: 1\n{key}"))
    assert run("render", "a.yaml").returncode == 2
    with pytest.raises(fxreel.InputError, match="is an input"):
        fxreel.render(over(clip("b.mp4", counting(2))), "b.mp4")


def test_it_travels_with_its_files_and_leaves_no_process():
    clip("a.mp4", counting(40), more=f"-i {sound('a.wav', BEEPS)}")
    packed = cloudpickle.dumps(fxreel.load(over("a.mp4")))
    os.remove("a.mp4")
    before = psutil.Process().children()
    assert numbers(fxreel.frames(pickle.loads(packed), frames=range(9, 11))) == [9, 10]
    assert psutil.Process().children() == before


def test_a_plain_effect_imports_none_of_this():
    script = f"import sys, fxreel; fxreel.render({write('a.yaml')!r}, 'a.mp4'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    unwanted = "uharfbuzz bidi pymupdf_fonts resvg_py trimesh llvmlite fxreel.media.reading.probing"
    assert not {*loaded} & {*unwanted.split()}


FORMATS = (
    "yuv420p yuv422p yuv411p yuv410p yuv420p10le yuv422p10le yuv444p12le yuva420p10le gbrp10le"
)


@pytest.mark.parametrize("pixels", [*FORMATS.split(), "uyvy422", "hlg"])
@pytest.mark.parametrize("stored", [(64, 40), (63, 41)])
def test_footage_is_right_at_every_size_depth_and_subsampling(pixels, stored):
    patches = PATCHES.repeat(21, 0).repeat(32, 1)[: stored[1], : stored[0]]
    options = f"-c:v {'rawvideo' if pixels == 'uyvy422' else 'ffv1'} -pix_fmt {pixels}"
    if pixels == "hlg":
        tags = "setparams=color_trc=arib-std-b67:color_primaries=bt2020"
        options = f"-vf scale=out_color_matrix=bt2020,{tags} -c:v ffv1 -pix_fmt yuv420p10le"
    name = clip("a.nut" if pixels == "uyvy422" else "a.mkv", [patches], 10, options)

    def corners(size):
        frame = fxreel.frames(fxreel.load(over(name), size=size), time=0)
        return frame[:: len(frame) - 1, :: frame.shape[1] - 1]

    expected = corners(None) if pixels == "hlg" else PATCHES
    for size in ((50, 50), (31, 40), (33, 40), (64, 31), (90, 51)):
        close(corners(size), expected, 3)


@pytest.mark.parametrize("order", ["top", "bottom"])
def test_interlaced_footage_is_not_combed_wherever_decoding_begins(order):
    fields = np.zeros((60, 32, 192, 3))
    for number, field in enumerate(fields):
        field[:, 3 * number : 3 * number + 12] = 255
    weave = f"-vf tinterlace=interleave_{order} -flags +ildct+ilme -pix_fmt yuv420p -qp 1 -g 7"
    effect = fxreel.load(over(clip("a.mp4", fields, 20, weave)))
    frames = np.array(list(fxreel.frames(effect)), int)
    close(frames[1:-1, 4:-4], fields[2:-2:2, 4:-4], 30)
    for first in (7, 15, 23):
        close(next(fxreel.frames(effect, frames=range(first, 30))), frames[first])


def test_the_default_sound_track_is_taken():
    inputs = f"-i {sound('none.wav', 0 * BEEPS)} -i {sound('a.wav', BEEPS)}"
    tracks = "-map 0 -map 1 -map 2 -disposition:a:0 0 -disposition:a:1 default -c:a flac"
    clip("a.mkv", counting(30), more=f"{inputs} {tracks}")
    fxreel.render(over("a.mkv"), "b.mov")
    close(heard("b.mov")[0], heard("a.wav")[0], 0.002)
    alive = []
    for name in ("a.mkv", "a.wav"):
        emit = {"rate": {"audio": name, "min": 0, "max": 400}}
        alive.append(fxreel.simulate({"emitters": {"a": {"emit": emit}}}, 1.5).emitters["a"].born)
    assert alive[0] == alive[1] > 0


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "au"])
def test_a_sound_that_was_piped_plays(kind):
    Path(f"b.{kind}").write_bytes(ffmpeg(f"-i {sound('a.wav', BEEPS)} -f {kind} -"))
    fxreel.render({"audio": f"b.{kind}", "output": {"size": [8, 8]}}, "b.mov")
    close(heard("b.mov")[0], heard("a.wav")[0], 0.03)


@pytest.mark.parametrize("kind", ["matroska", "avi", "mpegts"])
def test_a_clip_that_was_piped_or_joined_late_plays(kind):
    data = ffmpeg(f"-i {clip('a.mp4', counting(30))} -c:v libx264 -qp 1 -g 7 -bf 0 -f {kind} -")
    Path("b.clip").write_bytes(data[188 * 13 :] if kind == "mpegts" else data)
    found = numbers(fxreel.frames(over("b.clip")))
    assert found == [*range(found[0], 30)] and found[0] <= 7 * (kind == "mpegts")


def test_particles_that_miss_the_frame_are_pointed_out_over_footage():
    clip("a.mkv", NOISE, 100, LOSSLESS)
    with pytest.warns(fxreel.FxreelWarning, match="all particles were outside the frame"):
        list(fxreel.frames(over("a.mkv", {"emitters": {"a": sprite(1, position=[900, 0, 0])}})))
