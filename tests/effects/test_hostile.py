"""Untrusted files: each is read or refused. `make fuzz` runs many more examples."""

import base64
import json
import os
import random
import re
import shutil
import struct
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engines
import foreign
import fxreel
import images
from fxreel.core.images import ImageRequest
from fxreel.drawing.frames import draw
from fxreel.effects import presets
from fxreel.effects.assets import fonts, textures
from fxreel.effects.assets.models.library import open_model
from fxreel.effects.files.roots import confined_to
from fxreel.effects.loading import loader
from fxreel.effects.validation.describing import json_schema_of
from fxreel.media.pixels.png import encode_png
from fxreel.media.reading.frames import read_image
from fxreel.packing import pack_model
from fxreel.regression import goldens
from helpers import SMALL, moving, particles, picture, run, write
from models import arm

KINDS = "yaml json plist bplist pex p obj mtl glb gltf fxm png golden"
KINDS += " ply bply npy csv svg ttf wav gif tif psd pal hex gpl tscn tscn3d prefab mat atlas"
EXAMPLES = int(os.getenv("FXREEL_FUZZ", "40"))
PLY = "ply\nformat {} 1.0\nelement vertex 2\n" + "".join(f"property float {c}\n" for c in "xyz")
PLY += "end_header\n"
LIGHT = ImageRequest(dtype="float16")
WORDS = [
    b"",
    b"-1",
    b"0",
    b"1e999",
    b"nan",
    b"-1e9",
    b"99999999999",
    b"\xff\xff\xff\x7f",
    b"\0",
    b"\n",
]
WORDS += [b"null", b"[]", b"{}", b'"', b"true", b"&a", b"*a", b"<", b"$x", b"\xff" * 8, b"0.0001"]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from(WORDS) | st.binary(max_size=4), st.integers(0, 9)),
    min_size=1,
    max_size=3,
)


def mutated(data, edits):
    """Replace a few bytes at each place or, more often, the number or word that comes next."""
    for fraction, new, length in edits:
        start = int(fraction * len(data))
        end = start + length
        if length > 4 and (
            found := re.compile(rb"-?[\d.]+" if length > 5 else rb"\w+").search(data, start)
        ):
            start, end = found.span()
        data = data[:start] + new + data[end:]
    return data


def godot_scene(kind):
    resources = {"scale_amount_curve": 1, "color_ramp": 2, "mesh": 3, "material": 4}
    return engines.tscn(
        engines.external(1, "Texture2D", "res://dot.png"),
        engines.godot_curve(1, (0, 0.5, 1), (1, 1, 0)),
        engines.resource(2, "Gradient", offsets="PackedFloat32Array(0, 0.5)"),
        engines.resource(3, "QuadMesh", size="Vector2(1, 2)"),
        engines.resource(4, "CanvasItemMaterial", particles_animation=1, particles_anim_h_frames=2),
        engines.node(
            "Puff",
            kind,
            "",
            **{key: f"SubResource({number})" for key, number in resources.items()},
            amount=9,
            lifetime=2,
            explosiveness=0.5,
            preprocess=1,
            spread=20,
            scale="Vector2(2, 3)",
            emission_shape=1,
            hue_variation_max=0.1,
            texture="ExtResource(1)",
        ),
    )


def unity_prefab():
    rising, on = engines.curve(2, (0, 0, 1, 1), (1, 1, 1, 1)), engines.on
    paint = engines.material("Assets/a.mat", 211, floats={"_Mode": 2}, _Color=(1, 1, 0, 1))
    return engines.prefab(
        transform={"m_LocalRotation": engines.xyz(0, 0.6, 0, 0.8)},
        renderer={"m_Materials": [paint], "m_RenderMode": 1},
        ShapeModule=on(type=4, radius=2, arc=90),
        SizeModule=on(curve=rising),
        VelocityModule=on(x=engines.two_constants(1, 2)),
        TrailModule=on(lifetime=1),
    )


