from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import fxreel
from helpers import save_image, write


def problems(text, name="fx.yaml", **changes):
    with pytest.raises(fxreel.InputError) as caught:
        fxreel.load(write(name, text), **changes)
    return str(caught.value).split("\n")


def test_all_errors_are_reported_together_with_file_line_key_and_hint():
    text = """\
duration: 1
duration: 2
emitters:
  embers:
    lifetme: 1
    size: {min: 2, max: 1}
    color: #ff0000
    forces:
      - type: drag
        strength: -1
    material: {texture: gone.png, blend: aditive}
"""
    assert problems(text) == [
        "fx.yaml:2: duration: is given twice, first on line 1; keep one",
        'fx.yaml:5: emitters.embers.lifetme: unknown key; did you mean "lifetime"?',
        "fx.yaml:6: emitters.embers.size: min is above max; swap them",
        "fx.yaml:7: emitters.embers.color: has no value; give one or remove the key "
        '(in YAML an unquoted # starts a comment: write a colour as "#ff0000")',
        "fx.yaml:10: emitters.embers.forces.0.strength: must be at least 0, not -1",
        "fx.yaml:11: emitters.embers.material.texture: there is no file gone.png; "
        "paths start at the effect file's folder",
        'fx.yaml:11: emitters.embers.material.blend: "aditive" is not allowed; '
        'did you mean "additive"?',
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("size: .nan", "size: must be a finite number"),
        ("size: .inf", "size: must be a finite number"),
        ("size: yes", 'size: must be a number, not "yes"'),
        ("size: true", "size: must be a number, not true"),
        ("size: 0,5", "write decimals with a point: 0.5"),
        ("lifetime: [1, 2]", "did you mean {min: 1, max: 2}?"),
        ("over_life: {size: [1, 0]}", "did you mean {from: 1, to: 0}?"),
        ("rate: 9", 'rate: unknown key; move it under "emit"'),
        ("shape: {type: disc}", 'did you mean "circle"?'),
        ("shape: {type: box, emit_from: surface}", 'did you mean "face"?'),
        ("by_speed: {stretch: 2}\n    mesh: {shape: cube}", "by_speed.stretch: is for sprites"),
        ("shape: {type: cone, angle: 9}\n    heading: 9", "shape.angle: heading replaces"),
        ("material: {distortion: 1, intensity: 2}", "intensity: a sprite that distorts"),
        ("size: {min: 1}", "size.max: is missing"),
        ("size: {mn: 1}", 'size.mn: does not apply here; did you mean "min"?'),
        ("size: {choose: []}", "size.choose: needs at least 1"),
        ("size: [[1, 1], [0, 2]]", "put keys in time order"),
        ("size: [[1]]", "a key must be [time, value]"),
        ("lifetime: -1", "lifetime: must be at least 0.001, not -1"),
        ("position: [1, 2]", "position: must be [x, y, z]: 3 numbers, not 2"),
        ("position: {min: [0, 0, 0]}", "position.min: does not apply here; use one of: keys"),
        ("color: [255, 0, 0]", "divide by 255"),
        ("color: ornage", 'did you mean "orange"?'),
        ("color: 336699", 'write "#rrggbb"'),
        ("color: [.nan, 0, 0]", "channels run from 0 to 1"),
        ("shape: {type: spere}", 'shape.type: unknown type "spere"; did you mean "sphere"?'),
        ("shape: sphere", "must be a mapping with a type"),
        ("shape: {type: box, radius: 1}", "shape.radius: unknown key; use one of"),
        ("emit: {pool: 1, rate: 1}", 'emit.pool: cannot be given together with "rate"'),
        ("emit: {start: 1}", "emits nothing"),
        ("emit: {rate: 1, count: 1}", "emit.count: cannot be given"),
        ("emit: {rate: 1, start: 2, stop: 1}", "emit.stop: is before start"),
        ("emit: {rate: {over_life: 1}}", "give a stop"),
        ("emit: {bursts: [{count: 1, cycles: 2}]}", 'does nothing without "interval"'),
        ("emit: {pool: 1.5}", "must be a whole number"),
        ("emit: {pool: 50000001}", "must be at most 50,000,000"),
        ("emit: {rate: 1e9}", "the limit is 50,000,000"),
        ("emit: {from: b}", 'there is no emitter "b"'),
        ("emit: {from: a}", "emitters form a cycle (a <- a)"),
        ("material: {streak: 1}", "does nothing without facing: velocity"),
        ("over_life: {size: [[0, 1], [50, 0]]}", "give times from 0 to 1"),
        ("shape: {type: cone, arc_speed: 9}", "does nothing without mode"),
        ("over_life: {spin: 2}", "multiplies a spin of 0"),
        ("inherit_size: true", "needs a parent"),
        ("emit: {per_distance: 5}", "stands still"),
        ("colliders: [{type: plane, normal: [0, 0, 0]}]", "is no direction"),
        ("material: {texture: smok}", 'did you mean "smoke"?'),
        ("material: {texture: disc, layers: [{texture: disc}]}", 'together with "texture"'),
        ("material: {layers: [" + "{texture: disc}, " * 5 + "]}", "takes at most 4"),
        ("material: {attenuation: [0, 0, 0]}", "would divide by zero"),
        ("material: {pixel_size: {min: 3, max: 2}}", "min is above max"),
        ("material: {texture: disc, flipbook: {grid: [2, 2]}}", "needs a sheet"),
        ("material: {texture: flame, flipbook: {grid: [2, 2], frames: 5}}", "only 4 cells"),
    ],
)
def test_a_bad_emitter_setting(line, expected):
    [problem] = problems(f"emitters:\n  a:\n    {line}\n")
    assert problem.startswith("fx.yaml:3: emitters.a.") and expected in problem


BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CHAIN = "".join(f"\n  e{n + 1}: {{emit: {{from: e{n}, count: 100}}}}" for n in range(9))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "fx.yaml:1: is empty"),
        ("# nothing\n", "is empty"),
        ("[1, 2]", "is not a mapping"),
        ("\x89PNG\r\n\x1a\n\0\0", "is a binary file"),
        ("version: 2\nfuture: 1", "fx.yaml:1: version: is 2, and this fxreel reads up to 1"),
        ("seed: 1\n---\nseed: 2", "fx.yaml:2: a second document"),
        ("camera:\n\tfov: 3", "fx.yaml:2: YAML does not allow a tab"),
        ("camera: {fov: 3\nseed: 1", "is not valid YAML"),
        ("emitters: {a: {color: #ff0000}}\n", 'write "#ff0000" in quotes'),
        ("seed: !!python/object/apply:os.getcwd []", "an effect is plain data"),
        ("name:\xa0a\nseed: 1", "fx.yaml:1: there is a no-break space"),
        ("```yaml\nseed: 1\n```", "Markdown fence"),
        ("emitters: {p: {}, a: {emit: {from: p, when: collision}}}", '"p" has no colliders'),
        ("name: ../up", "leave out slashes"),
        ("camera: {position: [0, 0, 0]}", "camera: the camera looks at its own position"),
        ("camera: {position: [0, -3, 0]}", "looks straight up or down"),
        ("camera: {position: [[0, [0, 0, 1]], [2, [0, 0, -1]]]}", "own position at 1 s"),
        ("camera: {near: 5, far: 1}", "camera.near: must be less than far"),
        ("output: {size: [16385, 1]}", "must be at most 16,384"),
        ("duration: 0.001", "less than one frame"),
        ("duration: 40000", "the limit is 1,000,000"),
        ("prewarm: 1e8", "the limit is 20,000,000"),
        ("emitters:\n  a: {emit: {from: b}}\n  b: {emit: {from: a}}", "a <- b <- a"),
        ("duration: 20\nemitters:\n  e0: {}" + CHAIN, "the limit is 50,000,000"),
        ("a: &a [*a]", "*a is unknown here"),
        (BOMB, "the limit of 100,000, with aliases expanded"),
        ("a: " + "[" * 5000, "nested deeper than the limit of 64"),
        ("#" * 10_000_001, "larger than the limit of 10 MB"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file(text, expected):
    [problem] = problems(text)
    assert problem.startswith("fx.yaml") and expected in problem


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{\n"seed": 1,\n"seed": 2}', "fx.json:3: seed: is given twice, first on line 2"),
        ('{\n\n"duration": NaN}', "fx.json:3: duration: must be a finite number"),
        ('{\n"seed": 1\n"duration": 2}', "fx.json:3: is not valid JSON: expected a comma or }"),
        ("{seed: 1}", "a key in double quotes"),
        ('{"seed": 1', "found the end of the file"),
        ("[" * 5000, "nested deeper"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_json(text, expected):
    [problem] = problems(text, "fx.json")
    assert expected in problem


def test_errors_from_options_name_the_option():
    assert sorted(problems("seed: 1", set=["camera.fvo=3", "seed.x=1"], size=(0, 5))) == [
        'fx.yaml: --set camera.fvo=3: camera.fvo: unknown key; did you mean "fov"?',
        'fx.yaml: --set seed.x=1: seed: is a single value with no "x" inside; set it whole',
        "fx.yaml: --size: output.size.0: must be at least 1, not 0",
    ]
    assert "write PATH=VALUE" in problems("seed: 1", set=["seed"])[0]


def test_bad_images():
    text = "emitters: {a: {material: {texture: a.png}}}"
    save_image("a.png", [[[1, 2, 3]]], 200)
    Path("a.png").write_bytes(Path("a.png").read_bytes()[:90])
    assert "a.png is damaged or no image" in problems(text)[0]
    Image.new("1", (9000, 9000)).save("a.png")
    assert "larger than the limit" in problems(text)[0]
    save_image("b.png", [[[9, 9, 9, 0]]])
    assert "no pixel is opaque" in problems("emitters: {a: {shape: {type: image, file: b.png}}}")[0]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("v 0 0 0\nf 1 2 3", 'a.obj: line 2 names vertex "2" of 1'),
        ("v 0 nan 0", "a.obj: line 1 needs three finite numbers"),
        ("v 0,5 0 0", "decimal points"),
        ("hello", "has no vertices"),
        ("v 0 0 0", "no faces"),
    ],
)
def test_bad_models(model, expected):
    write("a.obj", model)
    assert (
        expected
        in problems("emitters: {a: {shape: {type: mesh, file: a.obj, emit_from: surface}}}")[0]
    )


