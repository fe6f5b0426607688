"""Images, point clouds and palettes, as their own programs write them."""

import gzip
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import fxreel
from fxreel.effects.assets import palettes, point_clouds, textures
from helpers import close, encoded, write
from images import P3, icc_profile, psd, tiff

RANDOM = np.random.default_rng(0)
IN_P3, IN_SRGB = (220, 60, 50), (239, 35, 36)


def levels(name, data=None):
    if data is not None:
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return textures.from_file(name, Path(name).absolute()).pixels() * 255


@pytest.mark.parametrize("ending", ["png", "jpg", "tif", "webp"])
def test_an_image_is_converted_from_its_profile(ending):
    options = {"icc_profile": icc_profile(P3), "lossless": True} | (
        {"quality": 100} if ending == "jpg" else {}
    )
    Image.new("RGB", (8, 8), IN_P3).save(name := f"a.{ending}", **options)
    close(levels(name), (*IN_SRGB, 255), 2.01 if ending == "jpg" else 1.01)


@pytest.mark.filterwarnings("ignore:.*nothing was visible")
def test_a_profile_counts_wherever_an_image_is_used():
    os.mkdir("shot")
    for name in ("a.png", "shot/1.png", "shot/2.png"):
        Image.new("RGB", (8, 8), IN_P3).save(name, icc_profile=icc_profile(P3))
    write("a.mtl", "newmtl a\nKd 1 1 1\nmap_Kd a.png\n")
    write("a.obj", "mtllib a.mtl\nusemtl a\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    for effect in (
        {"background": {"type": "image", "file": "a.png"}},
        {"background": {"type": "video", "file": "shot"}},
        {"meshes": {"a": {"file": "a.obj", "lit": False}}},
    ):
        close(fxreel.frames(fxreel.load(effect, size=(8, 8)), time=0)[4, 4], IN_SRGB, 1)


def test_srgb_is_left_as_it_is_however_it_is_tagged():
    pixels = RANDOM.integers(0, 256, (9, 9, 4), np.uint8)
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 45455))
    for number, options in enumerate(
        [{"icc_profile": icc_profile()}, {"icc_profile": b"?" * 200}, {"pnginfo": chunks}]
    ):
        Image.fromarray(pixels).save(f"{number}.png", **options)
        close(levels(f"{number}.png"), pixels, 1e-3)


@pytest.mark.parametrize(
    ("chunk", "data", "expected"),
    [
        (b"cICP", bytes([12, 13, 0, 1]), IN_SRGB),
        (
            b"cHRM",
            struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000),
            IN_SRGB,
        ),
        (b"gAMA", struct.pack(">I", 100_000), encoded(np.divide(IN_P3, 255))),
    ],
)
def test_a_pngs_own_chunks_are_a_profile_too(chunk, data, expected):
    (chunks := PngImagePlugin.PngInfo()).add(chunk, data)
    Image.new("RGB", (2, 2), IN_P3).save("a.png", pnginfo=chunks)
    close(levels("a.png")[..., :3], expected, 1)


@pytest.mark.parametrize(
    "layout", [{}, {"planar": True}, {"tile": 16}, {"order": ">", "predictor": 2}]
)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(("colors", "extra"), [(3, ()), (3, (0,)), (3, (2, 0)), (1, (2,))])
def test_every_layout_of_tiff(layout, dtype, colors, extra):
    full = np.iinfo(dtype).max
    samples = RANDOM.integers(0, full, (20, 37, colors + len(extra)), dtype)
    found = levels("a.tif", tiff(samples, extra, **layout)) / 255
    close(found[..., :3], samples[..., :colors] / full, 1e-6)
    close(found[..., 3], samples[..., colors] / full if extra else 1, 1e-6)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("predictor", [1, 3])
def test_a_float_tiff_is_linear_light(dtype, predictor):
    light = RANDOM.random((5, 6, 3)).astype(dtype)
    close(levels("a.tif", tiff(light, predictor=predictor))[..., :3], encoded(light), 0.01)


