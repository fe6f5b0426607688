import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fxreel
from fxreel.core import exact
from fxreel.editor.document import EffectDocument
from fxreel.effects.values.forms import Dependence, Keys, dependence_of
from fxreel.effects.values.sections import keys_run_over, parts_of
from helpers import assert_uniform, close, particles, write


@given(st.floats(-1e4, 1e4))
def test_sine_and_cosine(degrees):
    close(exact.sin_cos(degrees), [f(math.radians(degrees)) for f in (math.sin, math.cos)], 1e-12)


@given(st.floats(-50, 600))
def test_decay(exponent):
    close(exact.exp_neg(exponent), math.exp(-exponent), 0, 1e-12)


def test_ranges_choices_and_blends():
    color = particles(count=4000, color={"min": [0, 0.5, 0], "max": [1, 1, 0]}).color
    assert_uniform(color[:, 0])
    assert_uniform(color[:, 1], 0.5, 1)
    assert abs(np.corrcoef(color[:, 0], color[:, 1])[0, 1]) < 0.06
    color = particles(count=4000, color={"between": ["red", "blue"]}).color
    assert_uniform(color[:, 0])
    close(color[:, 0] + color[:, 2], 1)
    sizes, counts = np.unique(
        particles(count=4000, size={"choose": [1, 2, 2, 7]}).size, return_counts=True
    )
    close(np.c_[sizes, counts / 4000], [[1, 0.25], [2, 0.5], [7, 0.25]], 0.03)


def test_attributes_are_independent():
    state = particles(count=4000, size={"min": 0, "max": 1}, alpha={"min": 0, "max": 1})
    assert abs(np.corrcoef(state.size, state.color[:, 3])[0, 1]) < 0.06


def test_keys_of_a_birth_value_are_read_at_birth():
    close(particles(2, emit={"rate": 2}, size=[[0.75, 1], [1.75, 5]]).size, [1, 2, 4, 5])


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([[0, 0], [1, 4]], [1, 2, 3]),
        ({"keys": [[0, 0], [1, 32]], "ease": "smooth"}, [5, 16, 27]),
        ({"keys": [[0, 1], [0.5, 2], [0.8, 3]], "ease": "Step"}, [1, 2, 2]),
        ([[0.3, 1, "step"], [0.5, 2], [1, 4]], [1, 2, 3]),
        ([[0, 1], [0.5, 1], [0.5, 3], [0.6, 4]], [1, 3, 4]),
        # With handles at thirds, x is the parameter and y = x cubed.
        ({"keys": [[0, 0], [1, 64]], "ease": [1 / 3, 0, 2 / 3, 0]}, [1, 8, 27]),
        # Here x is the parameter cubed, and y is the parameter.
        ({"keys": [[0, 0], [1, 1]], "ease": [0, 1 / 3, 0, 2 / 3]}, np.cbrt([0.25, 0.5, 0.75])),
    ],
)
def test_curves_over_life(curve, expected):
    sizes = [
        particles(t, lifetime=2, size=1, over_life={"size": curve}).size[0] for t in (0.5, 1, 1.5)
    ]
    close(sizes, expected, 1e-4)


def test_random_between_two_curves_keeps_one_blend_factor_for_life():
    over_life = {"size": {"between": [[[0, 0], [1, 0]], [[0, 0], [1, 4]]]}}
    early, late = (particles(t, 2000, lifetime=4, size=1, over_life=over_life).size for t in (1, 3))
    assert_uniform(early)
    close(late, 3 * early)


def test_colour_and_alpha_have_their_own_keys_and_multiply():
    over_life = {"color": [[0, "white"], [1, "#00000000"]], "alpha": [[0, 0], [0.5, 1]]}
    state = particles(0.25, lifetime=1, color=[1, 0.5, 0, 0.5], alpha=0.8, over_life=over_life)
    close(state.color, [0.75, 0.375, 0, 0.5 * 0.8 * 0.75 * 0.5])


