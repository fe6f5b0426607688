import os
import struct
from pathlib import Path

import numpy as np
import pytest

import fxreel
from fxreel.core import cache
from fxreel.effects.assets.models import library, primitives
from fxreel.effects.assets.models.model import face_normals
from helpers import close, picture, run, save_image, slashed, write
from models import FBX, HALF, arm, bent, glowing_tiles, quad

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
QUAD = "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"


def vertices(file, time=0.0, **mesh):
    return fxreel.simulate({"meshes": {"a": {"file": str(file)} | mesh}}, time).vertices["a"]


def corners(file, **mesh):
    pixels = picture(meshes={"a": {"file": file, "scale": 32, "lit": False} | mesh})
    return pixels[[12, 16, 48, 52], [16, 52, 12, 48]].tolist()


def error_message(file):
    with pytest.raises(fxreel.EffectError) as caught:
        vertices(file)
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "area", "volume"),
    [
        ("cube", 6, 1),
        ("sphere", np.pi, np.pi / 6),
        ("plane", 1, 0),
        ("disc", np.pi / 4, 0),
        ("ring", np.pi * (0.25 - 0.35**2), 0),
        ("cylinder", 1.5 * np.pi, np.pi / 4),
        ("tube", np.pi, np.pi / 6),
        ("cone", np.pi / 4 * (1 + 5**0.5), np.pi / 12),
        ("torus", 4 * np.pi**2 * 0.04, 2 * np.pi**2 * 0.004),
    ],
)
def test_built_in_shapes_have_their_area_and_face_outwards(name, area, volume):
    model = primitives.primitive(name)
    normals = face_normals(model.vertices, model.triangles)
    close(np.linalg.norm(normals, axis=0).sum() / 2, area, rtol=0.01)
    close((model.vertices[:, model.triangles[0]] * normals).sum() / 6, volume, rtol=0.03)
    assert (model.corner_looks[:3, ::3] * normals).sum(axis=0).min() >= -1e-9


def textured_obj():
    save_image("a.png", [[RED, GREEN], [BLUE, WHITE]], 16)
    write("a.mtl", "newmtl paint\nmap_Kd C:\\art\\a.png\nnewmtl flat\nKd 0 0.2158605 0\n")
    return write("a.obj", QUAD + "usemtl paint\nf 1/1 2/2 3/3\nusemtl flat\nf 1 3 4\n")


def test_obj_materials_and_textures():
    textured_obj()
    pixels = picture(meshes={"a": {"file": "a.obj", "scale": 32, "lit": False}})
    assert pixels[[8, 24, 56, 56], [8, 56, 24, 56]].tolist() == [[0, 128, 0], GREEN, BLUE, WHITE]
    assert [path.name for path in fxreel.load({"meshes": {"a": {"file": "a.obj"}}}).inputs] == [
        "a.obj",
        "a.mtl",
        "a.png",
    ]


def test_obj_with_several_libraries_and_texture_options():
    save_image("my tex.png", [[RED]])
    (
        write("a.mtl", "newmtl other"),
        write("b c.mtl", "newmtl paint\nmap_Kd -s 1 1 1 -clamp on my tex.png"),
    )
    text = QUAD.replace("a.mtl", "a.mtl b c.mtl") + "usemtl paint\nf 1 2 3 4"
    assert corners(write("a.obj", text)) == [RED] * 4


@pytest.mark.parametrize("embedded", [True, False])
def test_gltf_textures_stand_upright(embedded):
    image = Path(
        save_image("my art.png", [[[*RED, 255], [*GREEN, 255]], [[*BLUE, 255], [*WHITE, 0]]], 16)
    )
    for mode, last in (("OPAQUE", WHITE), ("MASK", [0, 0, 0])):
        file = quad(pbrMetallicRoughness={"baseColorTexture": {"index": 0}}, alphaMode=mode)
        source = (
            {"bufferView": file.view(image.read_bytes())} if embedded else {"uri": "my%20art.png"}
        )
        file.json |= {"textures": [{"source": 0}], "images": [source]}
        assert corners(file.save("a.glb" if embedded else "a.gltf")) == [RED, GREEN, BLUE, last]


