"""Our shaders are valid GLSL to another compiler than the two that draw with them."""

import random
import re
import subprocess
from pathlib import Path

import pytest

from fxreel.effects.assets import shaders
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.gl.programs import Shader, screen_shader
from fxreel.headless_gl.pipeline.shading import Variant
from fxreel.headless_gl.pipeline.user_shaders import includes_of
from helpers import ROOT, needs, write

FILES = sorted(
    path.relative_to(ROOT / "shaders").as_posix() for path in ROOT.glob("shaders/*/*.frag")
)
LAYERS = "MOTION_LAYER", "NORMAL_LAYER", "SIX_WAY_A_LAYER", "SIX_WAY_B_LAYER"
IMPLIES = {
    "SHADOW_CATCHER": "HOLDOUT LIT",
    "TILTED": "ROTATED",
    "DEFOCUS": "SUBPIXEL",
    "SIX_WAY": "FLIPBOOK LIT",
    "FLIPBOOK_MOTION": "FLIPBOOK",
    "FLIPBOOK_BLEND": "FLIPBOOK",
    "FLIPBOOK": "IMAGES",
    "IMAGES": "MIXED_SOURCES",
    "LAYER_3": "LAYER_2",
    "LAYER_2": "LAYER_1",
    "LAYER_1": "LAYER_0",
}
OF_USERS = {"DISPLACED", "POST_SHADER", "CELL_UV", "SCREEN_TEXTURE", "SCREEN_DEPTH", "CULL_FRONT"}
USERS = b"""shader_type spatial;
uniform sampler2D image : source_color;
uniform sampler2D screen : hint_screen_texture;
varying vec2 side;
varying flat float number;
void vertex() { VERTEX.y += sin(TIME); side = VERTEX.xy; number = INSTANCE_CUSTOM.y; }
void fragment() {
    ALBEDO = texture(image, side).rgb + texture(screen, SCREEN_UV).rgb;
    if (number > 0.5) discard;
    ALPHA = COLOR.a;
    NORMAL_MAP = vec3(UV, 1.0);
}"""


def switches(file, seed, share):
    chooser = random.Random(seed)
    names = [*Feature.__members__, *Variant.__members__]
    chosen = {name for name in names if chooser.random() < share} - {*LAYERS, "QUADS"}
    chosen -= {"USER_SHADER"} if "water" in file else set()
    for name, implied in IMPLIES.items():
        chosen |= set(implied.split() if name in chosen else ())
    chosen -= {"SIX_WAY", "HOLDOUT", "SHADOW_CATCHER"} if "USER_SHADER" in chosen else OF_USERS
    chosen -= {"LIT"} if "overlay" in file else set()
    return chosen | {"WATER", *[chooser.choice(LAYERS)] * ("DATA" in chosen)}


@needs("glslangValidator")
@pytest.mark.parametrize("file", FILES)
def test_glslang_accepts_it(file):
    stages = sorted((ROOT / "shaders").glob(re.sub("frag$", "*", file)))
    shader = Shader(tuple(file[:-4] + each.suffix[1:] for each in stages))
    for seed, share in enumerate([0, 1, *[0.5] * (8 if len(stages) > 1 else 2)]):
        chosen = switches(file, seed, share) | ({"QUADS"} if len(stages) == 3 else set())
        user = shaders.from_memory("a", USERS, Path("a"))[0].program
        supplied = includes_of(user, len(stages) != 2) if "USER_SHADER" in chosen else ()
        whole = shader if len(stages) > 1 else screen_shader(file)
        sources = whole.with_user(supplied).variant_sources(chosen)
        files = [write(f"a.{stage[:4]}", text) for stage, text in sources.items()]
        done = subprocess.run(["glslangValidator", "-l", *files], capture_output=True, text=True)
        assert not done.returncode, (sorted(chosen), done.stdout)