def test_speed_spin_and_stretch_over_life():
    ramp = [[0, 0], [1, 1]]
    over_life = {"speed": ramp, "spin": ramp, "stretch": [[0, [1, 1]], [1, [3, 0]]]}
    state = particles(
        1, lifetime=2, velocity=[8, 0, 0], angle=5, spin=40, stretch=[2, 4], over_life=over_life
    )
    close(
        np.c_[state.position[:, 0], state.velocity[:, 0], state.angle, state.stretch],
        [2, 4, 15, 4, 2],
    )
    close(particles(2, angle=5, spin=-40).angle, -75)


def test_appearance_by_speed():
    by_speed = {
        "size": [[0, 0], [10, 2]],
        "color": [[0, "black"], [20, "red"]],
        "alpha": [[5, 0.5], [9, 1]],
        "stretch": [[0, [1, 1]], [5, [1, 6]]],
    }
    state = particles(velocity=[3, 4, 0], size=3, by_speed=by_speed)
    close(np.c_[state.size, state.color, state.stretch], [3, 0.25, 0, 0, 0.5, 1, 6])


def test_a_tween_samples_its_ends_independently_and_clamps_them():
    size = {"from": {"min": -1, "max": 1}, "by": 2, "along": [[0, 0], [0.5, 1]]}
    first, half, last = (
        particles(t, 2000, size=1, over_life={"size": size}).size for t in (0, 25, 70)
    )
    assert_uniform(last, 1, 3)
    close(first, np.maximum(last - 2, 0))
    close(half, (first + last) / 2)


def test_a_tween_and_repeating_keys_are_integrated_exactly():
    rate = {"over_life": {"from": 100, "to": 300}}
    assert particles(1, emit={"rate": rate, "stop": 2}).born == 150
    saw = {"keys": [[1, 0], [3, 200]], "loop": True}
    assert [particles(time, emit={"rate": saw}).born for time in (1, 6)] == [150, 600]


KEYS = [[0, 0], [1, 1]]
COLORS = [[0, "red"], [1, "blue"]]


def test_each_field_says_what_its_keys_run_over_whatever_things_are_named():
    layers = [{"texture": "noise", "offset": [[0, [0, 0]], [1, [1, 1]]]}]
    trail = {"alpha": KEYS, "ramp": COLORS, "layers": layers, "erosion": {"over_life": KEYS}}
    tween = {"size": {"from": 0, "to": 1, "along": KEYS}, "alpha": KEYS}
    emitter = {"size": KEYS, "trail": trail, "over_life": tween, "by_speed": {"alpha": KEYS}}
    beam = {"from": [0, 0, 0], "to": [1, 0, 0], "over_length": {"width": KEYS}}
    data = {"emitters": {"trail": emitter}, "beams": {"ramp": beam}}
    data["background"] = {"type": "gradient", "color": COLORS}
    effect, document = fxreel.load(data), EffectDocument(Path(write("a.json", json.dumps(data))))
    paths = [path for path, part in parts_of(effect) if isinstance(part, Keys)]
    found = {".".join(map(str, path[2:])): keys_run_over(effect, path) for path in paths}
    assert found == {
        "": "frame",
        "size": "time",
        "over_life.size.along": "way",
        "over_life.alpha": "life",
        "by_speed.alpha": "speed",
        "trail.alpha": "trail",
        "trail.ramp": "brightness",
        "trail.layers.0.offset": "time",
        "trail.erosion.over_life": "life",
        "over_length.width": "beam",
    }
    assert [document.keys_run_over(path) for path in paths] == [*found.values()]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0.5, Dependence.NOTHING),
        (KEYS, Dependence.AXIS),
        ({"min": 0, "max": 1}, Dependence.RANDOM),
        ({"choose": [0, KEYS]}, Dependence.RANDOM | Dependence.AXIS),
        ({"between": [0, 1]}, Dependence.RANDOM),
        ({"over_life": KEYS}, Dependence.LIFE),
        (
            {"over_life": {"from": {"min": 0, "max": 1}, "to": 1}},
            Dependence.LIFE | Dependence.RANDOM,
        ),
    ],
)
def test_a_form_says_what_it_depends_on(value, expected):
    effect = fxreel.load({"emitters": {"a": {"material": {"erosion": value}}}})
    assert dependence_of(effect.emitters["a"].material.erosion) == expected