def seeds():
    """Return a valid file of each kind, and what reads it."""
    obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
    obj += "vt 0 1\nvn 0 0 1\nusemtl m\nf 1/1/1 2/1/1 3/1/1 4/1/1"
    (
        write("a.mtl", "newmtl m\nKd 1 0.5 0\nNs 20\nd 0.5\nmap_Kd -s 1 1 1 dot.png\n"),
        write("a.obj", obj),
    )
    active = {
        key: foreign.active(foreign.scaled((1, 90), 3, ((0, 0), (1, 1))))
        for key in ("Velocity", "Angle", "Y_Scale")
    }
    shaped = {
        "Spawn_Shape": {"shape": "ellipse", "edges": True},
        "Spawn_Width": foreign.scaled(9),
        "Spawn_Height": foreign.scaled(4),
    }
    inside = {"textureFileName": "x.png", "textureImageData": foreign.embedded(kind="png")}
    effect = loader.load_file

    def model(path):
        with confined_to([Path.cwd()]):
            return open_model("a", Path("a.obj") if path.suffix == ".mtl" else path)

    def palette(path):
        return picture(post={"palette": str(path)})

    def texture(path):
        return textures.decode(path, path)

    def cloud(path):
        return particles(shape={"type": "points", "file": str(path)})

    return {
        "yaml": (lambda: write("a.yaml", presets.files()["fireworks"].read_text()), effect),
        "json": (
            lambda: write("a.json", json.dumps(loader.read(presets.files()["portal"]).data)),
            effect,
        ),
        "plist": (lambda: foreign.plist(**inside), effect),
        "bplist": (lambda: foreign.plist(binary=True, emitterType=1, **inside), effect),
        "pex": (lambda: foreign.pex(**inside), effect),
        "p": (lambda: foreign.gdx(**active, **shaped, options={"continuous": True}), effect),
        "tscn": (lambda: godot_scene("CPUParticles2D"), effect),
        "tscn3d": (lambda: godot_scene("CPUParticles3D"), effect),
        "prefab": (unity_prefab, effect),
        "mat": (
            lambda: unity_prefab() and "Assets/a.mat",
            lambda _: effect(Path("Assets/a.prefab")),
        ),
        "atlas": (
            lambda: write("a.atlas", "dot.png\nleaf\nbounds: 1, 1, 2, 2\noffsets: 1, 0, 3, 3\n"),
            lambda _: effect(Path(foreign.gdx(images=["leaf.png"]))),
        ),
        "obj": (lambda: "a.obj", model),
        "mtl": (lambda: "a.mtl", model),
        "glb": (lambda: arm().save("a.glb"), model),
        "gltf": (lambda: arm().save("a.gltf"), model),
        "fxm": (lambda: pack_model(arm().save("a.glb"), "a.fxm")["output"], model),
        "png": (
            lambda: (
                Path("a.png").write_bytes(encode_png(np.ones((5, 7, 4), np.uint8), True))
                and "a.png"
            ),
            read_image,
        ),
        "ply": (lambda: write("a.ply", PLY.format("ascii") + "0 1 2\n3 4 5\n"), cloud),
        "bply": (lambda: write("a.ply", PLY.format("binary_little_endian") + "0" * 24), cloud),
        "npy": (lambda: np.save("a.npy", np.ones((2, 3))) or "a.npy", cloud),
        "csv": (lambda: write("a.csv", "x;y;z\n0;1;2\n3;4,5;5\n"), cloud),
        "svg": (
            lambda: shutil.copy(presets.FOLDER / "assets/emblem.svg", "a.svg"),
            lambda path: particles(shape={"type": "image", "file": str(path)}),
        ),
        "ttf": (
            lambda: Path("a.ttf").write_bytes(fonts.built_in("bold").data) and "a.ttf",
            lambda path: particles(shape={"type": "text", "text": "fi", "font": str(path)}),
        ),
        "wav": (
            lambda: shutil.copy(presets.FOLDER / "assets/beat.wav", "a.wav"),
            lambda path: particles(size={"audio": str(path), "min": 0, "max": 1}),
        ),
        "gif": (
            lambda: fxreel.render(moving((8, 8)), "a.gif").outputs[0],
            lambda path: picture(time=0.2, background={"type": "image", "file": str(path)}),
        ),
        "tif": (
            lambda: (
                Path("a.tif").write_bytes(
                    images.tiff(np.ones((4, 5, 4), np.uint16), (2,), predictor=2)
                )
                and "a.tif"
            ),
            texture,
        ),
        "psd": (
            lambda: (
                Path("a.psd").write_bytes(
                    images.psd(
                        [9] * 4,
                        is_transparent=True,
                        resources={1039: images.icc_profile(images.P3)},
                    )
                )
                and "a.psd"
            ),
            texture,
        ),
        "pal": (lambda: write("a.pal", "JASC-PAL\n0100\n2\n255 0 68\n0 0 0\n"), palette),
        "hex": (lambda: write("a.hex", "ff0044\n000000\n"), palette),
        "gpl": (lambda: write("a.gpl", "GIMP Palette\nName: a\n#\n255 0 68 red\n"), palette),
        "golden": (
            lambda: fxreel.check([write("a.yaml")], "g", update=True)[0].outputs[-1],
            lambda path: goldens.read_record(path.parent),
        ),
    }