def test_unknown_sources():
    for source, expected in (
        ("torhc", 'did you mean "torch"'),
        ("a.yaml", "no such file"),
        (".", "folder"),
    ):
        with pytest.raises(fxreel.InputError, match=expected):
            fxreel.load(source)


PIECES = [
    *"{}[],:-&*!|>%@`\"'#?\\ \n\t",
    "emitters",
    "a",
    "size",
    "keys",
    "<<",
    "1e999",
    "0",
    "---",
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.sampled_from(["yaml", "json"])
)
def test_any_text_loads_or_is_refused_with_its_file(text, ending):
    try:
        assert fxreel.load(write(f"fx.{ending}", text)).name == "fx"
    except fxreel.EffectError as error:
        assert str(error).startswith(f"fx.{ending}")


def test_near_misses_outside_an_emitter():
    assert "render with --transparent" in problems("background: transparent")[0]
    assert "Markdown fence" in problems("```json\n{}\n```", "fx.json")[0]
    sun = "lights: {a: {type: directional, direction: [0, 1, 0], position: [1, 1, 1]}}"
    assert 'together with "position"' in problems(sun)[0]
    write("rain.yaml", "emitters: {drops: {}}")
    with pytest.raises(fxreel.InputError, match=r'did you mean "rain\.yaml"'):
        fxreel.load("rain")
    [warning] = fxreel.load("rain.yaml", set=["emitters.drop.size=1"]).warnings
    assert warning.endswith('is not in the file, so it is added; did you mean "drops"?')
    assert not fxreel.load("rain.yaml", set=["emitters.mist={}", "emitters.drops.size=1"]).warnings


def test_a_mesh_with_both_a_shape_and_a_file_is_told_so():
    found = problems("meshes: {a: {shape: cube, file: a.obj}}")
    assert any('shape: cannot be given together with "file"' in each for each in found)
