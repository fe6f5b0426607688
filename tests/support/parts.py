"""A small effect for every drawable, shape, force, collider and form of value.

Shapes, forces and colliders come from their registries. The matrix fails if a drawable or a form
has no entry here.
"""

from pathlib import Path

from fxreel.effects import presets
from fxreel.effects.files.yaml_writer import as_yaml
from fxreel.effects.schema.fluid import Fluid, FluidSource
from fxreel.effects.schema.looks.beam import Beam
from fxreel.effects.schema.motion.colliders import Collider
from fxreel.effects.schema.motion.forces import Force
from fxreel.effects.schema.motion.shapes import Shape
from fxreel.effects.values.sections import kinds
from helpers import save_image, write
from recordings import clip, counting

SIZE = 48, 32
STAGE = {
    "duration": 0.4,
    "step_rate": 30,
    "output": {"size": list(SIZE), "fps": 10, "samples": 2},
    "camera": {"position": [0, 1, 4]},
}
SPRAY = {"emit": {"rate": 60, "start": -0.2, "stop": 0.3}, "lifetime": 0.4, "size": 0.5, "speed": 2}
SLIDE = {"position": {"keys": [[0, [-0.5, 0, 0]], [0.4, [0.5, 0, 0]]]}, "stop": 0.4}
SOURCE = FluidSource.example | {"shape": {"type": "sphere", "radius": 0.6}, "stop": 0.3}
FLUID = {"fluid": Fluid.example | {"resolution": 12, "size": 2.5, "sources": [SOURCE]}}
BEAM = {"beam": Beam.example | {"width": 0.4, "duration": 0.4}}
FILES = {"image": {"file": "dot.png"}, "mesh": {"file": "tile.obj"}}
NEEDS = {"beam": {"beams": BEAM}, "fluid": {"fluids": FLUID}}
OBSTACLE = {"meshes": {"mesh": {"shape": "cube"} | SLIDE}}


def spray(**changes):
    return {"emitters": {"a": SPRAY | changes}}


def example(family, kind):
    return {"type": kind} | kinds(family)[kind].example


