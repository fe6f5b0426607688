"""Edits, undo and saving, without a window."""

import copy
import difflib
import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

import fxreel
from foreign import dot, pex
from fxreel.editor import splicing
from fxreel.editor.document import EffectDocument
from fxreel.editor.storage import Conflict
from fxreel.effects import presets
from fxreel.effects.loading import loader
from helpers import files, save_image, write

TEXT = """\
# A fire.
duration: 2       # seconds
camera: auto

emitters:
  flame:          # the main one
    emit: {rate: 30}
    size: 0.50    # wide
    over_life:
      alpha: [[0, 1], [1, 0.0]]
    forces:
      # first the air
      - type: drag
        strength: 1
      - {type: gravity}

  embers:
    emit: {from: flame, count: 2}
post: {bloom: {}}
"""
FLAME = "emitters", "flame"


def opened(text=TEXT, name="fx.yaml"):
    return EffectDocument(Path(write(name, text)))


def difference(before, after):
    lines = difflib.ndiff(before.splitlines(), after.splitlines())
    return [line for line in lines if line[0] in "+-"]


@pytest.mark.parametrize(
    ("path", "value", "lines"),
    [
        (("duration",), 2.25, ["- duration: 2       # seconds", "+ duration: 2.25    # seconds"]),
        (
            (*FLAME, "over_life", "alpha"),
            [[0, 0.5], [1, 0]],
            ["-       alpha: [[0, 1], [1, 0.0]]", "+       alpha: [[0, 0.5], [1, 0.0]]"],
        ),
        (
            (*FLAME, "size"),
            {"min": 1, "max": 2},
            ["-     size: 0.50    # wide", "+     size: {min: 1, max: 2} # wide"],
        ),
        ((*FLAME, "color"), "#ff0000", ['+     color: "#ff0000"']),
        ((*FLAME, "material", "blend"), "additive", ["+     material: {blend: additive}"]),
        ((*FLAME, "shape", "scale"), 2, ["+     shape: {type: point, scale: 2}"]),
        ((*FLAME, "emit", "pool"), 9, ["-     emit: {rate: 30}", "+     emit: {pool: 9}"]),
        ((*FLAME, "size"), None, ["-     size: 0.50    # wide"]),
        ((*FLAME, "forces", 0), None, ["-       - type: drag", "-         strength: 1"]),
        ((*FLAME, "forces", 2), {"type": "wind"}, ["+       - {type: wind}"]),
        (("post", "bloom", "radius"), 1, ["- post: {bloom: {}}", "+ post: {bloom: {radius: 1}}"]),
        (("camera", "fov"), 30, ["- camera: auto", "+ camera: {auto: true, fov: 30}"]),
    ],
)
def test_one_changed_value_is_one_changed_line(path, value, lines):
    (document := opened()).set(path, value)
    document.save()
    assert difference(TEXT, Path("fx.yaml").read_text()) == lines
    fxreel.load("fx.yaml", duration=0.1)


