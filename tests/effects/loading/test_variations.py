"""`params`, `extend`, and a batch's seeds and sweeps."""

import json
from pathlib import Path

import pytest

import fxreel
from fxreel.effects.analysis.identity import effect_hash
from helpers import SMALL, close, files, read_image, run, save_image, slashed, write

TUNABLE = """\
params: {heat: 2, tint: "#ff0000", wind: [1, 0, 0]}
emitters:
  a: {speed: $heat, size: $heat / 10 + 1, color: $tint, velocity: $wind * 3}
"""


def test_values_refer_to_params_and_set_changes_them():
    plain = fxreel.load(write("a.yaml", TUNABLE)).emitters["a"]
    assert (plain.speed, plain.size, plain.color, plain.velocity) == (
        2,
        1.2,
        (1, 0, 0, 1),
        (3, 0, 0),
    )
    assert fxreel.load("a.yaml", set=["params.heat=5"]).emitters["a"].size == 1.5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("speed: $heat", "speed: $haet", 'a.yaml:3: emitters.a.speed: .* did you mean "heat"'),
        ("$tint", "$tint * 2", "only numbers"),
        ("/ 10", "/ 0", "cannot evaluate"),
        ("heat: 2", "heat: -20", "emitters.a.size"),
    ],
)
def test_a_wrong_reference_names_its_location(old, new, message):
    with pytest.raises(fxreel.EffectError, match=message):
        fxreel.load(write("a.yaml", TUNABLE.replace(old, new)))


def test_an_undeclared_param_is_refused_and_an_unused_one_named():
    with pytest.raises(fxreel.EffectError, match="no such parameter"):
        fxreel.load(write("a.yaml", TUNABLE), set=["params.cold=1"])
    assert "params.x: is not used" in fxreel.load({"params": {"x": 1}, "emitters": {}}).warnings[0]


def test_extend_merges_removes_and_finds_the_bases_assets():
    write("lib/base.yaml", TUNABLE + "  b: {material: {texture: dot.png}}\n  c: {}\n")
    save_image("lib/dot.png", [[[9, 9, 9]]])
    text = "extend: lib/base.yaml\nparams: {heat: 7}\nemitters: {a: {size: 3}, c: null}"
    effect = fxreel.load(write("mine.yaml", text))
    assert (effect.name, list(effect.emitters)) == ("mine", ["a", "b"])
    assert (effect.emitters["a"].speed, effect.emitters["a"].size) == (7, 3)
    assert {path.name for path in effect.inputs} == {"mine.yaml", "base.yaml", "dot.png"}


def test_extending_a_preset_gives_that_preset():
    assert effect_hash(fxreel.load({"extend": "dissolve"})) == effect_hash(fxreel.load("dissolve"))


def test_errors_in_a_chain_name_the_file_that_has_them():
    write("base.yaml", "\n\nemitters: {a: {sise: 1}}")
    with pytest.raises(fxreel.EffectError, match=r"base.yaml:3: emitters.a.sise"):
        fxreel.load(write("a.yaml", "extend: base.yaml"))
    write("base.yaml", "extend: ./a.yaml")
    with pytest.raises(fxreel.EffectError, match=r"cycle \(a.yaml -> base.yaml -> a.yaml"):
        fxreel.load("a.yaml")


def test_the_hash_follows_values_and_assets_but_not_the_text():
    def hashed(text, name="a.yaml"):
        return effect_hash(fxreel.load(write(name, text + "    material: {texture: t.png}")))

    save_image("t.png", [[[1, 2, 3]]])
    first = hashed(SMALL)
    assert hashed("# hello\nseed: 0\n" + SMALL.replace("orange", '"#ffa500"'), "b.yaml") == first
    assert hashed(SMALL.replace("size: 0.5", "size: 0.6")) != first
    save_image("t.png", [[[1, 2, 4]]])
    assert hashed(SMALL) != first


def test_a_batch_renders_each_combination_under_its_name():
    sweep = "--sweep emitters.a.color=red,#00ff00 --seeds 1-2 --format png --frames 2"
    assert run("batch", write("a.yaml"), "-o", "reel", *sweep.split()).returncode == 0
    names = [f"a_seed-{seed}_color-{color}" for seed in (1, 2) for color in ("red", "00ff00")]
    manifest = json.loads(Path("reel/manifest.json").read_text())
    assert [job["name"] for job in manifest["jobs"]] == names
    effect = fxreel.load("a.yaml", seed=2, set={"emitters.a.color": "lime"})
    close(read_image(f"reel/{names[3]}/0002.png"), list(fxreel.frames(effect))[2])


@pytest.mark.parametrize(
    "arguments", ["--sweep a", "--sweep seed=1,1", "--seeds 1-99999", "--seeds 1 --seed 2"]
)
def test_a_wrong_sweep_is_refused(arguments):
    assert run("batch", write("a.yaml"), "-o", "reel", *arguments.split()).returncode == 2
    assert files() == ["a.yaml"]


def test_a_batch_writes_sheets_and_does_not_overwrite_another_index_html():
    for _ in range(2):  # the second time, its own JSON files lie among the effects
        results = fxreel.batch([Path(write("a.yaml")).parent], ".", formats=["sheet", "exr"])
        assert [[*map(slashed, each.outputs)] for each in results] == [
            ["a/%04d.exr", "a.png", "a.json"]
        ]
    write("index.html", "my home page")
    with pytest.raises(fxreel.InputError, match="not a gallery by fxreel"):
        fxreel.batch(["a.yaml"], ".")


def test_a_negative_factor_swaps_a_ranges_ends_and_other_expressions_get_a_hint():
    effect = {"params": {"r": {"min": 1, "max": 2}}, "emitters": {"a": {"spin": "$r * -1"}}}
    spin = fxreel.load(effect).emitters["a"].spin
    assert (spin.min, spin.max) == (-2, -1)
    with pytest.raises(fxreel.EffectError, match="only inside"):
        fxreel.load(effect, set={"emitters.a.spin": "2 * $r * time"})