@pytest.mark.parametrize("kind", KINDS.split())
def test_a_damaged_file_is_read_or_refused(kind):
    foreign.dot()
    make, read = seeds()[kind]
    original = (path := Path(make())).read_bytes()
    read(path)

    @settings(max_examples=EXAMPLES)
    @given(EDITS)
    def attempt(edits):
        path.write_bytes(mutated(original, edits))
        with suppress(fxreel.InputError):
            read(path)

    attempt()


WRONG_TYPES = (
    "1",
    '"a"',
    "[]",
    "[1, [2]]",
    "{}",
    '{"a": 1}',
    "null",
    "true",
    'Vector2("a", [])',
    "SubResource(1)",
)


@pytest.mark.parametrize("kind", ["tscn", "tscn3d", "prefab"])
def test_a_value_of_any_type_under_any_key_is_read_or_refused(kind):
    foreign.dot()
    make, _ = seeds()[kind]
    text = (path := Path(make())).read_text()
    for value in re.finditer(r"(?m)(?<= = ).+|(?<=\w=)[^] ]+|(?<=: )[^,{}\[\]\n]+", text):
        for wrong in WRONG_TYPES[::3] if kind == "prefab" else WRONG_TYPES:
            path.write_text(text[: value.start()] + wrong + text[value.end() :])
            with suppress(fxreel.InputError):
                loader.read(path)


def test_a_bug_in_an_importer_is_not_called_a_malformed_file(monkeypatch):
    foreign.dot()
    monkeypatch.setattr("fxreel.effects.importers.godot.effect_of", None)
    with pytest.raises(TypeError):
        fxreel.load(godot_scene("CPUParticles2D"))


@cache
def schema():
    return json_schema_of(fxreel.Effect)


EXPRESSIONS = ["time", "1e9 * rand(0)", "1 / (time - 0.2)", "vec3(sin(time), 1, 0)", "position"]


def random_value(node, rng, key=""):
    """Return a random value of a part of the JSON Schema. Its extremes come up often."""
    if "$ref" in node:
        return random_value(schema()["$defs"][node["$ref"].rpartition("/")[2]], rng, key)
    if options := [each for each in node.get("anyOf", ()) if each.get("type") != "null"]:
        if node.get("title") == "color":
            return [rng.choice([0, 1, rng.random()]) for _ in range(4)]
        return random_value(options[0] if rng.random() < 0.5 else rng.choice(options), rng, key)
    if "const" in node or "enum" in node:
        return rng.choice(node.get("enum") or [node["const"]])
    match node.get("type"):
        case "object" if "properties" in node:
            chance, needed = min(3 / len(node["properties"]), 0.6), node.get("required", ())
            chosen = [k for k in node["properties"] if k in needed or rng.random() < chance]
            return {k: random_value(node["properties"][k], rng, k) for k in chosen}
        case "object" if node["additionalProperties"] is True:
            return {}
        case "object":
            return {
                name: random_value(node["additionalProperties"], rng)
                for name in "ab"[: rng.randint(1, 2)]
            }
        case "array":
            parts = node.get("prefixItems") or [node.get("items", {})] * max(
                node.get("minItems", 0), rng.randint(1, 3)
            )
            items = [random_value(part, rng, key) for part in parts]
            are_keys = all(isinstance(item, list) and len(item) in (2, 3) for item in items)
            return (
                sorted(items, key=lambda item: item[0] if np.isscalar(item[0]) else 0)
                if are_keys
                else items
            )
        case "integer":
            low = node.get("minimum", 0)
            return rng.randint(max(low, -2), min(node.get("maximum", 40), 40))
        case "number":
            low, high = node.get("minimum", 1e-9), node.get("maximum", 1e9)
            most = 300 if key in ("rate", "per_distance") else high  # more is only slow
            wanted = rng.choice([0, 1, 1e-9, 1e9, -1e9, *(rng.uniform(-1, 3) for _ in range(9))])
            return min(max(wanted, low), high, most)
        case "boolean":
            return rng.random() < 0.5
    if key in ("expr", "file") and node.get("title", key).lower() == key:
        return rng.choice(EXPRESSIONS if key == "expr" else ["sparks", "laser"])
    return rng.choice(
        {
            "shader file": [str(presets.FOLDER / "assets/shield.gdshader")],
            "texture": list(textures.BUILT_IN),
            "image file": ["dot.png"],
            "model file": ["a.obj"],
            "palette file": ["a.hex"],
            "font": ["bold", "italic"],
            "point cloud": ["a.csv"],
            "sound file": [str(presets.FOLDER / "assets/beat.wav")],
            "video file": ["a.gif"],
        }.get(node.get("title"), "ab")
    )


