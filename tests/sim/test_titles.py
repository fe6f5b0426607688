"""Text, point clouds, logos and the gather force."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import fxreel
from fxreel.effects.assets import fonts
from fxreel.effects.assets.shaping import shape_line
from fxreel.effects.schema.motion.shapes import Shape
from fxreel.effects.values.sections import kinds
from helpers import BEAM, assert_uniform, burst, close, emitter, norm, particles, save_image, write

BOLD = fonts.built_in("bold")


def letters(text, count=20_000, **shape):
    return particles(count=count, shape={"type": "text", "text": text} | shape).position


def glyphs(text, spacing=0):
    return [glyph for run in shape_line(text, BOLD, spacing) for glyph in run.glyphs]


def refusal(**shape):
    with pytest.raises(fxreel.EffectError) as caught:
        particles(shape=shape)
    return str(caught.value)


@pytest.mark.parametrize("text", ["B", "g", "\u00c9", "8"])
def test_a_letter_is_filled_evenly_where_freetype_fills_it(text):
    image = Image.new("L", (700, 700))
    ImageDraw.Draw(image).text((99, 99), text, 255, ImageFont.truetype(io.BytesIO(BOLD.data), 400))
    ink = np.asarray(image.crop(image.getbbox()).resize((12, 12), Image.Resampling.BOX), float)
    x, y, z = letters(text, 200_000).T
    close(np.histogram2d(-y, x, 12)[0] / 200_000 * ink.sum(), ink, 45)
    close(z, 0)


def test_height_centring_width_and_depth():
    x, y, z = letters("HH", height=2, depth=3).T
    close([y.min(), y.max(), x.min() + x.max()], [-1, 1, 0], 0.02)
    assert_uniform(z, -1.5, 1.5)
    shrunk = letters("HH", height=2, max_width=np.ptp(x) / 2)
    close(np.ptp(shrunk, axis=0), [np.ptp(x) / 2, 1, 0], 0.02)
    close(letters("HH", height=2, max_width=9, depth=3)[:, 0], x)
    close(np.ptp(letters("HH", height=2, letter_spacing=0.5)[:, 0]), np.ptp(x) + 1, 0.03)


@pytest.mark.parametrize(("align", "share"), [("left", 0), ("center", 0.5), ("right", 1)])
def test_lines_are_aligned_and_spaced(align, share):
    x, y, _ = letters("HHHH\r\nH", align=align, line_spacing=2).T
    short = x[y < 0]
    close([y[y < 0].max(), y[y > 0].min(), y.max()], [-0.5, 0.5, 1.5], 0.01)
    close((short.min() - x.min()) / (np.ptp(x) - np.ptp(short)), share, 0.01)


def test_the_outline_is_even_and_faces_outwards():
    state = particles(
        count=20_000, speed=1, shape={"type": "text", "text": "I", "emit_from": "edge"}
    )
    half = state.position.max(axis=0)
    sides = np.isclose(abs(state.position), half)[:, :2]
    assert sides.any(axis=1).all()
    close(sides[:, 0].mean(), half[1] / (half[0] + half[1]), 0.01)
    close(state.velocity[:, :2], sides * np.sign(state.position[:, :2]))


def test_joined_letters_have_no_outline_between_them():
    stroke = letters("\u0640" * 4, emit_from="edge")  # four overlapping bars
    x, y = (stroke - (stroke.min(axis=0) + stroke.max(axis=0)) / 2).T[:2]
    assert abs(y[abs(x) < 0.8 * x.max()]).min() > 0.5 * y.max()


def test_kerning_ligatures_accents_and_joining():
    assert glyphs("AV")[1].x < glyphs("A.")[1].x - 10
    assert len(glyphs("fi")) == 1 and len(glyphs("fi", 50)) == 2
    close(letters("e\u0301"), letters("\u00e9"))
    beh = [glyph.number for glyph in glyphs("\u0628" * 3)]
    assert len({*beh, glyphs("\u0628")[0].number}) == 4  # final, medial, initial and isolated
    assert glyphs("\u0628" * 3, 50) == glyphs("\u0628" * 3)


def test_mixed_directions_are_ordered_as_unicode_says():
    assert [g.character for g in glyphs("a \u05d0\u05d1 12")] == [0, 1, 5, 6, 4, 3, 2]
    assert [g.character for g in glyphs("\u05d0 a (b)")] == [2, 3, 4, 5, 6, 1, 0]


@pytest.mark.parametrize("emit_from", ["surface", "edge"])
@pytest.mark.parametrize(("word", "sign"), [("WRITE", 1), ("\u05e9\u05dc\u05d5\u05dd", -1)])
def test_text_writes_itself_in_reading_order(word, sign, emit_from):
    shape = {"type": "text", "text": f"{word}\n{word}", "write_on": [[0, 0], [1, 1]]}
    x, y, _ = particles(1, emit={"rate": 4000}, shape=shape | {"emit_from": emit_from}).position.T
    assert (y[:1900] > 0).all() and (y[2100:] < 0).all()
    assert sign * np.corrcoef(x[:1900], np.arange(1900))[0, 1] > 0.98


def test_a_font_file_is_an_asset():
    Path("my.ttf").write_bytes(fonts.built_in("italic").data)
    close(letters("ab", font="my.ttf"), letters("ab", font="italic"))
    assert abs(letters("ab", font="my.ttf") - letters("ab")).max() > 0.1
    shape = {"type": "text", "text": "a", "font": "my.ttf"}
    assert fxreel.load({"emitters": {"a": {"shape": shape}}}).inputs == (Path("my.ttf"),)


def test_what_cannot_be_written_is_named():
    assert "U+6F22 CJK UNIFIED IDEOGRAPH-6F22" in refusal(type="text", text="a\u6f22")
    assert "nothing that shows" in refusal(type="text", text=" ")
    assert "limit of 2,000" in refusal(type="text", text="a" * 2001)
    assert "system's fonts" in refusal(type="text", text="a", font="Arial")
    for data, cause in ((b"junk", "no font"), (b"wOF2", "web font"), (BOLD.data[:9000], "font")):
        Path("a.ttf").write_bytes(data)
        assert cause in refusal(type="text", text="a", font="a.ttf")


PLACES = np.array([[0, 1.5, 2], [3, 4, 5], [-6, 7, 8]])
COLORS = np.array([[255, 0, 0], [0, 51, 0], [0, 0, 255]])
ROWS = np.hstack([PLACES, COLORS])


def ply(kind):
    names = [*(f"float {c}" for c in "xyz"), *(f"uchar {c}" for c in ("red", "green", "blue"))]
    head = ["ply", f"format {kind} 1.0", "element vertex 3", *(f"property {n}" for n in names)]
    order = "<" if "little" in kind else ">"
    body = b"".join(
        struct.pack(f"{order}3f3B", *p, *c) for p, c in zip(PLACES, COLORS, strict=True)
    )
    return "\n".join([*head, "end_header\n"]).encode() + (table(" ") if kind == "ascii" else body)


def table(delimiter):
    return "".join(delimiter.join(f"{n:g}" for n in row) + "\n" for row in ROWS).encode()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


CLOUDS = {
    "ascii.ply": ply("ascii"),
    "windows.PLY": b"\xef\xbb\xbf" + ply("ascii").replace(b"\n", b"\r\n"),
    "little.ply": ply("binary_little_endian"),
    "big.ply": ply("binary_big_endian"),
    "plain.npy": npy(ROWS),
    "named.npy": npy(np.rec.fromarrays(ROWS.T, names="x,y,z,red,green,blue")),
    "bare.csv": table(","),
    "european.csv": ("Scan\n\nX;Y;Z;R;G;B\n" + table(";").decode().replace(".", ",")).encode(
        "utf-16"
    ),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_point_cloud_files(name):
    Path(name).write_bytes(CLOUDS[name])
    state = particles(count=3, shape={"type": "points", "file": name, "mode": "loop"})
    close(state.position, PLACES)
    close(state.color[:, :3], COLORS / 255)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.ply", ply("binary_little_endian")[:-4], "damaged"),
        ("a.ply", ply("ascii").rpartition(b"-6")[0], "damaged"),
        ("a.npy", npy(np.array([[1, 2, {}]], object)), "damaged"),
        ("a.npy", npy(np.ones((2, 5))), "shape"),
        ("a.npy", npy(np.array([[0, 0, 0], [1, np.nan, 1]])), "point 1 is not a finite"),
        ("a.csv", b"x,y,z\n1,2,3\n1,two,3\n", "row 3"),
        ("a.csv", b"x,y,z\n", "0 points"),
    ],
    ids=range(7),
)
def test_broken_point_clouds(name, data, cause):
    Path(name).write_bytes(data)
    assert cause in refusal(type="points", file=name) and name in refusal(type="points", file=name)


def test_arrays_give_each_point_once_and_count_in_the_hash():
    points = np.random.default_rng(0).random((200_000, 3))
    shape = {"type": "points", "positions": points, "colors": points}
    state = particles(count=len(points), shape=shape)
    close(np.sort(state.position[:, 0]), np.sort(points[:, 0]))
    close(state.color[:, :3], state.position)
    fitted = particles(count=3, shape={"type": "points", "positions": PLACES, "size": 3}).position
    close([fitted.max(axis=0), -fitted.min(axis=0)], np.array([9, 5.5, 6]) / 6)
    for scale, status in ((1, "ok"), (1, "skipped"), (2, "ok")):
        effect = {"emitters": {"a": {"shape": {"type": "points", "positions": points * scale}}}}
        assert fxreel.batch(effect, "reel", size=(8, 8), duration=0.1)[0].status == status
    assert "one for each" in refusal(type="points", positions=points, colors=COLORS)


SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">{}</svg>'


def test_an_svg_is_a_logo_and_reads_no_other_file():
    write("a.svg", SVG.format('<rect x="20" width="20" height="10" fill="#00ff00"/>'))
    state = particles(count=5000, shape={"type": "image", "file": "a.svg", "width": 4})
    assert_uniform(state.position[:, 0], 0, 2)
    assert_uniform(state.position[:, 1], 0, 1)
    close(state.color, [0, 1, 0, 1])
    for inside, cause in (
        (f'<image href="{save_image("a.png", [[[9, 9, 9]]])}"/>', "embed it"),
        ("<text>Hi</text>", "outlines"),
        ("<g>", "damaged"),
    ):
        assert cause in refusal(type="image", file=write("b.svg", SVG.format(inside)))


def gather(target, strength=10, **more):
    return {"type": "gather", "target": target, "strength": strength} | more


def test_gathering_follows_the_critically_damped_spring():
    forces = [gather({"type": "point"}, 4)]
    for time in (0.25, 0.5, 1, 2):
        state = particles(time, position=[1, 0, 0], forces=forces, effect={"step_rate": 2000})
        close(state.position[0, 0], (1 + 4 * time) * np.exp(-4 * time), 0.001)


@pytest.mark.parametrize("strength", [3, 100, 1e9])
def test_no_stiffness_overshoots(strength):
    forces, slow = [gather({"type": "point"}, strength)], {"step_rate": 10}
    path = [
        particles(n / 10, 1, slow, position=[1, 0, 0], forces=forces).position[0, 0]
        for n in range(30)
    ]
    assert min(path) > -1e-12 and np.diff(path).max() < 1e-12 and path[-1] < 0.01


@pytest.mark.parametrize("kind", kinds(Shape))
def test_any_shape_is_a_target(kind):
    files = {
        "image": save_image("a.png", [[[255, 0, 0]]]),
        "mesh": write("a.obj", "v 0 0 0\nv 1 2 3"),
    }
    shape = {"type": kind, "position": [1, 2, 3]} | kinds(Shape)[kind].example
    shape |= {"file": files[kind]} if kind in files else {}
    arrived = particles(3, 4000, BEAM, speed=5, forces=[gather(shape)]).position
    born = particles(0, 4000, BEAM, shape=shape).position
    close([arrived.mean(axis=0), arrived.std(axis=0)], [born.mean(axis=0), born.std(axis=0)], 0.07)


@pytest.mark.parametrize("kind", ["text", "image", "box"])
def test_they_land_more_evenly_than_by_chance(kind):
    shape = {
        "text": {"text": "I"},
        "image": {"file": save_image("a.png", [[[9, 9, 9]]], 200)},
        "box": {},
    }[kind]
    x, y, _ = particles(3, 6400, forces=[gather({"type": kind} | shape)]).position.T
    assert np.histogram2d(x, y, 8)[0].std() < 4  # by chance it would be 10


def test_letting_go_and_staggering():
    line, keys = {"type": "line", "length": 2}, [[1, 60], [1, 0]]
    forces = [{"type": "gravity", "strength": 2}, gather(line, keys, stagger=0.5)]
    x, y, _ = particles(2, 200, forces=forces).position.T
    close(y, -((1 - 0.25 * (x + 1)) ** 2), 0.02)
    forces[1]["stagger"] = -0.5
    close(particles(2, 200, forces=forces).position[:, 1], -((1 - 0.25 * (1 - x)) ** 2), 0.02)


def test_they_take_a_logos_colours_and_give_them_back():
    logo = {"type": "image", "file": save_image("a.png", [[[255, 0, 0], [0, 0, 255]]])}
    forces = [gather(logo, [[2, 20], [2, 0]]), gather({"type": "point"}, [[3, 0], [3, 20]])]
    state = particles(2.5, 99, color="lime", forces=forces)
    close(state.color, np.where(state.position[:, :1] < 0, [1, 0, 0, 1], [0, 0, 1, 1]), 1e-6)
    close(particles(5, 99, color="lime", forces=forces).color, [0, 1, 0, 1], 1e-6)
    forces[0]["use_target_color"] = False
    close(particles(2.5, 99, color="lime", forces=forces).color, [0, 1, 0, 1])


def test_a_moving_mesh_is_followed():
    ball = {"shape": "sphere", "position": [[0, [0, 0, 0]], [1, [5, 0, 0]]]}
    forces = [gather({"type": "mesh", "mesh": "ball"})]
    close(
        norm(particles(4, 50, {"meshes": {"ball": ball}}, forces=forces).position - [5, 0, 0]),
        0.5,
        1e-4,
    )
    with pytest.raises(fxreel.EffectError, match=r"forces\.0\.target\.mesh: there is no mesh"):
        particles(forces=forces)


def test_a_gathering_loop_repeats_exactly():
    force = gather({"type": "text", "text": "a"}, [[0, 0], [0.5, 9], [1, 0]], stagger=0.3)
    a = emitter(lifetime=2.7, forces=[force]) | {"emit": burst(9, 0.5)}
    effect = fxreel.load({"loop": True, "duration": 1, "emitters": {"a": a}})
    close(*(fxreel.simulate(effect, time).emitters["a"].position for time in (0.9999999, 0)), 1e-4)
