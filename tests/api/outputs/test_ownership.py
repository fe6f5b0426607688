"""A name that fxreel chose never replaces another's file, whatever made that name."""

import shutil
from pathlib import Path

import pytest
from PIL import Image, PngImagePlugin

import fxreel
from fxreel.core.pass_names import PASSES
from fxreel.media.writing.formats import FORMATS
from fxreel.media.writing.options import OUTPUT_OPTIONS
from fxreel.packing import pack_model
from helpers import moving, write
from recordings import ffmpeg

EFFECT = moving((16, 12), duration=0.1, name="a")
NAMES = [f"out/a.{ending}" for ending in FORMATS] + ["out/", "out/%d.exr"]
# Each value of each option that has a choice of words, since those add files.
CHOICES = [
    {name: [word] if option.kind == "words" else word}
    for name, option in OUTPUT_OPTIONS.items()
    if option.kind in ("word", "words")
    for word in option.choices
]


def written():
    return {
        path for path in Path("out").rglob("*") if path.is_file() and ".fxreel" not in path.parts
    }


def assert_only_typed_names_are_replaced(work, typed=()):
    work(), work()  # its own files may go
    chosen = written() - {*map(Path, typed)}
    for path in chosen:
        shutil.rmtree("out"), write(path, "mine")
        with pytest.raises(fxreel.InputError, match=f"{path.name}: .* by fxreel"):
            work()
        assert written() == {path} and path.read_text() == "mine"
    shutil.rmtree("out")
    for name in typed:
        write(name, "mine")
    work()
    return chosen


@pytest.mark.parametrize("name", NAMES)
def test_every_format_with_a_matte_passes_and_angles(name):
    options = {"alpha": "matte", "angles": 2}
    if not name.endswith(("gif", "webp")):
        options["passes"] = [
            p for p in PASSES if p != "six_way" or not name.endswith(("mp4", "webm"))
        ]
    assert (
        len(assert_only_typed_names_are_replaced(lambda: fxreel.render(EFFECT, name, **options)))
        >= 4
    )


@pytest.mark.parametrize("options", CHOICES, ids=str)
def test_every_option_of_a_sheet(options):
    assert assert_only_typed_names_are_replaced(
        lambda: fxreel.render(EFFECT, sheet="out/a.png", **options), ["out/a.png"]
    )


@pytest.mark.parametrize(
    "work",
    [
        lambda: fxreel.render(EFFECT),
        lambda: fxreel.render(EFFECT, contact_sheet="out/a.png", angles=2),
        lambda: fxreel.batch(EFFECT, "out", formats=["gif", "sheet"], force=True),
        lambda: fxreel.check(EFFECT, "golden", report="out"),
    ],
    ids=range(4),
)
def test_default_names_batches_and_reports(work):
    assert assert_only_typed_names_are_replaced(work)


def test_the_default_name_of_a_packed_model():
    write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), write("a.fxm", "mine")
    with pytest.raises(fxreel.InputError, match="was not written by fxreel"):
        pack_model("a.obj")
    assert pack_model("a.obj", "a.fxm") == pack_model("a.obj")


def test_a_render_that_an_editor_saved_again_is_the_users():
    fxreel.render(moving(), "a.png", passes=["normal"])
    (comment := PngImagePlugin.PngInfo()).add_text("Software", "an editor")
    with Image.open("a_normal.png") as image:
        comment.add_text("Comment", image.info["Comment"])
        image.rotate(180).save("a_normal.png", pnginfo=comment)
    with pytest.raises(fxreel.InputError, match=r"a_normal\.png: was not written by fxreel"):
        fxreel.render(moving(), "a.png", passes=["normal"])
    fxreel.render(moving(), "b.mp4", passes=["normal"])
    ffmpeg("-i b_normal.mp4 -vf negate c.mp4")
    shutil.move("c.mp4", "b_normal.mp4")
    with pytest.raises(fxreel.InputError, match=r"b_normal\.mp4: was not written by fxreel"):
        fxreel.render(moving(), "b.mp4", passes=["normal"])
