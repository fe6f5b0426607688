"""The rules that keep passes, shaders and back ends honest."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

import fxreel
from fxreel.compiler.gdshader.vocabulary import MODES
from fxreel.effects.schema.shot.background import GradientBackground
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.batch import Batch
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.meshes.batches import MeshBatch
from fxreel.headless_gl.draw_list.post import background
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.draw_list.volumes import VolumeSlab
from fxreel.headless_gl.gl import clusters, context
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import draw
from fxreel.headless_gl.gl.image import COPY, GlImage
from fxreel.headless_gl.pipeline import passes
from fxreel.headless_gl.pipeline.screen_passes import screen_passes
from fxreel.headless_gl.pipeline.shading import Variant
from helpers import ROOT, close, picture, sprite, stage

PASSES = {each.name: each for each in (*passes.VIEW_PASSES, *passes.POST_PASSES)}


def test_six_things_are_at_the_top():
    names = {path.name for path in (ROOT / "headless_gl").glob("[!_]*")}
    assert names == {"renderer", "draw_list", "pipeline", "gl", "cpu", "overdraw"}


def test_every_kind_of_batch_has_a_pass_and_both_back_ends_draw_it():
    picture(sprite()), CpuBackend()
    kinds = {*Batch.__subclasses__(), *MeshBatch.__subclasses__()} - {MeshBatch}
    shared = set(screen_passes.registry) - {object}
    assert kinds == {*GlBackend.implementations, *shared, VolumeSlab}
    assert kinds == {*CpuBackend.implementations, *shared}
    assert {kind.pass_name for kind in kinds} == set(PASSES)


def test_the_manual_lists_every_pass_with_its_targets():
    page = (ROOT / "docs/architecture.md").read_text()
    for each in PASSES.values():
        targets = (", ".join(f"`{n}`" for n in names) for names in (each.reads, each.writes))
        assert f"| `{each.name}` | {' | '.join(targets)} |".replace("  ", " ") in page, each.name


def test_shaders_test_only_for_switches_that_exist():
    text = "".join(path.read_text() for path in (ROOT / "shaders").rglob("*.[fgv]*"))
    tested = set(
        re.findall(r"\b[A-Z][A-Z_0-9]+\b", " ".join(re.findall(r"#(?:el)?if[^/\n]*", text)))
    )
    of_the_user = {f"MODE_{mode.upper()}" for group in MODES["spatial"] for mode in group}
    of_the_user |= {"CANVAS_ITEM", "SPATIAL", "READS_POINT", "WRITES_RIM"}
    assert set(Variant.__members__) <= tested
    assert tested - {*Variant.__members__, *Feature.__members__, *of_the_user} == {"CPU"}


def test_a_thousand_lights_without_a_range_fit_a_small_table():
    view = View.of(fxreel.load({"meshes": {"m": {"shape": "cube"}}}), 0)
    table, grid, _ = clusters.clustered(np.full((3, 1000), 2.0), np.full(1000, 1e3), view)
    assert len(table) < 500_000
    close(np.diff(table[: np.prod(grid) + 1]), 1000)


@pytest.mark.parametrize(("names", "fault"), [(["source", "suorce"], "suorce"), ([], "source")])
def test_a_misspelt_or_missing_uniform_is_an_error(names, fault):
    with (
        context.current() as gl,
        GlImage(gl, (1, 1)) as source,
        GlImage(gl, (1, 1)) as target,
        pytest.raises(LookupError, match=fault),
    ):
        draw(target.framebuffer, COPY, dict.fromkeys(names, source.texture))


def test_a_pass_may_touch_only_the_targets_that_it_names(monkeypatch):
    blind = [replace(each, reads=()) for each in passes.VIEW_PASSES]
    monkeypatch.setattr(passes, "VIEW_PASSES", blind)
    with pytest.raises(LookupError, match="clear does not declare background"):
        picture(sprite())


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
def test_a_background_that_says_it_changes_is_drawn_anew(monkeypatch, rasterizer):
    def fading(described, time, size, linear):
        texels = np.full((1, 1, 4), time, np.float32)
        return background.Background(texels=texels, uv_transform=(0, 0, 0.5, 0.5))

    monkeypatch.setattr(background, "background_at", fading)
    effect = stage(sprite(4), background={"type": "gradient", "color": "red"}, duration=0.6)
    effect = fxreel.load(effect, fps=5, rasterizer=rasterizer)
    for is_animated, expected in ((False, [0, 0, 0]), (True, [0, 51, 102])):
        monkeypatch.setattr(GradientBackground, "is_animated", is_animated)
        close([frame[0, 0, 0] for frame in fxreel.frames(effect)], expected)