ODD_YAML = """\
%YAML 1.2
---
"description": |
  two
  lines
a:
- 1   # one
- - x
  - y
-
  k: v
- []
b: {
  c: 1,  # first, and }
  d: [1,
      2]
}
e:   # empty
f: !!map
  g: 'it''s'
h: [ ]
"""
ODD_JSON = """\
// a remark
{
  "a": [1, 2 /* , */, {"k": "v"},],
  "b": {
    "c": 1, // first
    "d": [
      [0, 1],
      [1, 0] // last
    ],
  },
  "h": {}
}"""
TEXTS = [(ODD_YAML, "a.yaml"), (ODD_JSON, "a.json"), (TEXT.rstrip(), "a.yaml")]
TEXTS += [(json.dumps(loader.parse_text(TEXT, Path("a.yaml")).data, indent=1), "a.json")]
words = st.sampled_from(
    ["", "null", "1", "a: b", "#f00", "$x * 2", "- a", "\u00e9\n\x85", "<<", "*a"]
)
values = st.recursive(
    st.booleans() | st.integers(-9, 9) | st.floats(-1e20, 1e20) | words | st.just("long " * 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


@pytest.mark.parametrize(("text", "name"), TEXTS, ids=["odd", "odd_json", "plain", "json"])
@settings(max_examples=int(os.environ.get("FXREEL_FUZZ", 60)))
@given(st.data())
def test_any_edits_of_any_layout_give_the_data_that_was_meant(text, name, draws):
    def parse(text):
        return loader.parse_text(text, Path(name))

    is_strict = name == "a.json" and "//" not in text
    for _ in range(3):
        wanted = copy.deepcopy((document := parse(text)).data)
        for _ in range(draws.draw(st.integers(1, 2))):
            inside = draws.draw(st.sampled_from(list(containers(wanted))))
            keys = list(inside) if isinstance(inside, dict) else range(len(inside))
            verb = draws.draw(st.sampled_from(["add", "set", "remove"] if keys else ["add"]))
            if verb == "add" and isinstance(inside, list):
                inside.insert(draws.draw(st.integers(0, len(inside))), draws.draw(values))
            elif verb == "remove":
                del inside[draws.draw(st.sampled_from(keys))]
            else:
                inside[draws.draw(words if verb == "add" else st.sampled_from(keys))] = draws.draw(
                    values
                )
        text = splicing.rewritten(text, document, wanted, parse, name == "a.json")
        assert splicing.same(parse(text).data, wanted), text
        if is_strict:
            assert json.loads(text) == wanted


@pytest.mark.parametrize("name", presets.files())
def test_a_presets_comments_survive_inserted_keys(name):
    document = EffectDocument.open(name, Path())
    before, data = document.text, copy.deepcopy(document.data)
    for mapping in [each for each in containers(data) if isinstance(each, dict)][:4]:
        mapping["new"] = 1
    document.set((), data)
    assert YAML(typ="safe").load(document.text) == data
    notes = [line[line.index("# ") :] for line in before.splitlines() if "# " in line]
    assert all(remark in document.text for remark in notes)


def test_editing_an_anchor_changes_its_aliases_but_not_the_reverse():
    text = "emitters:\n  a: &a\n    size: &s 1\n    speed: *s\n  b:\n    <<: *a\n  c: *a\n"
    (document := opened(text)).set(("emitters", "a", "size"), 2)
    assert difference(text, document.text) == ["-     size: &s 1", "+     size: &s 2"]
    document.set(("emitters", "b", "size"), 3)
    document.set(("emitters", "c", "speed"), 4)
    sizes = [(each["size"], each["speed"]) for each in document.data["emitters"].values()]
    assert sizes == [(2, 2), (3, 2), (2, 4)]
    text = document.text
    with pytest.raises(fxreel.InputError, match=r"\*a is unknown"):
        document.delete(("emitters", "a"))
    assert document.text == text


def test_edits_of_what_is_inherited_go_into_the_file_that_extends():
    Path("lib").mkdir()
    save_image("lib/a.png", [[[9, 9, 9]]])
    layered = TEXT.replace("size: 0.50", "material: {layers: [{texture: a.png}]}")
    write("lib/base.yaml", layered)
    document = opened("extend: lib/base.yaml\n")
    document.set((*FLAME, "emit", "pool"), 5)
    document.set((*FLAME, "material", "layers", 0, "gain"), 2)
    document.delete(("emitters", "embers"))
    document.save()
    flame = {
        "emit": {"rate": None, "pool": 5},
        "material": {"layers": [{"texture": "lib/a.png", "gain": 2}]},
    }
    assert YAML(typ="safe").load(document.text)["emitters"] == {"flame": flame, "embers": None}
    document.rename("emitters", "flame", "fire")
    document.save()
    effect = fxreel.load("fx.yaml", duration=0.1)
    assert list(effect.emitters) == ["fire"]
    assert (effect.emitters["fire"].emit.pool, len(effect.emitters["fire"].forces)) == (5, 2)
    assert Path("lib/base.yaml").read_text() == layered


def test_renaming_follows_references_and_duplicates_get_free_names():
    (document := opened()).rename("emitters", "flame", "big: one")
    assert difference(TEXT, document.text) == [
        "-   flame:          # the main one",
        '+   "big: one":          # the main one',
        "-     emit: {from: flame, count: 2}",
        '+     emit: {from: "big: one", count: 2}',
    ]
    with pytest.raises(fxreel.InputError, match="taken"):
        document.rename("emitters", "embers", "big: one")
    names = [document.add("emitters", name, {"size": 1}) for name in ("embers", "embers_2")]
    assert names == ["embers_2", "embers_3"]
    assert "\n\n  embers_3:\n    size: 1\npost" in document.text


def test_a_gesture_is_one_step_of_undo_and_a_new_edit_ends_redo():
    document = opened()
    for size in (1, 2, 3):
        document.set((*FLAME, "size"), size)
    document.commit()
    document.set(("seed",), 1)
    document.undo()
    assert (document.given(("seed",)), document.given((*FLAME, "size"))) == (None, 3)
    document.undo()
    assert (document.text, document.is_dirty, document.can_undo) == (TEXT, False, False)
    document.redo()
    assert document.is_dirty and document.can_redo
    document.set(("seed",), 2)
    document.redo()
    assert document.given(("seed",)) == 2


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252", "marked utf-16-be"]
)
def test_saving_keeps_the_encoding_the_line_ends_the_mode_and_a_link(encoding):
    mark, _, encoding = encoding.rpartition(" ")
    text = "\ufeff" * bool(mark) + TEXT.replace("fire", "f\u00eate").replace("\n", "\r\n").replace(
        "wide\r", "wide"
    )
    Path("real.yaml").write_bytes(text.encode(encoding))
    os.chmod("real.yaml", 0o640)
    os.symlink("real.yaml", "fx.yaml")
    (document := EffectDocument(Path("fx.yaml"))).set(("duration",), 3)
    document.save()
    assert Path("real.yaml").read_bytes() == text.replace("n: 2", "n: 3").encode(encoding)
    assert (os.stat("real.yaml").st_mode & 0o777, os.path.islink("fx.yaml")) == (0o640, True)


def test_a_change_on_disk_is_never_overwritten_unasked():
    (document := opened()).set(("seed",), 1)
    write("fx.yaml", theirs := TEXT + "seed: 2\n")
    write("other.yaml", "mine")
    for save in (document.save, lambda: document.save_as(Path("other.yaml"))):
        with pytest.raises(Conflict):
            save()
    assert (Path("fx.yaml").read_text(), Path("other.yaml").read_text()) == (theirs, "mine")
    document.reload()
    assert (document.given(("seed",)), document.is_dirty) == (2, False)
    document.undo()
    write("fx.yaml", TEXT)
    document.save(overwrite=True)
    assert fxreel.load("fx.yaml", duration=0.1).seed == 1


def test_a_failed_save_leaves_the_file_and_the_work(monkeypatch):
    (document := opened()).set(("seed",), 1)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(fxreel.MachineError, match="No space"):
        document.save()
    assert (Path("fx.yaml").read_text(), files(), document.is_dirty) == (TEXT, ["fx.yaml"], True)


def test_a_preset_is_saved_under_a_new_name_with_its_assets():
    document = EffectDocument.open("campfire", Path())
    with pytest.raises(fxreel.InputError, match="new name"):
        document.save()
    write("new/assets/log.png", "someone else's")
    document.save_as(Path("new/fire.yaml"))
    assert files("new") == ["assets", "assets/log.png", "assets/log_2.png", "fire.yaml"]
    [removed, added] = difference(presets.files()["campfire"].read_text(), document.text)
    assert added[1:] == removed[1:].replace("log.png", "log_2.png")

    document.save_as(Path("fire.json"))  # no template now, so its asset stays where it is
    assert '"new/assets/log_2.png"' in Path("fire.json").read_text()
    assert fxreel.simulate("fire.json", 0).hash == fxreel.simulate("campfire", 0).hash


def test_an_imported_file_is_left_alone(tmp_path_factory):
    dot()
    source = pex()
    before, document = (
        Path(source).read_bytes(),
        EffectDocument.open(source, tmp_path_factory.mktemp("s")),
    )
    assert document.is_template
    document.save_as(Path("new/fx.yaml"))
    saved, imported = (
        fxreel.frames(fxreel.load(each, size=(32, 32)), time=1) for each in ("new/fx.yaml", source)
    )
    assert saved.any() and (saved == imported).all()
    assert Path(source).read_bytes() == before


def test_an_unreadable_file_opens_but_refuses_edits():
    document = opened("emitters: {a: [}\n")
    with pytest.raises(fxreel.InputError, match="fixed"):
        document.set(("seed",), 1)
    write("fx.yaml", TEXT)
    document.reload()
    assert document.given(("duration",)) == 2


BASE = "emitters:\n  a: {speed: 20, size: 2, lifetime: 3}\n  b: {color: red}\n"


def test_what_an_edit_hides_of_the_base_stays_hidden():
    write("base.yaml", BASE)
    document = opened("extend: base.yaml\nemitters:\n  a:\n    size: null\n    lifetime: 1 # hi\n")
    document.rename("emitters", "a", "c")
    document.rename("emitters", "c", "a")
    document.set(("emitters", "a", "fade_rate"), 2)
    assert document.given(("emitters", "a")) == {"speed": 20, "fade_rate": 2}
    document.delete(("emitters", "a"))
    document.rename("emitters", "b", "a")
    document.add("emitters", "b", {"size": 1})
    assert document.data["emitters"] == {"a": {"color": "red"}, "b": {"size": 1}}


def test_removing_a_value_uncovers_the_inherited_one_and_renaming_back_keeps_comments():
    write("base.yaml", BASE)
    document = opened("extend: base.yaml\nemitters:\n  a:\n    size: 5\n    lifetime: 1 # hi\n")
    document.set(("emitters", "a", "size"), None)
    document.rename("emitters", "a", "c")
    document.rename("emitters", "c", "a")
    assert document.given(("emitters", "a", "size")) == 2 and "lifetime: 1 # hi" in document.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (" [&d {type: drag}, {type: wind}]\nb: *d", " [{type: wind}, &d {type: drag}]\nb: *d"),
        (
            "\n  # air\n  - type: drag # thin\n    strength: 2\n  - {type: wind} # west\n",
            "\n  - {type: wind} # west\n  # air\n  - type: drag # thin\n    strength: 2\n",
        ),
    ],
)
def test_swapped_items_keep_their_comments_and_anchors(before, after):
    (document := opened(f"a:{before}")).set(("a",), document.given(("a",))[::-1])
    assert document.text == f"a:{after}"


