"""Our shaders are valid GLSL to another compiler than the two that draw with them."""

import random
import re
import subprocess

import pytest

from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.gl.programs import Shader, screen_shader
from fxreel.headless_gl.pipeline.shading import Variant
from helpers import ROOT, needs, write

FILES = sorted(
    path.relative_to(ROOT / "shaders").as_posix() for path in ROOT.glob("shaders/*/*.frag")
)
LAYERS = "MOTION_LAYER", "NORMAL_LAYER", "SIX_WAY_A_LAYER", "SIX_WAY_B_LAYER"
IMPLIES = {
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


def switches(seed, share):
    chooser = random.Random(seed)
    names = [*Feature.__members__, *Variant.__members__]
    chosen = {name for name in names if chooser.random() < share} - {*LAYERS, "QUADS"}
    for name, implied in IMPLIES.items():
        chosen |= set(implied.split() if name in chosen else ())
    return chosen | {"WATER", *[chooser.choice(LAYERS)] * ("DATA" in chosen)}


@needs("glslangValidator")
@pytest.mark.parametrize("file", FILES)
def test_glslang_accepts_it(file):
    stages = sorted((ROOT / "shaders").glob(re.sub("frag$", "*", file)))
    shader = Shader(tuple(file[:-4] + each.suffix[1:] for each in stages))
    for seed, share in enumerate([0, 1, *[0.5] * (8 if len(stages) > 1 else 2)]):
        chosen = switches(seed, share) | ({"QUADS"} if len(stages) == 3 else set())
        sources = (shader if len(stages) > 1 else screen_shader(file)).variant_sources(chosen)
        files = [write(f"a.{stage[:4]}", text) for stage, text in sources.items()]
        done = subprocess.run(["glslangValidator", "-l", *files], capture_output=True, text=True)
        assert not done.returncode, (sorted(chosen), done.stdout)
