"""Effects inside effects: their names, files, parameters and messages."""

import json
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

import fxreel
from foreign import dot, pex
from fxreel.effects.analysis.identity import effect_hash
from fxreel.effects.files.yaml_writer import as_yaml
from helpers import close, run, save_image, write

BOLT = """\
params: {tint: red, size: 0.5}
duration: 0.5
camera: {position: [9, 9, 9]}
post: {exposure: 3}
emitters:
  head:
    emit: {bursts: [{count: 3}]}
    lifetime: 0.3
    color: $tint
    size: $size
"""


def placing(name="spell.yaml", **effects):
    return write(name, as_yaml({"duration": 1, "output": {"size": [32, 32]}, "effects": effects}))


def refusal(source):
    with pytest.raises(fxreel.EffectError) as caught:
        fxreel.load(source)
    return str(caught.value)


@pytest.fixture(autouse=True)
def bolt(in_empty_folder):
    write("parts/bolt.yaml", BOLT)


def test_its_parts_are_named_after_it_and_the_outer_shot_rules():
    placing("parts/twice.yaml", a={"file": "bolt.yaml"}, b={"file": "bolt.yaml"})
    effect = fxreel.load(placing(ice={"file": "parts/twice.yaml"}, old={"file": "sparks"}))
    assert {"ice/a/head", "ice/b/head", "old/sparks"} <= {*effect.emitters}
    assert (effect.camera, effect.post) == (fxreel.load({}).camera, fxreel.load({}).post)
    assert {"spell.yaml", "twice.yaml", "bolt.yaml"} <= {path.name for path in effect.inputs}
    state = fxreel.simulate(effect, 0.1).emitters
    assert abs(state["ice/a/head"].velocity - state["ice/b/head"].velocity).min() > 0


def test_parameters_reach_it_and_come_from_the_outer_files():
    given = {"tint": "$hue", "size": "$base * 2"}
    data = {
        "params": {"hue": "cyan", "base": 1},
        "effects": {"a": {"file": "parts/bolt.yaml", "params": given}},
    }
    head = fxreel.load(write("fx.yaml", as_yaml(data)), set={"params.base": 3}).emitters["a/head"]
    assert (head.color, head.size) == ((0, 1, 1, 1), 6)
    head = fxreel.load("fx.yaml", set={"effects.a.params.size": 7}).emitters["a/head"]
    assert head.size == 7


def test_text_that_is_passed_on_stays_text_and_names_assets_from_the_outer_folder():
    save_image("dot.png", [[[255, 0, 0]]])
    write(
        "parts/word.yaml",
        "params: {word: a, sheet: square}\n"
        "emitters: {a: {shape: {type: text, text: $word}, material: {texture: $sheet}}}",
    )
    write(
        "fx.yaml",
        "params: {n: 3}\neffects:\n"
        "  a: {file: parts/word.yaml, params: {word: 007, sheet: dot.png}}\n"
        "  b: {file: parts/word.yaml, params: {word: 'Level ${n} $${sheet}'}}",
    )
    effect = fxreel.load("fx.yaml")
    assert effect.emitters["a/a"].shape.text == "007"
    assert effect.emitters["b/a"].shape.text == "Level 3 $${sheet}"
    assert [path.name for path in effect.assets] == ["dot.png"]


def test_only_takes_some_parts_and_the_output_can_show_one_instance():
    write("set.yaml", BOLT + "meshes: {floor: {shape: plane}}\nwater: {}\n")
    effect = fxreel.load(placing(a={"file": "set.yaml", "only": ["head"]}, b={"file": "set.yaml"}))
    assert ([*effect.emitters], [*effect.meshes]) == (["a/head", "b/head"], ["b/floor"])
    assert {*fxreel.load("spell.yaml", only=["b"]).output.only} == {"b/head", "b/floor"}
    assert fxreel.load("spell.yaml", only=["a/head"]).output.only == ("a/head",)
    message = refusal(placing(a={"file": "set.yaml", "only": ["flor"]}))
    assert 'effects.a.only.0: it has no part "flor"; did you mean "floor"?' in message