def test_gltf_factors_vertex_colours_and_sparse_accessors():
    file = quad(pbrMetallicRoughness={"baseColorFactor": [1, 1, 0, 1]}, emissiveFactor=[0, 0, 1])
    file.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = file.accessor(
        [[0, 1, 1]] * 4
    )
    assert corners(file.save("a.glb")) == [[0, 255, 255]] * 4
    places = {"bufferView": file.view(bytes([2])), "componentType": 5121}
    values = {"bufferView": file.view(struct.pack("<3f", 7, 8, 9))}
    file.json["accessors"][0]["sparse"] = {"count": 1, "indices": places, "values": values}
    close(vertices(file.save("a.glb"))[1:3], [[-1, -1, 0], [7, 8, 9]])


def test_obj_names_with_a_hash_a_library_elsewhere_and_a_missing_one():
    write("art/a.mtl", "newmtl M_#1\nKd 0 0 1\nnewmtl M_#2\nmap_Kd -o 0 0 -bm 1 g.png # green")
    save_image("art/g.png", [[GREEN]])
    faces = "usemtl M_#1\nf 1 2 3\nusemtl M_#2\nf 1/1 3/3 4/4"
    assert corners(write("a.obj", QUAD.replace("a.mtl", "art/a.mtl") + faces))[::3] == [GREEN, BLUE]
    [warning] = fxreel.load({"meshes": {"a": {"file": write("b.obj", QUAD + faces)}}}).warnings
    assert "a.mtl" in warning and corners("b.obj") == [WHITE] * 4