@pytest.mark.parametrize(
    ("text", "path", "value"),
    [
        ("a: # 1\n  # 2\n  - [0, '#f00'] # 3\n  - [1, b#] # 4\nb: 1", ("a",), {"keys": [[0, 1]]}),
        ("a: [[0, 1], # 1\n  [1, 0]] # 2\n", ("a",), 1),
        ("a:\n  # 1\n  b: 1\n", ("a", "b"), None),
        ("a: {b: 2, # 1\n  c: 1}\n", ("a", "c"), None),
        ("a: &a {b: 1}\nc:\n  <<: *a\n  # 1\n  d: 1 # 2\n", ("c", "b"), None),
    ],
)
def test_the_comments_inside_a_rewritten_value_stay(text, path, value):
    (document := opened(text)).set(path, value)
    assert document.given(path) == value
    assert sorted(re.findall("#.*", document.text)) == re.findall(r"# \d", text)


def test_save_as_moves_only_what_names_a_file_and_spares_the_base():
    write("base", BASE), write("lib.yaml", "extend: base\n"), write("square", "no image")
    save_image("a.png", [[[9, 9, 9]]])
    sprites = "sprites: {s: {texture: square, mask: $p}}\nparams: {p: a.png}\n"
    (document := opened(f"extend: base\nname: a.png\n{sprites}")).save_as(Path("sub/fx.yaml"))
    assert document.text == f"extend: ../base\nname: a.png\n{sprites}".replace(
        "p: a.png", 'p: "../a.png"'
    ).replace("../base", '"../base"')
    with pytest.raises(fxreel.InputError, match="is an input"):
        opened("extend: lib.yaml\n").save_as(Path("lib.yaml"), overwrite=True)
    with pytest.raises(fxreel.InputError, match=r"keep its \.yaml"):
        opened("a: [").save_as(Path("a.json"))