def test_another_engines_file_can_be_placed():
    dot()
    pex("fire.pex")
    alone = fxreel.load("fire.pex")
    effect = fxreel.load(placing(a={"file": "fire.pex", "scale": 0.01}))
    assert [*effect.emitters] == [f"a/{name}" for name in alone.emitters]
    assert sum(each.alive for each in fxreel.simulate(effect, 0.5).emitters.values()) > 0


def test_a_mistake_names_the_instance_and_the_inner_file_and_line():
    write("parts/bolt.yaml", BOLT.replace("lifetime", "lifetim"))
    message = refusal(placing(a={"file": "parts/bolt.yaml"}, b={"file": "parts/bolt.yaml"}))
    assert message.startswith("spell.yaml:") and message.count("\n") == 0
    assert f"effects.a: {Path('parts/bolt.yaml')}:8: emitters.head.lifetim: unknown key" in message


def test_a_fault_in_the_simulation_names_the_inner_line_and_the_outer_time():
    write("parts/bolt.yaml", BOLT + "    over_life: {size: {expr: sqrt(0.1 - time)}}")
    effect = fxreel.load(placing(a={"file": "parts/bolt.yaml", "start": 0.5}))
    fxreel.simulate(effect, 0.55).emitters["a/head"].size  # noqa: B018
    with pytest.raises(fxreel.EffectError, match=r"bolt.yaml:11: emitters.a/head.*at 0.7 s"):
        fxreel.simulate(effect, 0.7).emitters["a/head"].size  # noqa: B018


@pytest.mark.parametrize(
    ("instance", "expected"),
    [
        ({"file": "sparkz"}, 'a.file: is neither a file nor a preset; did you mean "sparks"?'),
        ({"file": "gone.yaml"}, "a.file: there is no file gone.yaml"),
        ({"file": "spell.yaml"}, "puts an effect inside itself (spell.yaml -> spell.yaml)"),
        (
            {"params": {"tnit": "red"}},
            'params.tnit: there is no such parameter; did you mean "tint',
        ),
        ({"params": {"size": "big"}}, "emitters.head.size: must be a number"),
        ({"from": "nobody"}, 'effects.a.from: there is no emitter "nobody"'),
        ({"from": "a/head"}, "effects.a.from: is its own part"),
        ({"from": "b/head", "when": "collision"}, 'a.from: "b/head" has no colliders'),
        ({"from": "b/head", "start": -1}, "effects.a.start: counts from the event"),
    ],
)
def test_what_is_wrong_with_an_instance_is_named(instance, expected):
    bolt = {"file": "parts/bolt.yaml"}
    assert expected in refusal(placing(a=bolt | instance, b=bolt))


def test_a_name_cannot_pass_for_an_inner_part():
    bolt = {"file": "parts/bolt.yaml"}
    assert "rename it" in refusal({"effects": {"a/b": bolt}})
    assert "effects.a.params" in refusal({"effects": {"a": bolt}, "emitters": {"a/head": {}}})


@pytest.mark.parametrize(
    ("addition", "key"),
    [
        ("beams: {b: {from: [0, 0, 0], to: [1, 0, 0]}}", "beams.b"),
        ("meshes: {m: {shape: cube}}", "meshes.m"),
        ("lights: {l: {type: point}}", "lights.l"),
        ("sprites: {s: {}}", "sprites.s"),
        ("water: {}", "water"),
        ("  pool: {emit: {pool: 3}}", "emitters.pool.emit.pool"),
        ("    on_touch: die", "emitters.head.on_touch"),
        ("    colliders: [{type: sphere, radius: [[0, 1], [1, 2]]}]", "emitters.head.colliders.0"),
        ("    links: {distance: {expr: time}}", "emitters.head.links.distance"),
    ],
)
def test_what_cannot_start_at_an_event_is_refused_by_name(addition, key):
    write("hit.yaml", BOLT + addition)
    bolt, hit = {"file": "parts/bolt.yaml"}, {"file": "hit.yaml", "from": "a/head"}
    assert f"hit.from: {key} (hit.yaml:11) cannot start at an event" in refusal(
        placing(a=bolt, hit=hit)
    )


