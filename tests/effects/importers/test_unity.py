"""Expected values follow Unity's manual, and the closed forms of what it describes."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fxreel
from engines import (
    bursting,
    constant,
    curve,
    game_object,
    keys,
    material,
    on,
    prefab,
    record,
    rgba,
    state,
    states,
    system,
    two_constants,
    unity_file,
    with_meta,
    xyz,
)
from foreign import dot, middle_pixel, same_frames
from fxreel.effects.importers.unity import guids
from helpers import assert_uniform, close, decoded, norm, run, write

HALF = 0.5**0.5
RISING = (0, 0, 1, 1), (1, 1, 1, 1)
MANY = {"EmissionModule": bursting(1000)}
MOVING = {"startSpeed": constant(3)}
BLENDER_FBX = """; FBX 7.4.0 project file
Objects: {
  Geometry: 10, "Geometry::Plane", "Mesh" {
    Vertices: *12 { a: -1,-1,0,1,-1,0,1,1,0,-1,1,0 }
    PolygonVertexIndex: *4 { a: 0,1,2,-4 }
  }
  Model: 11, "Model::Plane", "Mesh" {
    Properties70: {
      P: "Lcl Rotation", "Lcl Rotation", "", "A",-90,0,0
      P: "Lcl Scaling", "Lcl Scaling", "", "A",100,100,100
    }
  }
  Material: 12, "Material::Paint", "" { ShadingModel: "lambert" }
  Texture: 13, "Texture::Lost", "" { RelativeFilename: "lost.png" }
}
Connections: {
  C: "OO",11,0
  C: "OO",10,11
  C: "OO",12,11
  C: "OP",13,12,"DiffuseColor"
}
"""
URP_UNLIT = {"fileID": 4800000, "guid": "0406db5a14f94604a8c57ccfbc9f3b46"}


def test_axes_are_left_handed_and_children_follow_their_parents():
    close(state(prefab(main=MOVING), 1).position, [0, 0, -3])
    turned = {"m_LocalRotation": xyz(0, HALF, 0, HALF), "m_LocalPosition": xyz(0, 1, 5)}
    child = system(20, father=10, transform={"m_LocalPosition": xyz(0, 0, 2)}, main=MOVING)
    name = unity_file("a.unity", game_object(10, **turned), child)
    close(state(name, 1).position, [5, 1, -5], 1e-5)


@pytest.mark.parametrize(
    ("fields", "born"),
    [
        ({"EmissionModule": on(rateOverTime=constant(10))}, [5, 10]),
        ({"EmissionModule": on(rate=constant(10)), "looping": 1}, [5, 25]),
        ({"EmissionModule": on(rateOverTime=curve(100, *RISING)), "looping": 1}, [15, 115]),
        ({"EmissionModule": on(m_BurstCount=1, time0=0.7, cnt0=9), "looping": 1}, [0, 18]),
        ({"EmissionModule": bursting(7), "startDelay": constant(1)}, [0, 7]),
        ({"EmissionModule": bursting(70), "main": {"maxNumParticles": 20}}, [20, 20]),
    ],
)
def test_emission_in_old_and_new_layouts(fields, born):
    name = prefab(**fields)
    assert [state(name, time).born for time in (0.55, 2.55)] == born


def test_two_constants_in_both_layouts_and_two_curves():
    old = {"minMaxState": 3, "scalar": 4, "minCurve": keys((0, 0.5)), "maxCurve": keys((0, 1))}
    for size in (two_constants(2, 4), old):
        assert_uniform(state(prefab(main={"startSize": size}, **MANY), 0).size, 2, 4)
    between = old | {"minMaxState": 2, "maxCurve": keys(*RISING)}
    assert_uniform(state(prefab(SizeModule=on(curve=between), **MANY), 0.5).size, 1, 2)


def test_a_weighted_curve_is_its_bezier():
    weighted = curve(1, (0, 0, 0, 0, 3, 0, 0.8), (1, 1, 0, 0, 3, 0.1, 0))
    s = 0.4
    life = 3 * s * (1 - s) ** 2 * 0.8 + 3 * s * s * (1 - s) * 0.9 + s**3
    close(state(prefab(SizeModule=on(curve=weighted)), 2 * life).size, 3 * s * s - 2 * s**3, 0.004)


def test_a_gradient_has_colour_and_alpha_keys_apart():
    times = {"ctime0": 0, "ctime1": 32768, "atime0": 0, "atime1": 65535}
    counts = {"m_NumColorKeys": 2, "m_NumAlphaKeys": 2}
    new = {"key0": rgba(1, 0, 0, 1), "key1": rgba(0, 0, 1, 0)}
    packed = {"key0": {"rgba": 0xFF0000FF}, "key1": {"rgba": 0x00FF0000}}
    for colors in (new, packed):
        gradient = {"minMaxState": 1, "maxGradient": colors | times | counts}
        found = state(prefab(ColorModule=on(gradient=gradient)), 0.5)
        close(found.color, [0.5, 0, 0.5, 0.75], 1e-3)


def test_shapes():
    def born(**shape):
        return state(prefab(ShapeModule=on(**shape), main=MOVING, **MANY), 0)

    assert_uniform(norm(born(type=0, radius=2, radiusThickness=0.5).position) ** 3, 1, 8)
    assert born(type=2, radius=2).position[:, 2].max() <= 1e-9
    rim = born(type=4, radius=2, angle=30, radiusThickness=0)
    close(norm(rim.position[:, :2]), 2, 1e-6), close(rim.velocity[:, 2], -3 * 0.75**0.5, 1e-6)
    box = born(type=5, m_Scale=xyz(2, 4, 6), m_Position=xyz(0, 0, 3))
    assert_uniform(box.position[:, 1], -2, 2), assert_uniform(box.position[:, 2], -6, 0)
    close(box.velocity, [0, 0, -3], 1e-6)
    for kind in (4, 10):  # an arc runs from x towards y
        x, y, _ = born(type=kind, radius=2, arc=90).position.T
        assert_uniform(np.degrees(np.arctan2(y, x)), 0, 90)
    wide = born(type=10, radius=1, radiusThickness=0, m_Scale=xyz(3, 1, 1)).position
    close((wide[:, 0] / 3) ** 2 + wide[:, 1] ** 2, 1, 1e-6)


def test_velocity_force_gravity_and_the_limit():
    name = prefab(
        VelocityModule=on(x=curve(4, *RISING)),
        ForceModule=on(z=constant(2)),
        main={"gravityModifier": constant(0.5)},
    )
    close(state(name, 1).position, [1, -9.81 / 4, -1], 0.05)
    limited = prefab(ClampVelocityModule=on(magnitude=constant(1), dampen=1), main=MOVING)
    close(norm(state(limited, 1).velocity), 1)
    by_speed = on(curve=curve(1, *RISING), range=xyz(2, 6))
    close(state(prefab(SizeBySpeedModule=by_speed, main=MOVING), 1).size, 0.25, 1e-6)
    noisy = state(prefab(NoiseModule=on(strength=constant(2)), ShapeModule=on(type=0), **MANY), 1)
    assert 0.5 < np.sqrt((noisy.velocity**2).sum(axis=1).mean()) < 4


def test_a_plane_bounces_and_fires_a_sub_emitter():
    upright = {"m_LocalPosition": xyz(0, 0, 3), "m_LocalRotation": xyz(-HALF, 0, 0, HALF)}
    parent = system(
        main=MOVING,
        CollisionModule=on(type=0, m_Planes=[{"fileID": 31}], m_Bounce=constant(0.5)),
        SubModule=on(subEmitters=[{"emitter": {"fileID": 22}, "type": 1}]),
    )
    child = system(20, "Sparks", 10, EmissionModule=bursting(6))
    found = states(unity_file("a.prefab", parent, child, game_object(30, **upright)), 1.5)
    close(found["Puff"].position, [0, 0, -2.25], 1e-3)
    assert found["Sparks"].born == 6
    close(found["Sparks"].position, [0, 0, -3], 1e-3)


def test_a_nested_prefab_takes_its_overrides():
    source = with_meta(prefab())
    change = {"target": {"fileID": 12}, "propertyPath": "InitialModule.startSpeed.scalar"}
    changes = {"m_Modifications": [change | {"value": 7}], "m_TransformParent": {"fileID": 51}}
    instance = record("PrefabInstance", 5, m_SourcePrefab=source, m_Modification=changes)
    name = unity_file("Assets/b.unity", instance, game_object(50, m_LocalPosition=xyz(4, 0, 0)))
    close(state(name, 1).position, [4, 0, -7])


def drawn(shader, image="Assets/art/dot.png", floats=None, fields=None, **colors):
    write(image, "")
    Image.new("RGBA", (8, 8), "red").save(image, "tga" if image.endswith("tga") else "png")
    paint = material("Assets/paint.mat", shader, with_meta(image), floats, **colors)
    main = {"startSize": constant(50)}
    return prefab(renderer={"m_Materials": [paint]}, main=main, **fields or {})


@pytest.mark.parametrize(
    ("shader", "settings", "expected"),
    [
        (200, {"_TintColor": (0.25, 1, 1, 0.5)}, [192, 64, 64]),
        (203, {"_TintColor": (0.5, 0.5, 0.5, 0.25), "image": "Assets/a.tga"}, [160, 32, 32]),
        (205, {}, [64, 0, 0]),
        (211, {"floats": {"_Mode": 4}, "_Color": (0.5, 1, 1, 1)}, [192, 64, 64]),
        (URP_UNLIT, {"floats": {"_Surface": 1}, "_BaseColor": (1, 1, 1, 0.5)}, [160, 32, 32]),
        (URP_UNLIT, {"floats": {"_Surface": 0}, "_BaseColor": (1, 1, 1, 0.5)}, [255, 0, 0]),
    ],
)
def test_the_shader_gives_the_blend_and_the_tint(shader, settings, expected):
    close(middle_pixel(drawn(shader, **settings), "#404040"), expected, 1)


@pytest.mark.parametrize(
    ("shader", "settings", "light"),
    [
        (200, {"_TintColor": (0.5, 0.5, 0.5, 0.5)}, 2 * 0.214),
        (URP_UNLIT, {"_BaseColor": (0, 0, 0, 1), "_EmissionColor": (4, 1, 0, 1)}, 4),
        ("fx.shadergraph", {"_Glow": (8, 2, 0, 1)}, 8),
    ],
)
def test_colours_in_a_linear_project(shader, settings, light):
    write("ProjectSettings/ProjectSettings.asset", "PlayerSettings:\n  m_ActiveColorSpace: 1\n")
    if shader == "fx.shadergraph":
        target = '{"m_SurfaceType": 1, "m_AlphaMode": 2}'
        write("Assets/" + shader, target + '{"m_DefaultReferenceName": "_Glow", "m_ColorMode": 1}')
        shader = with_meta("Assets/" + shader)
    name = drawn(shader, floats={"_Surface": 1, "_Blend": 2}, **settings)
    for file in Path("Assets").rglob("*.mat"):
        file.write_text(file.read_text() + "  m_ShaderKeywords: _EMISSION\n")
    [puff] = fxreel.load(name).emitters.values()
    assert puff.material.blend == "additive"
    close(decoded(255 * state(name, 0).color[0, 0]) * puff.material.intensity, light, 1e-3)


def mesh_of(reference):
    name = prefab(
        renderer={"m_RenderMode": 4, "m_Mesh": reference}, main={"startSize": constant(1)}
    )
    mesh = fxreel.load(name).emitters["Puff"].mesh
    return mesh.model.rest_vertices.T * mesh.scale


def test_an_fbx_gives_one_mesh_without_its_node_and_its_textures():
    write("Assets/a.fbx", BLENDER_FBX)
    settings = "ModelImporter:\n  meshes:\n    globalScale: 100\n    useFileScale: 1\n"
    close(np.ptp(mesh_of(with_meta("Assets/a.fbx", settings)), axis=0), [2, 2, 0], 1e-6)


def test_unitys_own_mesh():
    rows = np.array([(0, 0, 0, 0, 0), (1, 0, 0, 1, 0), (0, 2, 3, 0, 1)], "<f4")
    channels = [
        {"stream": 0, "offset": 12 * (n == 4), "format": 0, "dimension": {0: 3, 4: 2}.get(n, 0)}
        for n in range(14)
    ]
    data = {"m_VertexCount": 3, "m_Channels": channels, "_typelessdata": rows.tobytes().hex()}
    parts = [{"firstByte": 0, "indexCount": 3}]
    unity_file(
        "Assets/a.mesh",
        record("Mesh", 1, m_SubMeshes=parts, m_IndexBuffer="000001000200", m_VertexData=data),
    )
    close(mesh_of(with_meta("Assets/a.mesh")), rows[:, :3] * (-1, 1, 1))


def test_a_billboard_turns_in_three_axes():
    def height(degrees):
        turned = {"rotation3D": 1, "startRotationX": constant(np.radians(degrees))}
        paint = material("Assets/a.mat", 10753)
        name = prefab(main={"startSize": constant(8), **turned}, renderer={"m_Materials": [paint]})
        changes = {"camera": {"ortho_height": 16}, "background": "black"}
        frame = fxreel.frames(fxreel.load(name, size=(16, 16), set=changes), time=0)
        return frame.any(axis=(1, 2)).sum()

    assert [height(0), height(60)] == [8, 4]


def test_an_uneven_scale_and_a_force_that_is_random_in_each_frame():
    uneven = {"m_LocalScale": xyz(3, 3, 1)}
    found = state(prefab(transform=uneven, scalingMode=1, main=MOVING), 1)
    close(found.position, [[0, 0, -3]], 1e-6), close(found.size, 3)
    force = on(x=two_constants(-10, 10), randomizePerFrame=1)
    deviation = 20 / 12**0.5 * (1 / 60 / 3) ** 0.5  # of the twice integrated white noise
    close(state(prefab(ForceModule=force, **MANY), 1).position[:, 0].std(), deviation, 0.03)


def test_a_looping_sub_emitter_goes_on_along_its_parent():
    link = on(subEmitters=[{"emitter": {"fileID": 22}, "type": 0}])
    child = system(20, "Child", 10, looping=1, lengthInSec=0.1, EmissionModule=bursting(5))
    close(
        states(unity_file("Assets/a.prefab", system(SubModule=link), child), 1)["Child"].born, 50, 5
    )


def test_a_sheets_row_wraps_from_its_start_frame():
    row = {"animationType": 1, "rowMode": 0, "rowIndex": 1, "startFrame": constant(0.5)}
    name = drawn(
        203, fields={"UVModule": on(tilesX=2, tilesY=2, frameOverTime=curve(1, *RISING), **row)}
    )
    cells = np.array([[(9, 9, 9)] * 2, [(255, 0, 0), (0, 255, 0)]], np.uint8)
    Image.fromarray(cells.repeat(8, 0).repeat(8, 1)).save("Assets/art/dot.png")
    close([middle_pixel(name, time=time) for time in (1.1, 0.9)], cells[1])


def test_a_psd_texture():
    name = drawn(203, "Assets/a.psd")
    header = b"8BPS\0\1" + bytes(6) + b"\0\3" + (4).to_bytes(4) * 2 + b"\0\x08\0\3" + bytes(14)
    Path("Assets/a.psd").write_bytes(header + bytes(16) + b"\xff" * 16 + bytes(16))
    close(middle_pixel(name), [0, 255, 0])


def test_a_texture_sheet_plays_over_the_life():
    name = drawn(203, fields={"UVModule": on(tilesX=2, tilesY=1, frameOverTime=curve(1, *RISING))})
    cells = np.array([[(255, 0, 0), (0, 255, 0)]], np.uint8)
    Image.fromarray(cells.repeat(8, 0).repeat(8, 1)).save("Assets/art/dot.png")
    close([middle_pixel(name, time=time) for time in (0.9, 1.1)], cells[0])


def test_trails_and_stretched_sprites():
    trail = on(lifetime=constant(0.25), widthOverTrail=constant(0.5))
    renderer = {"m_RenderMode": 1, "m_LengthScale": 3, "m_VelocityScale": 0.1}
    [puff] = fxreel.load(
        prefab(TrailModule=trail, renderer=renderer, main=MOVING)
    ).emitters.values()
    assert (puff.trail.length, puff.trail.width) == (0.5, 0.5)
    assert (puff.material.facing, puff.material.streak, puff.stretch) == ("velocity", 0.1, (1, 3))


def test_all_that_is_dropped_is_named():
    assert not fxreel.load(prefab()).warnings
    lost = {"m_Materials": [{"fileID": 2100000, "guid": "a" * 32}]}
    puff = system(LightsModule=on(), EmissionModule=on(), renderer=lost)
    name = unity_file("a.prefab", puff, record("MonoBehaviour", 1), record("Animator", 2))
    said = " ".join(fxreel.load(name).warnings)
    for word in ("scripts", "Animator", "Lights", "a" * 32, "is played"):
        assert word in said


def test_a_binary_file_is_refused_with_the_cure():
    Path("a.prefab").write_bytes(bytes(20) + b"5.3.4f1\0" + bytes(range(256)))
    done = run("render", "a.prefab")
    assert done.returncode == 2 and "Force Text" in done.stderr


def test_a_prefab_saved_on_windows_is_the_same():
    name = prefab(main=MOVING)
    expected, text = state(name, 1).hash, Path(name).read_text()
    for encoding in ("utf-16", "utf-8-sig"):
        Path("B.PREFAB").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert state("B.PREFAB", 1).hash == expected


def test_import_renders_the_same_frames_and_a_check_sees_the_texture():
    name = drawn(200)
    assert same_frames(name, fxreel.import_effect(name, "new/b.yaml").output)
    fxreel.check(["Assets"], "golden", update=True, size=(32, 24))
    dot(name="Assets/art/dot.png")
    assert [cause["kind"] for cause in fxreel.check(["Assets"], "golden")[0].causes] == ["asset"]


def test_a_projects_meta_files_are_read_once(monkeypatch):
    name, read, real = drawn(200), [], guids.guid_in
    monkeypatch.setattr(guids, "guid_in", lambda meta: read.append(meta) or real(meta))
    fxreel.load(name)
    guids._remembered.clear()  # as in another process
    fxreel.load(name)
    assert len(read) == 2
    with_meta("Assets/art/new.png")
    fxreel.load(name)
    assert len(read) == 4  # only the folder that changed