def centre(file, rasterizer, **mesh):
    meshes = {"a": {"file": file.save("a.glb"), "scale": 32} | mesh}
    output = {"size": [64, 64], "fps": 100, "rasterizer": rasterizer}
    return picture(meshes=meshes, output=output, background="#404040")[20, 40]


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
def test_gltf_alpha_modes_sides_and_unlit(rasterizer):
    unlit = {"extensions": {"KHR_materials_unlit": {}}}
    red = unlit | {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.5]}}
    close(centre(quad(**red), rasterizer), RED)
    close(centre(quad(**red, alphaMode="BLEND"), rasterizer), [160, 32, 32], 1)
    back = {"rotation": [0, 180, 0]}
    close(centre(quad(**red), rasterizer, **back), 64)
    (mirrored := quad(**red)).json["nodes"][0]["scale"] = [-1, 1, 1]
    close(centre(mirrored, rasterizer), RED)
    close(centre(quad(**red, doubleSided=True), rasterizer, **back), RED)
    close(centre(quad(**red), rasterizer, double_sided=True, **back), RED)


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
@pytest.mark.parametrize(("wrap", "expected"), [(10497, RED), (33071, GREEN), (33648, GREEN)])
def test_gltf_samplers_and_emissive_textures(wrap, expected, rasterizer):
    file = glowing_tiles(save_image("a.png", [[RED, GREEN]]), wrapS=wrap, magFilter=9728)
    close(centre(file, rasterizer, lit=False), expected)


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
@pytest.mark.parametrize("wrap", [33071, 33648])
def test_a_texture_that_does_not_repeat_takes_nothing_from_its_far_edge(wrap, rasterizer):
    file = glowing_tiles(save_image("a.png", [[RED, GREEN]], 200), wrapS=wrap, wrapT=wrap)
    output = {"size": [64, 64], "fps": 100, "rasterizer": rasterizer}
    mesh = {"file": file.save("a.glb"), "scale": 21.3, "position": [0.3, 0, 0], "lit": False}
    row = picture(meshes={"a": mesh}, output=output)[28]
    first, last = np.flatnonzero(row.any(axis=1))[[0, -1]]
    close(row[(first + last) // 2 - 3 :][:8], GREEN, 1)


def test_gltf_lights_shine_when_asked_and_survive_packing():
    file, name = quad(pbrMetallicRoughness={"metallicFactor": 0}), "KHR_lights_punctual"
    sun = {"type": "directional", "color": [0, 1, 0], "intensity": np.pi}
    file.json |= {"extensionsRequired": [name], "extensions": {name: {"lights": [sun]}}}
    file.json["nodes"].append({"extensions": {name: {"light": 0}}})
    red, green, _ = centre(file, "gl", light_scale=1)
    assert green > 240 > 2 * red and np.ptp(centre(file, "gl")) < 30
    assert run("pack", "a.glb").returncode == 0
    assert len(fxreel.load({"meshes": {"a": {"file": "a.fxm", "light_scale": 1}}}).lights) == 1


def test_a_step_falls_on_its_frame_though_its_time_is_a_float32():
    file = arm()
    file.clip("own", 1, "translation", [0, 9.6, 20], [[0, 0, 0], [5, 0, 0], [9, 0, 0]], "STEP")
    name = file.save("a.glb")
    assert [vertices(name, n / 30, animation={"clip": "own"})[0, 0] for n in (287, 288)] == [0, 5]


def test_gltf_node_transforms():
    file = quad()
    turned = [0, 2, 0, 0, -3, 0, 0, 0, 0, 0, -1, 0, 5, 0, 0, 1]  # also scaled and mirrored
    file.json["nodes"] = [
        {"mesh": 0, "rotation": [HALF, 0, 0, HALF], "translation": [0, 1, 0]},
        {"matrix": turned, "children": [0]},
    ]
    close(vertices(file.save("a.gltf"))[0], [5 - 3, -2, -1], 1e-6)


@pytest.mark.parametrize(
    ("interpolation", "values", "expected"),
    [
        ("STEP", [0, 4], 0),
        ("LINEAR", [0, 4], 1),
        ("CUBICSPLINE", [0, 0, 8, 0, 4, 0], 4 * 5 / 32 + 2 * 8 * 9 / 64),
    ],
)
def test_gltf_interpolation(interpolation, values, expected):
    file = arm()
    file.clip("own", 1, "translation", [0, 2], [[x, 0, 0] for x in values], interpolation)
    close(vertices(file.save("a.glb"), 0.5, animation={"clip": "own"}), bent(0, expected))


def test_fbx_units_axes_materials_and_clips():
    at_rest = np.array([[0, 1, 0], [1, 1, 0], [1, 1.5, 0], [0, 1.5, 0]])
    close(vertices(write("a.FBX", FBX)), at_rest, 1e-6)
    close(
        vertices("a.FBX", 0.25, animation={"clip": "walk"}), at_rest + np.array([0.5, 0, 0]), 1e-6
    )
    assert corners("a.FBX", scale=128, position=[-64, -160, 0]) == [RED] * 4


@pytest.mark.posix
def test_a_crash_of_the_fbx_reader_is_an_error(monkeypatch):
    write("crash/ufbx.py", "import os\nos.abort()")
    monkeypatch.setenv("PYTHONPATH", str(Path("crash").absolute()))
    assert "the FBX reader crashed on it" in error_message(write("a.fbx", FBX))


def test_a_packed_model_is_the_same_and_needs_no_importer_nor_its_files():
    expected = corners(textured_obj())
    assert slashed(run("pack", "a.obj", "-o", "out/b.fxm").stdout) == "out/b.fxm\n"
    assert run("pack", write("walk.fbx", FBX)).stdout == "walk.fxm\n"
    for name in ("a.obj", "a.mtl", "a.png"):
        os.remove(name)
    assert corners("out/b.fxm") == expected
    write("broken/ufbx.py", "raise ImportError")
    write("fx.yaml", "meshes: {a: {file: walk.fxm, animation: {clip: walk}}}")
    assert (
        run(
            "simulate", "fx.yaml", "--time", "0.5", "-o", "s.npz", env={"PYTHONPATH": "broken"}
        ).returncode
        == 0
    )
    with np.load("s.npz") as arrays:
        close(arrays["a.vertices"][0], [1, 1, 0], 1e-6)
    assert run("pack", "walk.fxm").returncode == 2


@pytest.mark.posix
def test_the_cache_is_keyed_by_content_and_rebuilds_damaged_entries(monkeypatch):
    imports = []
    read = library.IMPORTERS[".obj"]
    monkeypatch.setitem(
        library.IMPORTERS, ".obj", lambda sources: imports.append(1) or read(sources)
    )
    first = corners(textured_obj())
    assert corners(write("copy.obj", Path("a.obj").read_text())) == first and len(imports) == 1

    [entry] = cache.folder("models").iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:-9] + b"damaged!!")
    assert corners("a.obj") == first and len(imports) == 2 and entry.read_bytes() == whole

    save_image("a.png", [[RED]])
    assert corners("a.obj")[3] == RED
    monkeypatch.setenv("FXREEL_CACHE", "a.png")  # no folder can be made there
    assert corners("a.obj")[3] == RED


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda f: f.json.update(extensionsRequired=["KHR_draco_mesh_compression"]),
            "unsupported extension KHR_draco",
        ),
        (
            lambda f: f.json["meshes"][0]["primitives"][0].update(
                indices=f.accessor([0, 1, 3], "<u2")
            ),
            "index is out of range",
        ),
        (lambda f: f.json["skins"][0].update(joints=[1]), "joint index is out of range"),
        (lambda f: f.json["nodes"][2].update(mesh=4), "index 4 is out of range"),
        (lambda f: f.json["nodes"][2].update(children=[0]), "two parents"),
        (lambda f: f.json["accessors"][0].update(count=99), "reaches past its buffer"),
        (lambda f: f.json["accessors"][0].pop("type"), "malformed"),
        (lambda f: f.json["nodes"][0].update(scale=[float("nan")] * 3), "not finite"),
        (lambda f: f.json["asset"].update(version="1.0"), "only glTF 2"),
    ],
)
def test_a_bad_gltf(change, cause):
    file = arm()
    change(file)
    assert cause in error_message(file.save("a.glb"))


