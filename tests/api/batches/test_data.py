"""`batch --data`, and notebooks."""

import base64
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import fxreel
from fxreel.jobs.data_rows import row_variations
from fxreel.jobs.job import load_all
from helpers import decode, files, moving, run, write

TITLE = """\
params: {word: Hi, tall: 1, tint: red}
duration: 0.1
output: {size: [48, 16], fps: 10}
emitters:
  a:
    emit: {bursts: [{count: 300}]}
    shape: {type: text, text: $word, height: $tall}
    color: $tint
"""
CLEAN = 'word,tall,tint,seed\n007,1.5,#00ff00,3\n"Zo\u00eb, Jr",,blue,4\n'


def rows(data, name_column=None):
    Path("a.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    rows_of = partial(row_variations, Path("a.csv"), name_column=name_column)
    loaded = load_all([write("title.yaml", TITLE)], [], rows_of=rows_of)
    return [
        (job.name, (a := effect.emitters["a"]).shape.text, a.shape.height, a.color[:3], effect.seed)
        for job, effect in loaded
    ]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        "Word\tTALL\tTint\tSeed\n007\t1.5\t#00ff00\t3\nZo\u00eb, Jr\t\tblue\t4\n".encode("utf-16"),
        "sep=;\nword;tall;tint;seed\n007;1,5;#00ff00;3\nZo\u00eb, Jr;;blue;4",
        "Guest list, 2026,,,\n,,,\n" + CLEAN.replace("3\n", "3\n,,,\n\n") + ",,,\n",
        ",# note,params.word, emitters.a.shape.height,tint,seed,\n"
        ',x,007,1.5,lime,3,\n,y,"Zo\u00eb, Jr",,blue,4',
    ],
    ids=range(7),
)
def test_tables_as_spreadsheets_save_them(data):
    assert rows(data) == [
        ("title_007", "007", 1.5, (0, 1, 0), 3),
        ("title_Zo\u00eb_Jr", "Zo\u00eb, Jr", 1, (0, 0, 1), 4),
    ]


def test_cells_stay_text_and_names_stay_inside():
    cells = ["../../etc/x", "$tall", "{a: [1]}", "<b>&", "..", "50%d", "true", "Smith, J"]
    found = rows("\n".join(["word", *cells]))
    assert [row[1] for row in found] == cells
    assert all(re.fullmatch(r"title_[\w.]*\w", row[0]) for row in found)
    assert [row[:2] for row in rows("word,id\nA,7\nA,8", "ID")] == [
        ("title_7", "A"),
        ("title_8", "A"),
    ]
    assert rows('id,word\nx,"A\nB"')[0][:2] == ("title_x", "A\nB")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("word\nAda\n\nada", r'row 4: is named "ada", as row 2 is'),
        ("word,tall\nA,1\nB,x\nC,y", r"row 3: tall: must be a number.*\n.*row 4"),
        ("word,tall\nA,1\nB,-1", r"row 3: .*shape\.height: must be at least"),
        ("word\nA\n\u6f22", r"row 3: .*U\+6F22"),
        ('word,tall\nA,"1,000"', r"row 2: tall: .* is ambiguous"),
        ("word,tall\nA,1,2", r'row 2: "2" has no column'),
        ("word,tall\n,1", r'row 2: "word" is empty'),
        ("word,tal\nA,1", r'"tal" is no parameter or key; did you mean "tall"'),
        ("word,Word\nA,B", "given twice"),
        ('word,tall\n"A,1\nB,2', "row 2: .*quotes"),
        ("name\nAda", r"no column names a parameter of title\.yaml \(word, tall, tint\)"),
        ("word\n", "no rows"),
        (b"PK\x03\x04", "workbook"),
        ("word\n" + "\n".join(map(str, range(10_001))), "limit of 10,000 rows"),
    ],
    ids=range(14),
)
def test_bad_tables_are_named_with_their_row(data, message):
    with pytest.raises(fxreel.InputError, match=rf"a\.csv: .*{message}"):
        rows(data)