def test_more_kinds_of_tiff():
    pixels = RANDOM.integers(0, 256, (9, 7, 4), np.uint8)
    Image.fromarray(pixels).save("lzw.tif", compression="tiff_lzw")
    close(levels("lzw.tif"), pixels, 1e-3)
    close(levels("turned.tif", tiff(pixels, (2,), more={274: [6]})), np.rot90(pixels, -1), 1e-3)
    close(
        levels("pre.tif", tiff(np.full((2, 2, 4), (64, 0, 0, 64), np.uint8), (1,))),
        (255, 0, 0, 64),
        1e-3,
    )
    close(
        levels("ink.tif", tiff(np.full((2, 2, 5), (0, 255, 255, 0, 64), np.uint8), (2,))),
        (255, 0, 0, 64),
        1e-3,
    )
    deep = np.full((2, 2, 3), IN_P3, np.uint16) * 257 + 99
    close(levels("p3.tif", tiff(deep, more={34675: icc_profile(P3)}))[..., :3], IN_SRGB, 1.5)
    with pytest.raises(fxreel.InputError, match=r"kind of TIFF that is not read .*\(12, 12, 12\)"):
        levels("odd.tif", tiff(deep, more={258: [12] * 3}))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (psd([255, 191, 191, 64], is_transparent=True), (255, 0, 0, 64)),
        (psd([255, 191, 191, 64]), (255, 191, 191, 64)),
        (psd([200, 100, 50, 128], is_transparent=True), (200, 100, 50, 128)),  # on no matte
        (psd([255, 0, 0, 64, 255]), (255, 0, 0, 64)),
        (psd([255, 0, 0, 0]), (255, 0, 0, 255)),
        (psd([65535, 0, 0], ">u2"), (255, 0, 0, 255)),
        (psd([0.2, 0.2, 0.2], ">f4"), (*encoded([0.2] * 3), 255)),
        (psd([100, 64], mode=1), (100, 100, 100, 64)),
        (psd([255, 0, 0, 255], mode=4), (255, 0, 0, 255)),
        (psd([255, 128, 128], mode=9), (255, 255, 255, 255)),
        (psd(IN_P3, resources={1039: icc_profile(P3)}), (*IN_SRGB, 255)),
    ],
    ids=range(11),
)
def test_photoshop_files(data, expected):
    close(levels("a.psd", data), expected, 1.01)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (psd([255] * 3, resources={1057: b"\0\0\0\1\0" + bytes(12)}), "Maximize Compatibility"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"DDS " + bytes(200), "GPU texture"),
        (psd([1, 2, 3])[:-4], "damaged"),
    ],
    ids=range(4),
)
def test_an_image_is_refused_for_its_true_reason(data, reason):
    with pytest.raises(fxreel.InputError, match=rf"a\.psd .*{reason}"):
        levels("a.psd", data)


def svg(attributes, sheet=""):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1">'
        f'<style>{sheet}</style><rect class="a" width="2" height="1" {attributes}/></svg>'
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (svg('style="fill:#00f;fill:color(display-p3 0.8627 0.2353 0.1961)"'), (*IN_SRGB, 255)),
        (
            svg("", ":root { --c: red; --d: var(--c) } .a { /* x */ fill: var(--d) }"),
            (255, 0, 0, 255),
        ),
        (svg('fill="var(--none, rgb(0, 255, 0))"'), (0, 255, 0, 255)),
        (svg('fill="rgb(255 0 0 / 50%)"'), (255, 0, 0, 128)),
        (svg('fill="oklch(62.8% 0.2577 29.23)"'), (255, 0, 0, 255)),
        (svg('fill="hsl(120deg 100% 50%)"'), (0, 255, 0, 255)),
        (svg('fill="RebeccaPurple" style="--o:0.8;opacity:var(--o)"'), (102, 51, 153, 204)),
        (svg('color="lime" fill="currentColor"'), (0, 255, 0, 255)),
        (gzip.compress(svg('fill="#f00"').encode()), (255, 0, 0, 255)),
        (svg('fill="url(#no) oklch(62.8% 0.2577 29.23)"'), (255, 0, 0, 255)),
        (svg('style="fill:red;font-family:var(--font)"'), (255, 0, 0, 255)),
        (svg('fill="red" stroke="null"', ".unused { fill: var(--text) }"), (255, 0, 0, 255)),
        (svg('fill="red" stroke="initial" style="color:windowtext"'), (255, 0, 0, 255)),
    ],
    ids=range(13),
)
def test_the_colours_of_modern_svg(text, expected):
    close(levels("a.svg", text)[9, 9], expected, 1.5)


@pytest.mark.parametrize("color", ["var(--absent)", "color-mix(in srgb, red, blue)", "reed"])
def test_a_colour_that_cannot_be_read_is_named(color):
    with pytest.raises(fxreel.InputError) as caught:
        levels("a.svg", svg(f'fill="{color}"'))
    assert color in str(caught.value)


def cloud(name, data):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return point_clouds.from_file(name, Path(name).absolute())