def test_truncated_foreign_and_incomplete_models():
    run("pack", arm().save("a.glb"))
    write("a.fbx", FBX)
    for name in ("a.glb", "a.fxm", "a.fbx", arm().save("a.gltf")):
        Path(name).write_bytes(Path(name).read_bytes()[:560])
        assert f"{name}: it is truncated" in error_message(name)
        Path(name).write_text("solid cube\n")
        assert "export the model again" in error_message(name)
    Path("a.fxm").write_bytes(b"FXREELM\0" + struct.pack("<4I", 99, 0, 0, 0))
    assert "upgrade fxreel" in error_message("a.fxm")
    assert "unknown model format" in error_message(write("a.stl"))
    assert "opens no URL" in error_message(
        arm().save("a.gltf", uri="https://example.invalid/a.bin")
    )
    textured_obj(), write("a.png", "no image")
    assert "damaged or no image" in error_message("a.obj")
    os.remove("a.png")
    assert 'a.png", which is missing' in error_message("a.obj")
    write("a.mtl", "")
    assert "a.mtl, which is empty" in error_message("a.obj")


SAMPLES = Path(os.environ.get("FXREEL_SAMPLES", "none")).absolute()


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="FXREEL_SAMPLES names no folder of real files")
@pytest.mark.parametrize("kind", ["ascii", "binary"])
@pytest.mark.parametrize("frame", [10, 18])
def test_skinning_matches_mayas_own(kind, frame):
    file = SAMPLES / f"fbx/maya_game_sausage_7500_{kind}_wiggle.fbx"
    # The take begins at frame 1.
    posed = vertices(file, (frame - 1) / 24, animation={"clip": "wiggle"})
    close(100 * posed, vertices(SAMPLES / f"fbx/maya_game_sausage_wiggle_{frame}.obj"), 1e-4)
