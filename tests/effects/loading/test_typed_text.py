"""What a user typed keeps its meaning, and a file's errors come together."""

from pathlib import Path

import pytest

import fxreel
from helpers import run, write

WORD = """\
params: {word: Hi, shown: $word, tint: red, count: 30}
duration: 0.1
output: {size: [32, 18], fps: 10}
emitters:
  a:
    emit: {bursts: [{count: $count}]}
    shape: {type: text, text: $shown}
    color: $tint
"""
TEXTS = ["Room #5", "007", "1.10", "1e3", "true", "No", "a: b", "[x]", "{y", "*", "@me", "- z", "~"]
TEXTS += ["#1 fan", "$5", "$USD", "Cost $count", '"Hi" she said', "it's", "50%", "C:\\new", "Null"]


def text_of(*settings, source=WORD):
    return fxreel.load(write("a.yaml", source), set=settings).emitters["a"].shape.text


@pytest.mark.parametrize("key", ["params.word", "emitters.a.shape.text"])
def test_text_stays_as_typed_and_quotes_still_work(key):
    assert [text_of(f"{key}={text}") for text in TEXTS] == TEXTS
    quoted = ['"007"', "'a: b'", '"A\\nB"', "!!str 1.10"]
    assert [text_of(f"{key}={text}") for text in quoted] == ["007", "a: b", "A\nB", "1.10"]


def test_it_is_the_use_of_a_parameter_that_makes_it_text():
    assert text_of("params.word=A: B", source=WORD.replace("Hi", "2024")) == "A: B"
    assert text_of("params.word=null") == "null" and text_of("emitters.a.shape.text=$tint") == "red"
    settings = ["params.tint=[0, 1, 0]", "params.count=040", "name=1.10", "emitters.a.size=0.50"]
    effect = fxreel.load("a.yaml", set=settings)
    emitter = effect.emitters["a"]
    assert (emitter.color, emitter.emit.bursts[0].count) == ((0, 1, 0, 1), 40)
    assert (effect.name, emitter.size, type(emitter.size)) == ("1.10", 0.5, float)


@pytest.mark.parametrize("text", ["007", "1.10", "+44", "1e3"])
def test_a_number_in_a_file_keeps_its_spelling_where_it_is_text(text):
    assert text_of(source=WORD.replace("Hi", text)) == text
    write("base.yaml", WORD.replace("$shown}", f"{text}}}"))
    assert text_of(source="extend: base.yaml") == text


def test_a_sweep_keeps_text_in_values_and_in_names():
    sweeps = ["params.word=007,7,Room #5", "params.count=010"]
    results = fxreel.batch(write("a.yaml", WORD), "reel", formats="gif", sweep=sweeps, jobs=1)
    assert [each.name for each in results] == [
        f"a_word-{w}_count-10" for w in ("007", "7", "Room_5")
    ]
    fxreel.render(fxreel.load("a.yaml", set={"params.word": "007", "params.count": 10}), "a.gif")
    assert fxreel.compare("a.gif", results[0].outputs[0], exact=True).same


def test_errors_in_parameters_hide_no_others_and_are_not_repeated():
    text = WORD.replace("$count", "$cuont").replace("$tint", "$word * 2") + "    sise: 1\nfsp: 3\n"
    with pytest.raises(fxreel.EffectError) as caught:
        fxreel.load(write("a.yaml", text))
    assert [line.split(": ")[1].split(".")[-1] for line in caught.value.problems] == [
        "count",
        "color",
        "sise",
        "fsp",
    ]


def test_a_file_in_another_code_page_says_so_if_that_can_matter():
    Path("a.yaml").write_bytes(f"# Привет, это комментарий\n{WORD}".encode("cp1251"))
    assert not fxreel.load("a.yaml").warnings
    Path("a.yaml").write_bytes(WORD.replace("Hi", "Привет мир").encode("cp1251"))
    assert "encoding cannot be told" in fxreel.load("a.yaml").warnings[0]


def test_a_name_outside_the_consoles_code_page_is_escaped():
    name = write("\u706b.yaml")
    for arguments in (["render", name, "-o", "\u706b.gif"], ["batch", name, "-o", "reel"]):
        done = run(*arguments, env={"PYTHONIOENCODING": "cp1252"})
        assert done.returncode == 0 and "\\u706b" in done.stdout
