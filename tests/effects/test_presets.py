import jsonschema
import numpy as np
import pytest

import fxreel
from fxreel import catalog
from fxreel.effects import presets
from fxreel.effects.assets import textures
from fxreel.effects.files.document import SECTIONS
from fxreel.effects.loading import loader
from fxreel.effects.schema.motion.colliders import Collider
from fxreel.effects.schema.motion.forces import Force
from fxreel.effects.schema.motion.shapes import Shape
from fxreel.effects.values.sections import kinds, parts_of
from helpers import COARSE, close, norm


@pytest.mark.parametrize("name", presets.files())
def test_every_preset_is_visible_unclipped_and_commented(name):
    effect = fxreel.load(name, size=(160, 90), set=COARSE | {"step_rate": 20})
    [frame] = fxreel.frames(effect, frames=range(15, 16))
    with pytest.warns(fxreel.FxreelWarning, match="nothing was visible"):
        [bare] = fxreel.frames(
            effect.model_copy(update={section: {} for section in SECTIONS} | {"water": None}),
            frames=range(1),
        )
    assert (abs(frame.astype(int) - bare).max(axis=2) > 20).mean() > 0.005
    assert (frame.min(axis=2) == 255).mean() < 0.01
    assert effect.description and "# " in presets.files()[name].read_text()


def test_the_presets_show_every_shape_force_collider_and_texture():
    used = [part for name in presets.files() for _, part in parts_of(fxreel.load(name))]
    for family in (Shape, Force, Collider):
        assert set(kinds(family).values()) <= {type(part) for part in used}
    assert set(textures.BUILT_IN.values()) <= {p for p in used if isinstance(p, textures.Texture)}


def test_every_preset_is_of_one_kind():
    assert sorted(name for names in presets.by_kind().values() for name in names) == [
        *presets.files()
    ]


def alive(name, time):
    return {name: state.alive for name, state in fxreel.simulate(name, time).emitters.items()}


def test_particle_counts():
    assert alive("torch", 1.7) == {"flame": 100}
    assert alive("confetti", 1.7) == {"burst": 500}
    assert alive("arcane_cloud", 1.7) == {"cloud": 16}
    assert sum(alive("galaxy", 0).values()) == 1_000_000


def test_an_explosion_dies_at_one_instant():
    assert alive("explosion", 2.299) == alive("explosion", 0.1)
    assert not any(alive("explosion", 2.3).values())


def test_a_ground_burst_goes_upwards_from_the_ground():
    earth = fxreel.simulate("ground_burst", 0.1).emitters["earth"]
    close(earth.position[:, 1], 0)
    assert earth.velocity[:, 1].min() > 0


def test_a_column_moves_along_y_only():
    for state in fxreel.simulate("column", 1).emitters.values():
        close(state.velocity[:, ::2], 0)


def test_bouncing_spheres_stay_in_the_cube_and_vanish_in_pairs():
    states = [fxreel.simulate("bouncing_spheres", t).emitters["spheres"] for t in (0, 3, 5)]
    assert [state.alive for state in states] == [5, 3, 1]
    for state in states:
        assert np.abs(state.position).max() <= 1.5 - 0.28
        close(norm(state.velocity), norm(states[0].velocity)[state.id])


@pytest.mark.parametrize("name", ["title", "logo_reveal", "visualizer"])
def test_the_json_schema_takes_parameters_wherever_a_value_stands(name):
    validator = jsonschema.Draft202012Validator(catalog.json_schema())
    validator.validate(loader.read(presets.files()[name]).data)
    for value, is_valid in (
        ("$gro\u0308\xdfe * -2 + 1", True),
        ("${a}", True),
        ("$5", False),
        ("a", False),
    ):
        emitter = {"size": {"min": 0, "max": value}, "position": [value, 0, 0], "trail": value}
        assert validator.is_valid({"emitters": {"a": emitter}}) == is_valid