def repaired(effect):
    """Drop what the loader refuses, key by key, until it takes the rest."""
    for _ in range(60):
        try:
            return fxreel.load(
                effect, size=(24, 16), duration=0.3, fps=10, set={"output.samples": 2}
            )
        except fxreel.EffectError as error:
            place = error.problems[0].split(": ")[1].split(".")
            holder, parts = effect, []
            for part in place:
                part = int(part) if isinstance(holder, list) and part.isdecimal() else part
                with suppress(LookupError, TypeError):
                    holder, parts = holder[part], [*parts, (holder, part)]
            if not parts:
                return None
            del parts[-1][0][parts[-1][1]]
    return None


# Those that name other things, and those that only cost time.
NOT_RANDOM = "emitters", "extend", "params", "duration", "prewarm", "step_rate"


@pytest.mark.parametrize("batch", range(4))
def test_random_effects_render_without_nan(batch):
    foreign.dot(), [seeds()[kind][0]() for kind in ("csv", "gif", "hex")]
    rendered = 0
    for seed in range(batch, EXAMPLES, 4):
        rng, parts = random.Random(seed), schema()["properties"]
        optional = [key for key in parts if key not in NOT_RANDOM]
        chosen = ["emitters", *(key for key in optional if rng.random() < 0.25)]
        described = {key: random_value(parts[key], rng) for key in chosen}
        print(seed, described)
        if (effect := repaired(described)) is None:
            continue
        with suppress(fxreel.InputError):
            for state in fxreel.simulate(effect, 0.25).emitters.values():
                assert all(
                    np.isfinite(v).all() for v in vars(state).values() if isinstance(v, np.ndarray)
                )
            for drawn in draw(effect, [0, 0.2], False, [], [LIGHT]):
                assert not np.isnan(drawn[LIGHT]).any()
            rendered += 1
    assert rendered > EXAMPLES / 8


def gzip_bomb():
    stream = zlib.compressobj(1, wbits=31)
    data = b"".join([*(stream.compress(bytes(1 << 24)) for _ in range(64)), stream.flush()])
    return foreign.plist(textureFileName="x.png", textureImageData=base64.b64encode(data).decode())


def huge_image():
    data = bytearray(encode_png(np.ones((1, 1, 4), np.uint8), True))
    struct.pack_into(">II", data, 16, 60_000, 60_000)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    Path("dot.png").write_bytes(data)
    return foreign.pex()


def entities():
    lines = [f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12)]
    return write(
        "a.pex", f'<!DOCTYPE a [<!ENTITY e0 "x">{"".join(lines)}]><a><b value="&e11;"/></a>'
    )


def chain():
    links = {
        f"e{n}": {"emit": {"from": f"e{n - 1}", "when": "birth", "count": 10}} for n in range(1, 30)
    }
    return write("a.json", json.dumps({"emitters": {"e0": {}} | links}))


def aliases():
    lines = [f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]" for n in range(1, 12)]
    return write("a.yaml", "\n".join(["a0: &a0 1", *lines]))


def parameters():
    lines = [f"  a{n}: [{f'$a{n - 1}, ' * 9}]" for n in range(1, 12)]
    return write("a.yaml", "\n".join(["params:", "  a0: 1", *lines, SMALL]))


def deep_xml():
    return write("a.plist", "<a>" * 1_000_000)


@pytest.mark.parametrize(
    "make", [gzip_bomb, huge_image, entities, chain, aliases, parameters, deep_xml]
)
def test_bombs_are_refused_within_2_gb_and_seconds_of_cpu(make):
    resource = pytest.importorskip("resource")

    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20,) * 2)

    done = run("render", make(), "-o", "a.mp4", preexec_fn=capped)
    assert done.returncode == 2 and re.search("limit|without bound", done.stderr)