def test_a_cycle_through_other_files_and_extend_is_refused():
    placing("base.yaml", inner={"file": "b.yaml"})
    write("b.yaml", "extend: base.yaml")
    assert "inside itself (a.yaml -> b.yaml -> b.yaml)" in refusal(
        placing("a.yaml", x={"file": "b.yaml"})
    )


def test_the_depth_has_a_limit_whichever_way_a_file_is_reached_first():
    write("0.yaml", BOLT)
    for level in range(1, 10):
        placing(f"{level}.yaml", x={"file": f"{level - 1}.yaml"})
    assert [*fxreel.load("8.yaml").emitters] == ["x/" * 8 + "head"]
    assert "limit of 8 effects inside each other" in refusal("9.yaml")
    assert "limit of 8" in refusal(placing(a={"file": "7.yaml"}, b={"file": "8.yaml"}))


def test_a_tree_that_would_explode_is_refused_before_it_is_expanded(monkeypatch):
    from fxreel.effects.loading import placing as module

    expanded, original = [], module._parts
    monkeypatch.setattr(module, "_parts", lambda *given: expanded.append(1) or original(*given))
    write("0.yaml", "params: {n: 0}\nemitters: {a: {size: $n}}")
    for level in range(1, 8):  # no two have the same parameters
        inner = {
            f"x{n}": {"file": f"{level - 1}.yaml", "params": {"n": f"$n * 10 + {n}"}}
            for n in range(10)
        }
        write(f"{level}.yaml", as_yaml({"params": {"n": 0}, "effects": inner}))
    assert "effects or more, and the limit is 1,000" in refusal("7.yaml")
    assert len(expanded) < 200


def test_it_may_read_no_more_than_the_outer_file(tmp_path_factory):
    secret = write(str(tmp_path_factory.mktemp("other") / "secret.yaml"), BOLT)
    assert "outside the effect's project" in refusal(placing(a={"file": secret}))
    write("middle.yaml", as_yaml({"effects": {"b": {"file": secret}}}))
    assert "outside the effect's project" in refusal(placing(a={"file": "middle.yaml"}))
    assert fxreel.load("spell.yaml", set={"effects.a.file": secret}).emitters


def test_check_names_the_inner_file_and_line_and_only_what_was_edited():
    placing(a={"file": "parts/bolt.yaml", "start": 0.1})
    assert run("check", "spell.yaml", "--golden", "g", "--update").returncode == 0
    write("parts/bolt.yaml", BOLT.replace("lifetime: 0.3", "lifetime: 0.6"))
    result = run("check", "spell.yaml", "--golden", "g")
    assert result.returncode == 1
    expected = f"emitters.a/head.lifetime was 0.3 and is 0.6 ({Path('parts/bolt.yaml')}:8)"
    assert expected in result.stdout + result.stderr
    write("parts/bolt.yaml", BOLT)
    placing(a={"file": "parts/bolt.yaml", "start": 0.4})
    [checked] = json.loads(run("check", "spell.yaml", "--golden", "g", "--json").stdout)["jobs"]
    edits = [cause["name"] for cause in checked["causes"] if cause["kind"] == "effect"]
    assert edits == ["effects.a.start"]


@pytest.mark.parametrize("edit", ["prewarm: 1", "loop: true", "move: circle", "step_rate: 200"])
def test_all_of_an_inner_file_that_counts_is_in_the_hash(edit):
    before = effect_hash(fxreel.load(placing(a={"file": "parts/bolt.yaml"})))
    write("parts/bolt.yaml", BOLT + edit)
    assert effect_hash(fxreel.load("spell.yaml")) != before


def test_it_reaches_a_worker_whole():
    write("parts/bolt.yaml", BOLT + "    over_life: {size: {expr: 1 + time}}")
    bolt = {"file": "parts/bolt.yaml", "start": 0.1}
    effect = fxreel.load(placing(a=bolt, b=bolt | {"from": "a/head"}))
    here, there = (
        fxreel.simulate(each, 0.6)
        for each in (effect, cloudpickle.loads(cloudpickle.dumps(effect)))
    )
    assert here.hash == there.hash
    close(np.unique(here.emitters["b/head"].size.round(9)), 0.5 * 1.1)