POINTS = [[1.5, 2, 3], [4, 5, 6]]
VERTICES = "element vertex 2\nproperty float x\nproperty float y\nproperty float z\n"
FACES = "element face 2\nproperty list uchar int vertex_indices\n"


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("faces_first", [False, True])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_binary_ply_with_faces_of_any_size_a_comment_and_bytes_left_over(
    order, faces_first, newline
):
    faces = struct.pack(f"{order}B3iB4i", 3, 0, 1, 0, 4, 0, 1, 0, 1)
    parts = [(VERTICES, np.array(POINTS, f"{order}f4").tobytes()), (FACES, faces)]
    heads, bodies = zip(*parts[:: -1 if faces_first else 1], strict=True)
    kind = "little" if order == "<" else "big"
    head = (
        f"ply\ncomment Gr\xf6\xdfe\nformat binary_{kind}_endian 1.0\n{''.join(heads)}end_header\n"
    )
    data = head.replace("\n", newline).encode("latin-1") + b"".join(bodies)
    close(cloud("a.ply", data + b"\n").positions.T, POINTS)
    with pytest.raises(fxreel.InputError, match="has fewer"):
        cloud("b.ply", data[: len(head) + 20])


def test_text_ply_with_edges_lists_and_a_splats_colour():
    more = "property list uchar int tags\n" + "".join(
        f"property float f_dc_{n}\n" for n in range(3)
    )
    edges = "element edge 1\nproperty int vertex1\nproperty int vertex2\n"
    body = "1.5 2 3 2 7 7 9 0 -9\n4 5 6 0 9 0 -9\n0 1\n"
    found = cloud("a.ply", f"ply\nformat ascii 1.0\n{VERTICES}{more}{edges}end_header\n{body}")
    close(found.positions.T, POINTS)
    close(found.colors.T, (1, 0.5, 0, 1))


@pytest.mark.parametrize(
    "text",
    [
        "x,y,Z (m)\n1.5,2,3\n4,5,6",
        "//X;Y;Z\n1,500;2;3\n4,0;5;6",
        '"Points:0","Points:1","Points:2",Pressure\n1.500,2,3,9\n4,5,6,9',
        "id\tpos_x\tpos_y\tpos_z\n7\t1.500\t2\t3\n8\t4.00\t5\t6",
        "P[0],P[1],P[2]\n1.5,2,3\n4,5,6",
        "P.x,P.y,P.z\n1.5,2,3\n4,5,6",
    ],
)
def test_point_tables_with_their_programs_headings(text):
    close(cloud("a.csv", text).positions.T, POINTS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("X,Y,Elevation\n1,2,3", '"Elevation" is unknown, and there is no z'),
        ("Elevation,x,y\n3,1,2", '"Elevation" is unknown'),
        ("x,height,y\n1,3,2", '"height" is unknown'),
        ("x;y;z\n1.500;2;3", '"1.500" is ambiguous'),
        ("x,y,z,X\n1,2,3,4", "gives x again"),
    ],
)
def test_no_column_or_number_is_guessed(text, message):
    with pytest.raises(fxreel.InputError, match=message):
        cloud("a.csv", text)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.pal", b"JASC-PAL\r\n0100\r\n2\r\n255 0 68\r\n1 2 3\r\n"),
        ("a.PAL", b"RIFF\x18\0\0\0PAL data\x0c\0\0\0\0\3\2\0\xff\0\x44\0\1\2\3\0"),
        ("a.txt", b";paint.net Palette File\n;Colors: 2\nFFff0044\n00000000\nFF010203\n"),
        ("a.txt", b"#ff0044\n010203"),
    ],
)
def test_lospecs_palettes(name, data):
    Path(name).write_bytes(data)
    assert palettes.from_file(name, Path(name)).colors == bytes([255, 0, 68, 1, 2, 3])


def test_what_surely_is_no_z_is_skipped_and_colours_from_0_to_1_are_read():
    points = cloud("a.csv", "id,X,Y,Rf,Gf,Bf\n7,1,2,1,0.5,0")
    close(points.positions.T, [[1, 2, 0]])
    close(points.colors.T, [[1, 0.5, 0, 1]])


def test_a_comment_does_not_make_a_ply_binary():
    head = "ply\nformat ascii 1.0\ncomment format binary was the source\nelement vertex 1\n"
    text = head + "property float x\nproperty float y\nproperty float z\nend_header\n1 2 3\n"
    close(cloud("a.ply", text).positions.T, [[1, 2, 3]])