DRAWABLES = {
    "SpriteRun": spray(),
    "Trails": spray(trail={"length": 0.2}, material={"visible": False}),
    "Links": spray(links={"distance": 2, "width": 0.2}, material={"visible": False}),
    "Distortion": {"emitters": {"a": SPRAY, "b": SPRAY | {"material": {"distortion": 0.05}}}},
    "Beams": {"beams": BEAM},
    "Volumes": {"fluids": FLUID},
    "Meshes": {"meshes": {"a": {"shape": "cube"} | SLIDE}} | spray(mesh={"shape": "cube"}),
    "Outlines": {"meshes": {"a": {"shape": "cube", "outline": {"width": 2}} | SLIDE}},
    "ScreenSprites": spray() | {"sprites": {"s": {"texture": "ring", "stop": 0.4}}},
    "Footage": spray() | {"background": {"type": "video", "file": "clip.mkv", "loop": True}},
    "Backgrounds": spray()
    | {"background": {"type": "gradient", "color": [[0, "navy"], [1, "black"]]}},
    "PostProcessing": spray() | {"post": {"bloom": {"threshold": 0.2}, "tonemap": "filmic"}},
    "water": spray() | {"water": {"height": -0.7}},
    "move": spray() | {"move": {"orbit": {"radius": 0.5}}},
}
FORMS = {
    "Range": spray(size={"min": 0.2, "max": 0.8}),
    "Choose": spray(color={"choose": ["red", "lime"]}),
    "Between": spray(color={"between": ["red", "lime"]}),
    "Keys": spray(
        position={"keys": [[0, [0, 0, 0]], [0.2, [1, 0, 0]], [0.4, [0, 0, 0]]], "ease": "spline"}
    ),
    "Audio": spray(size={"audio": "beat.wav", "min": 0.3, "max": 0.9}),
    "Expr": spray(
        color={"expr": "vec3(rand(0), 0.5, 1)"},
        over_life={"size": {"expr": "1 - length(position) / 3 + 0.2 * noise(time + id)"}},
    ),
    "Tween": spray(over_life={"size": {"from": 1, "to": {"min": 0.2, "max": 2}}}),
    "OverLife": spray(forces=[{"type": "gravity", "strength": {"over_life": [[0, 0], [1, 9]]}}]),
}
SHADED = {
    "shader": "glow.gdshader",
    "uniforms": {"tint": [[0, "red"], [0.2, "cyan"], [0.4, "red"]]},
}
GLOW = """shader_type spatial;
uniform vec3 tint : source_color;
void vertex() { VERTEX.x += 0.1 * VERTEX.y; }
void fragment() { ALBEDO = tint * UV.y; EMISSION = vec3(0.2 * UV.x * COLOR.a); }
"""
PROGRAMS = {
    "shaders": spray(material=SHADED, trail=SHADED | {"length": 0.2})
    | {"meshes": {"a": {"shape": "cube"} | SHADED | SLIDE}},
    "instance": {
        "effects": {
            "x": {"file": "Trails.yaml", "start": 0.05, "rotation": [0, 0, 40], "scale": 1.5},
            "y": {"file": "Beams.yaml", "orbit": {"radius": 0.5}},
        }
    },
    "instance_at_events": spray(emit={"bursts": [{"count": 3}]}, lifetime=0.1)
    | {"effects": {"x": {"file": "SpriteRun.yaml", "from": "a", "scale": 0.6}}},
}
SUN = {"lights": {"sun": {"type": "directional", "position": [1, 3, 1], "shadow": True}}}
SHOTS = {
    "holdouts": spray(material={"cast_shadow": True})
    | SUN
    | {
        "background": "gray",
        "output": STAGE["output"] | {"shading": "sample"},  # the shadow is finer than its pixels
        "meshes": {
            "wall": {"shape": "cube", "blend": "holdout", "scale": 0.4} | SLIDE,
            "floor": {"shape": "plane", "blend": "shadow", "scale": 9, "position": [0, -1, 0]},
        },
    },
    "solid_text": {
        "meshes": {"a": {"shape": {"type": "text", "text": "Hi", "depth": 0.3}} | SLIDE}
    },
    "track": spray() | {"camera": {"file": "track.chan"}},
    "retime": spray() | {"output": STAGE["output"] | {"retime": [[0, 0], [0.1, 0.17], [0.4, 0.4]]}},
    "budget": spray() | {"budget": {"particles": 99}},
}
PARTS = {
    name: STAGE | effect
    for name, effect in (
        DRAWABLES
        | FORMS
        | PROGRAMS
        | SHOTS
        | {
            f"{kind}_shape": spray(shape=example(Shape, kind) | FILES.get(kind, {}))
            | NEEDS.get(kind, {})
            for kind in kinds(Shape)
        }
        | {
            f"{kind}_force": spray(forces=[example(Force, kind)]) | NEEDS.get(kind, {})
            for kind in kinds(Force)
        }
        | {
            f"{kind}_collider": spray(
                colliders=[example(Collider, kind) | {"position": [0, -0.6, 0]}]
            )
            | (OBSTACLE if kind == "mesh" else {})
            for kind in kinds(Collider)
        }
    ).items()
}


def save_parts(folder):
    """Write each as NAME.yaml, beside the files that they name."""
    for name, effect in PARTS.items():
        write(f"{folder}/{name}.yaml", as_yaml(effect))
    write(f"{folder}/glow.gdshader", GLOW)
    write(f"{folder}/tile.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    write(f"{folder}/track.chan", "".join(f"{n} {n / 9} 0 4 0 0 {9 * n} 45\n" for n in range(5)))
    save_image(f"{folder}/dot.png", [[[255, 128, 0]]])
    clip(f"{folder}/clip.mkv", counting(4) + 60)
    Path(folder, "beat.wav").write_bytes((presets.FOLDER / "assets/beat.wav").read_bytes())
    return Path(folder)
