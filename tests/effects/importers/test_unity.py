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
from helpers import assert_uniform, close, norm, run, write

HALF = 0.5**0.5
RISING = (0, 0, 1, 1), (1, 1, 1, 1)
MANY = {"EmissionModule": bursting(1000)}
MOVING = {"startSpeed": constant(3)}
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
