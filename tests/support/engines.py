"""Small scenes and prefabs in Godot's and Unity's text formats."""

import hashlib
import json

import fxreel
from helpers import write


def states(name, time):
    return fxreel.simulate(fxreel.load(name, set={"camera.auto": False}), time).emitters


def state(name, time):
    return next(iter(states(name, time).values()))


def section(heading, **values):
    lines = (f"{k} = {str(v).lower() if isinstance(v, bool) else v}" for k, v in values.items())
    return "\n".join([f"[{heading}]", *lines, "\n"])


def node(name, kind, parent=".", **values):
    above = f' parent="{parent}"' if parent else ""
    return section(f'node name="{name}" type="{kind}"{above}', **values)


def resource(number, kind, **values):
    return section(f'sub_resource type="{kind}" id={number}', **values)


def external(number, kind, path):
    return section(f'ext_resource path="{path}" type="{kind}" id={number}')


def tscn(*sections, name="a.tscn", version=4):
    return write(name, f"[gd_scene format={version - 1}]\n\n" + "".join(sections))


def godot_curve(number, *points):
    """Points of (time, value, slope)."""
    data = ", ".join(f"Vector2({t}, {v}), {slope}, {slope}, 0, 0" for t, v, slope in points)
    return resource(number, "Curve", _data=f"[{data}]")


STILL = {"gravity": "Vector2(0, 0)", "spread": 0}
AT_ONCE = {"explosiveness": 1, "one_shot": True, "lifetime": 2}
BILLBOARD = resource(
    99,
    "StandardMaterial3D",
    **dict.fromkeys(("transparency", "vertex_color_use_as_albedo", "billboard_keep_scale"), 1),
    shading_mode=0,
    billboard_mode=3,
) + resource(2, "QuadMesh", material="SubResource(99)")


def vector(numbers):
    return f"Vector{len(numbers)}({', '.join(map(str, numbers))})"


def transform_3d(origin=(0, 0, 0), basis=((1, 0, 0), (0, 1, 0), (0, 0, 1))):
    return f"Transform3D({', '.join(str(each) for row in (*basis, origin) for each in row)})"


def both(name, value):
    return {f"{name}_min": value, f"{name}_max": value}


def cpu_2d(*resources, version=4, **values):
    own = node("Puff", "CPUParticles2D", "", **STILL | AT_ONCE | values)
    return tscn(*resources, own, version=version)


def gpu_3d(*more, resources=(), own=None, **values):
    weightless = {"gravity": "Vector3(0, 0, 0)", "spread": 0}
    process = resource(1, "ParticleProcessMaterial", **weightless | values)
    settings = {"process_material": "SubResource(1)", "draw_pass_1": "SubResource(2)"}
    particles = node("Puff", "GPUParticles3D", "", **AT_ONCE | settings | (own or {}))
    return tscn(*resources, process, BILLBOARD, particles, *more)


def guid(name):
    return hashlib.md5(name.encode()).hexdigest()


def with_meta(path, more=""):
    """Give a file its GUID, and return a reference to it."""
    write(f"{path}.meta", f"fileFormatVersion: 2\nguid: {guid(path)}\n{more}")
    return {"fileID": 2100000, "guid": guid(path)}


def record(kind, number, **fields):
    lines = (f"  {key}: {json.dumps(value)}".replace('"', "") for key, value in fields.items())
    return "\n".join([f"--- !u!1 &{number}", f"{kind}:", *lines, ""])


def unity_file(name, *records):
    return write(name, "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n" + "".join(records))


def xyz(*values):
    return dict(zip("xyzw", values, strict=False))


def rgba(*values):
    return dict(zip("rgba", values, strict=True))


def constant(value):
    return {"minMaxState": 0, "scalar": value}


def two_constants(low, high):
    return {"minMaxState": 3, "scalar": high, "minScalar": low}


def keys(*points):
    names = "time", "value", "inSlope", "outSlope", "weightedMode", "inWeight", "outWeight"
    return {"m_Curve": [dict(zip(names, point, strict=False)) for point in points]}


def curve(scalar, *points):
    return {"minMaxState": 1, "scalar": scalar, "maxCurve": keys(*points)}


def on(**fields):
    return {"enabled": 1} | fields


def bursting(count):
    return on(m_Bursts=[{"time": 0, "countCurve": constant(count)}])


DEFAULT_MATERIAL = {"fileID": 10301, "guid": "0000000000000000f000000000000000"}


def game_object(number, name="Puff", father=0, **transform):
    owner = {"m_GameObject": {"fileID": number}, "m_Father": {"fileID": father and father + 1}}
    return record("GameObject", number, m_Name=name) + record(
        "Transform", number + 1, **owner, **transform
    )


def system(number=10, name="Puff", father=0, transform=None, main=None, renderer=None, **fields):
    """An object, its transform, its particle system and its renderer, numbered from `number`."""
    owner = {"m_GameObject": {"fileID": number}}
    initial = {"startLifetime": constant(2), "startSpeed": constant(0)} | (main or {})
    fields = {"lengthInSec": 1, "InitialModule": initial, "EmissionModule": bursting(1)} | fields
    drawn = {"m_Materials": [DEFAULT_MATERIAL]} | (renderer or {})
    return (
        game_object(number, name, father, **transform or {})
        + record("ParticleSystem", number + 2, **owner, **fields)
        + record("ParticleSystemRenderer", number + 3, **owner, **drawn)
    )


def prefab(**settings):
    return unity_file("Assets/a.prefab", system(**settings))


def material(path, shader, texture=None, floats=None, **colors):
    textures = [{name: {"m_Texture": texture}} for name in ("_MainTex", "_BaseMap") if texture]
    saved = {"m_TexEnvs": textures, "m_Floats": [{k: v} for k, v in (floats or {}).items()]}
    saved["m_Colors"] = [{name: rgba(*color)} for name, color in colors.items()]
    if isinstance(shader, int):
        shader = DEFAULT_MATERIAL | {"fileID": shader}
    unity_file(path, record("Material", 2100000, m_Shader=shader, m_SavedProperties=saved))
    return with_meta(path)
