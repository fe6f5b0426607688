import json
import subprocess
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import fxreel
from fxreel import catalog
from fxreel.effects import presets
from fxreel.effects.analysis.identity import to_data
from fxreel.effects.assets import textures
from fxreel.effects.assets.models.library import open_model
from fxreel.effects.assets.models.model import face_normals
from fxreel.effects.values.sections import Section
from fxreel.media.files import ffmpeg
from helpers import SMALL, close, save_image, write


def every_value(part):
    if isinstance(part, Section):
        part = part.model_values()
    if isinstance(part, dict):
        return {key: every_value(each) for key, each in part.items()}
    return [*map(every_value, part)] if isinstance(part, tuple) else to_data(part)


def described(effect):
    return every_value(effect) | {"name": None}


def test_defaults():
    effect = fxreel.load(write("plain.yaml", "emitters: {a: {}}"))
    a = effect.emitters["a"]
    assert (effect.name, effect.step_rate, effect.seed, effect.prewarm) == ("plain", 120, 0, 0)
    assert (effect.background, effect.blending, effect.post.tonemap) == (
        (0, 0, 0, 1),
        "linear",
        "none",
    )
    assert (a.lifetime, a.speed, a.size, a.color) == (1, 1, 0.1, (1, 1, 1, 1))
    assert (a.shape.type, a.material.texture.name, a.material.blend) == (
        "point",
        "soft_disc",
        "alpha",
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_they_are_really_saved(encoding, newline):
    text = "description: café\n" + SMALL
    Path("B.YAML").write_bytes(text.replace("\n", newline).encode(encoding))
    assert described(fxreel.load("B.YAML")) == described(fxreel.load(write("a.yaml", text)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@given(st.text("ab \u00e9\u00f6\u00e5\u00d7\u00b0\u20ac\u2019", max_size=6))
def test_a_rare_accent_is_not_misread(encoding, word):
    word = word if encoding != "cp1252" else "x".join(word)  # a pair may also be valid UTF-8
    Path("a.yaml").write_bytes(f'{SMALL}description: "{word}"\n'.encode(encoding))
    assert fxreel.load("a.yaml").description == word


def test_other_spellings_mean_the_same():
    clean = """emitters:
      a: {size: 0.5, speed: 1000, color: [1, 0, 0], shape: {type: box, emit_from: face}}"""
    loose = (
        'emitters: {a: {size: ".5", speed: 1e3, color: RED, shape: {type: Box, emit_from: FACE}}}'
    )
    as_json = """// a comment
    {"emitters": {"a": {\t"size": .5, /* fast */ "speed": 1E3, "color": "#F00",
        "shape": {"type": "box", "emit_from": "face",},},},}"""
    expected = described(fxreel.load(write("a.yaml", clean)))
    assert described(fxreel.load(write("b.yml", loose))) == expected
    assert described(fxreel.load(write("c.JSON", as_json))) == expected


def test_set_creates_indexes_and_removes_without_touching_an_alias():
    write(
        "a.yaml", "emitters:\n  a: &a {size: 3, forces: [{type: drag}]}\n  b.1: {<<: *a, size: 4}"
    )
    changes = ["a.forces.0.strength=2", "a.forces.1={type: wind}", "a.size=null", "a.color=#00f"]
    changes += ["a.material.order=5", "b.1.colliders.0.type=plane"]
    a, b = fxreel.load("a.yaml", set=[f"emitters.{change}" for change in changes]).emitters.values()
    assert [(force.type, force.strength) for force in a.forces] == [("drag", 2), ("wind", 1)]
    assert (a.size, a.color, a.material.order) == (0.1, (0, 0, 1, 1), 5)
    assert (b.size, b.forces[0].strength, b.colliders[0].type) == (4, 1, "plane")
    assert fxreel.load("a.yaml", set={"camera.fov": 20}, fps="30000/1001").frame_time(30000) == 1001


@pytest.mark.parametrize(
    "written", ["Art/Dot.png", "art\\\\dot.PNG", "C:\\\\far\\\\Near.png", "/far/near.png"]
)
def test_texture_paths_from_other_machines(written):
    effect = write("fx/a.yaml", f'emitters: {{a: {{material: {{texture: "{written}"}}}}}}')
    Path("fx/Art").mkdir()
    save_image("fx/Art/Dot.png", [[[1, 2, 3]]])
    save_image("fx/Near.png", [[[1, 2, 3]]])
    expected = "fx/Near.png" if "far" in written else "fx/Art/Dot.png"
    assert fxreel.load(effect).inputs == (Path(effect), Path(expected))


@pytest.mark.parametrize(
    ("mode", "ending"),
    [
        ("P", "png"),
        ("L", "png"),
        ("LA", "png"),
        ("I;16", "png"),
        ("CMYK", "jpg"),
        *[("RGB", e) for e in ("bmp", "tga", "tif", "webp")],
    ],
)
def test_image_formats(mode, ending):
    grey = Image.new("RGB", (5, 3), (102, 102, 102))
    image = Image.new(mode, (5, 3), 102 * 257) if mode == "I;16" else grey.convert(mode)
    image.save(f"a.{ending}")
    close(textures.from_file("a", Path(f"a.{ending}")).pixels(), [0.4, 0.4, 0.4, 1], 0.01)


def test_an_image_is_decoded_once_until_it_changes():
    path = Path(save_image("a.png", [[[255, 0, 0]]])).absolute()
    assert textures.from_file("a", path) is textures.from_file("a", path)
    save_image(path, [[[0, 0, 255]]], 2)
    close(textures.from_file("a", path).pixels(), [0, 0, 1, 1])


def test_obj_with_a_concave_face_negative_indices_and_continued_lines():
    text = "# an L\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 \\\n0\n"
    text += "vt 0 0\nf -6/1 -5/1 -4 -3 -2 -1\n"
    mesh = open_model("a", Path(write("a.OBJ", text)))[0]
    close(np.abs(face_normals(mesh.vertices, mesh.triangles)[2]).sum() / 2, 3)
    assert (mesh.normals[2] > 0).all()


def test_the_json_schema_describes_every_key_and_agrees_with_the_loader():
    schema = json.loads(json.dumps(catalog.json_schema()))
    for section in (schema, *schema["$defs"].values()):
        assert section["description"]
        assert all(
            k == "type" or "description" in v for k, v in section.get("properties", {}).items()
        )
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for path in presets.files().values():
        validator.validate(fxreel.load(path).loading.written)  # with parameters replaced
    for wrong in ({"lifetme": 1}, {"lifetime": -1}, {"position": [1]}, {"shape": {"type": "blob"}}):
        assert not validator.is_valid({"emitters": {"a": wrong}})


def test_a_jpeg_is_turned_as_its_exif_says_and_a_large_image_is_scaled_down():
    image, exif = Image.new("L", (32, 16)), Image.Exif()
    image.paste(255, (0, 0, 16, 16))
    exif[0x0112] = 6  # its left side is its top
    image.save("a.jpg", exif=exif)
    close(textures.from_file("a", Path("a.jpg")).pixels()[[4, 28], 8, 0], [1, 0], 0.02)
    Image.new("LA", (9000, 9), (102, 51)).save("wide.png")
    wide = textures.from_file("a", Path("wide.png")).pixels()
    assert wide.shape == (4, 4096, 4)
    close(wide, [0.4, 0.4, 0.4, 0.2], 0.01)


@pytest.mark.parametrize(
    "options", ["-flags +ildct -pix_fmt rgba", "-pix_fmt rgba64be", "-pix_fmt ya16be"]
)
def test_interlaced_and_16_bit_png(options):
    grey, alpha = np.random.default_rng(0).integers(0, 256, (2, 9, 11))
    pixels = np.dstack([grey, grey, grey, alpha])
    source = save_image("plain.png", pixels)
    subprocess.run(
        [ffmpeg.executable(), "-v", "error", "-i", source, *options.split(), "a.png"], check=True
    )
    assert Path("a.png").read_bytes()[24:29:4] != b"\x08\x00"  # its depth and interlacing
    close(textures.from_file("a", Path("a.png")).pixels() * 255, pixels, 1.01)