def test_the_command_shards_resumes_and_refuses_before_any_work():
    batch = "batch", write("title.yaml", TITLE), "-o", "reel", "--data"
    assert run(*batch, write("a.csv", "word,tall\nAda,1\nBo,x")).returncode == 2
    assert not Path("reel").exists()
    assert run(*batch, write("a.csv", "word\nAda\nBo"), "--shard", "2/2").returncode == 0
    assert [name for name in files("reel") if name.endswith("mp4")] == ["title_Bo.mp4"]
    results = fxreel.batch("title.yaml", "reel", data="a.csv")
    assert [(each.name, each.status) for each in results] == [
        ("title_Ada", "ok"),
        ("title_Bo", "skipped"),
    ]
    fxreel.render(fxreel.load("title.yaml", set={"params.word": "Ada"}), "ada.mp4")
    assert fxreel.compare("ada.mp4", "reel/title_Ada.mp4", exact=True).same
    names = [
        each.name
        for each in fxreel.batch("title.yaml", "reel", data="a.csv", seeds=[1], shard=(1, 2))
    ]
    assert names == ["title_Ada_seed-1"]


def test_a_notebook_shows_a_clip_and_a_picture():
    effect = fxreel.load(moving(name='<b a="c">'))
    page = effect._repr_html_()
    Path("a.mp4").write_bytes(base64.b64decode(re.search(r'base64,([^"]*)"', page)[1]))
    assert "<b " not in page and decode("a.mp4", "gray")[0].size == 5 * 64 * 48
    assert np.array_equal(fxreel.frames(effect, time=0.3), [*fxreel.frames(effect)][3])
    with pytest.raises(fxreel.InputError, match="leave one out"):
        fxreel.frames(effect, time=0, frames=range(1))


@pytest.mark.parametrize(
    ("data", "heights"),
    [
        ("word,tall\nA,1.500", [1.5]),
        ("word;tall\nA;1,500\nB;0,25", [1.5, 0.25]),
        ("word;tall\nA;2.000\nB;0,25", [2000, 0.25]),
        ("word\ttall\nA\t2,000\nB\t0.25", [2000, 0.25]),
        ("word;tall\nA;1.234,5\nB;1 000", [1234.5, 1000]),
        ("word\ttall\nA\t2,000", None),
        ("word;tall\n1.10;2.000", None),
        ("word;tall\nA;1.500\nB;0.5\nC;0,5", None),
        ("tall\n1.500", None),
        ("word,tall\nA,2.000", None),
    ],
)
def test_thousands_are_told_from_decimals_or_the_number_is_refused(data, heights):
    if heights is not None:
        assert [row[2] for row in rows(data)] == heights
        return
    with pytest.raises(fxreel.InputError, match=r"row 2: tall: .* is ambiguous"):
        rows(data)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("\u0418\u0432\u0430\u043d \u041f\u0435\u0442\u0440\u043e\u0432", "cp1251"),
        ("\u0141ukasz\nMa\u0142gorzata", "cp1250"),
        ("\u5f20\u4e09\n\u674e\u56db", "gbk"),
        ("Kova\u010devi\u0107", "cp1250"),
        ("Bra\u015fov", "cp1250"),
        ("\u708e", "shift_jis"),
        ("M\xfcller", "mac_roman"),
    ],
)
def test_a_table_in_another_code_page_is_refused(names, encoding):
    with pytest.raises(fxreel.InputError, match=r"its encoding cannot be told.*UTF-8"):
        rows(f"word\n{names}\n".encode(encoding))


def test_a_row_of_known_words_is_not_taken_for_the_header():
    assert [row[1] for row in rows("name,word\nfire,Fire\nwater,Water\nseed,tall")] == [
        "Fire",
        "Water",
        "tall",
    ]


def test_a_shard_loads_only_its_own_rows(monkeypatch):
    from fxreel.jobs.job import Job

    reads, read = [], Job.read
    monkeypatch.setattr(Job, "read", lambda *given: reads.append(1) or read(*given))
    table = write("t.csv", "seed\n" + "".join(f"{n}\n" for n in range(60)))
    done = fxreel.batch(write("a.yaml"), "out", data=table, shard=(2, 30), jobs=1, formats="gif")
    assert [each.name for each in done] == ["a_1", "a_31"] and len(reads) < 10


def test_no_detour_and_no_other_shard_overwrites_an_input():
    fxreel.render(write("a.yaml"), "out/a_x.png")
    effect = write("a.yaml", "emitters: {a: {material: {texture: out/a_x.png}}}")
    with pytest.raises(fxreel.InputError, match="is an input"):
        fxreel.render(effect, "new/../out/a_x.png")
    table = write("t.csv", "id,emitters.a.material.texture\nx,disc\ny,out/a_x.png\n")
    with pytest.raises(fxreel.InputError, match="is an input"):
        fxreel.batch(write("a.yaml"), "out", data=table, shard=(1, 2), formats="sheet")
