"""What the inspector, the curve editor and the viewport are built on."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

import fxreel
from fxreel.editor import fields
from fxreel.editor.document import EffectDocument
from fxreel.editor.guides import guide_of
from fxreel.editor.keys import Keys
from fxreel.editor.navigation import Viewpoint
from fxreel.editor.schema import effect_field, read_schema
from fxreel.effects import presets
from fxreel.effects.files.document import SECTIONS
from fxreel.effects.schema.motion.shapes import Shape
from fxreel.effects.validation.describing import json_schema_of
from fxreel.effects.validation.fields import Field
from fxreel.effects.values.forms import Value, random_or_keyed
from fxreel.effects.values.sections import Section, kinds
from fxreel.headless_gl.draw_list.view import View
from helpers import BEAM, close, emitter, save_image, stage, write


def test_a_new_key_needs_no_editor_code():
    class Novel(Section):
        wobble: Annotated[Value, random_or_keyed("Unit")] = Field(
            0.5, description="How much it wobbles."
        )

    wobble = read_schema(json_schema_of(Novel)).inside({}, "wobble")
    assert (wobble.description, wobble.default) == ("How much it wobbles.", 0.5)
    assert {kind.label: wobble.start(0.25, kind) for kind in wobble.kinds} == {
        "constant": 0.25,
        "random range": {"min": 0.25, "max": 0.25},
        "random choice": {"choose": [0.25]},
        "random blend": {"between": [0.25, 0.25]},
        "curve": [[0, 0.25], [1, 0.25]],
        "from a sound": {"audio": "", "min": 0.25, "max": 0.25},
        "expression": {"expr": "1"},
    }
    assert wobble.start([[0, 0.1], [1, 0.7]], wobble.kinds[0]) == 0.7


def test_every_value_of_every_preset_has_a_widget():
    for name in presets.files():
        for path, kind in (document := EffectDocument.open(name, Path())).walk(()):
            around = (document.look_up(path[:end])[1] for end in range(1, len(path) + 1))
            # Such a value, or a list or keys with one in it, is edited as text.
            is_parameter = any(
                "$" in str(each) for each in around if not isinstance(each, dict) or "keys" in each
            )
            assert kind is not None or is_parameter or path[-1] in ("type", "wireframe"), (
                name,
                path,
            )


def starts(field, path=()):
    """Yield each place with each way to begin it."""
    for kind in field.kinds:
        yield path, field.start(None, kind), kind, field
        if isinstance(kind, fields.Group) and not kind.form:
            for key, inner in kind.fields.items():
                yield from starts(inner, (*path, key))
        elif isinstance(kind, fields.Items | fields.Named):
            yield from starts(kind.item, (*path, "a"))


def test_the_initial_value_of_every_form_matches_its_kind():
    found = list(starts(effect_field()))
    assert len(found) > 800
    for path, value, kind, field in found:
        assert field.kind_of(value) is kind or kind.fits(value), path


@pytest.mark.parametrize("section", SECTIONS)
def test_what_the_outline_adds_shows_at_once(section):
    document = EffectDocument(
        Path(write("fx.yaml", "meshes: {ball: {shape: sphere}}\nduration: 1"))
    )
    document.save()
    fxreel.render(fxreel.load("fx.yaml", size=(32, 32)), "before.png")
    for kind in document.look_up((section,))[0].kinds[0].item.kinds:
        document.add(section, "new", kind.start(None))
        document.save()
        fxreel.render(fxreel.load("fx.yaml", size=(32, 32)), "after.png")
        assert not fxreel.compare("before.png", "after.png").same, kind.label
        document.undo()


def keys(path, written):
    field = effect_field()
    for key in ("emitters", "a", *path):
        field = field.inside({}, key)
    return Keys(fields.curve_in(field), written)


def test_keys_keep_their_notation_their_order_and_their_limits():
    alpha = keys(["alpha"], [[0, 0], [0.5, 1, "step"], [1, 0]])
    assert alpha.moved(1, 2, alpha.value_of([1.5], 1)) == [[0, 0], [1, 1, "step"], [1, 0]]
    assert alpha.added(0.25) == ([[0, 0], [0.25, 0.5], [0.5, 1, "step"], [1, 0]], 1)
    assert alpha.added(0.75)[0][2] == [0.75, 1, "step"]
    assert alpha.eased(1, "linear") == [[0, 0], [0.5, 1], [1, 0]]
    assert alpha.looping(True) == {"keys": alpha.written, "loop": True}
    assert keys(["alpha"], [[0, 1]]).without(0) == [[0, 1]]
    color = keys(["color"], {"keys": [[0, "red"], [1, [0, 0, 1, 0]]], "ease": "smooth"})
    assert color.added(0.5)[0]["keys"][1] == [0.5, "#80008080"]
    assert color.eased(0, "linear")["keys"][0] == [0, "red", "linear"]
    assert keys(["stretch"], [[0, 2]]).value_of([2, 3], 2) == [2, 3]


def test_the_viewpoint_orbits_pans_and_zooms():
    start = Viewpoint((1, 0, 5), (1, 0, 0), (0, 1, 0), None)
    close(start.orbited(90, 0).position, (-4, 0, 0))
    close(start.orbited(0, 30).position, (1, 2.5, 5 * 0.75**0.5))
    assert start.orbited(0, 500).position[2] > 0
    close(start.panned(np.array([0, 2, 0])).look_at, (1, 2, 0))
    assert start.zoomed(1 / 3).as_keys() == {"position": [1, 0, 1.667], "look_at": [1, 0, 0]}
    assert Viewpoint((0, 0, 5), (0, 0, 0), (0, 1, 0), 4).zoomed(2).as_keys()["ortho_height"] == 8


@pytest.mark.parametrize("name", kinds(Shape))
def test_a_shapes_guide_lies_where_its_particles_are_born(name):
    shape = {"type": name, "rotation": [60, 20, 30], "position": [0.2, 0, 0]} | kinds(Shape)[
        name
    ].example
    shape |= {"radius": 1, "angle": 0} if name == "cone" else {}
    shape |= {"file": save_image("a.png", [[[9, 9, 9]]])} if name == "image" else {}
    shape |= {"file": str(presets.FOLDER / "assets/crystal.obj")} if name == "mesh" else {}
    effect = fxreel.load(stage(emitter(3000, shape=shape, scale=12, position=[5, -3, 0]), **BEAM))
    births = fxreel.simulate(effect, 0).emitters["e0"].position[:, :2] * [1, -1] + 32
    guide = guide_of(effect, ("emitters", "e0"), 0, View.of(effect, 0))[3:].reshape(-1, 2) * 64
    if name == "cone":
        guide = guide[: 2 * 48]  # its rim, without the mouth
    close([guide.min(axis=0), guide.max(axis=0)], [births.min(axis=0), births.max(axis=0)], 2)
