"""A `step` key is a jump, not travel."""

import numpy as np
import pytest

import fxreel
from helpers import close, emitter, extent, family, particles, picture, sprite

JUMP = [[0, [-3, 0, 0], "step"], [0.503, [3, 0, 0]]]
BLURRED = {"size": [64, 64], "fps": 100, "motion_blur": 360, "samples": 3}


@pytest.mark.parametrize(
    ("position", "travelled"),
    [
        (JUMP, 0),
        ([[0, [0, 0, 0]], [0.5, [1, 0, 0]], [0.5, [9, 0, 0]], [1, [10, 0, 0]]], 2),
        ({"keys": [[0, [0, 0, 0]], [0.25, [1, 0, 0]]], "loop": True}, 4),
    ],
)
def test_only_travel_spawns_by_distance(position, travelled):
    emit = {"per_distance": 20}
    close(particles(1, position=position, emit=emit).born, 20 * travelled, 1)
    carrier = {"meshes": {"m": {"shape": "cube", "position": position}}}
    close(particles(1, effect=carrier, attach={"mesh": "m"}, emit=emit).born, 20 * travelled, 1)


def test_no_child_lies_between_the_two_places():
    child = {"emit": {"from": "a", "rate": 2000}, "speed": 0, "inherit_velocity": 1}
    born = family(0.7, a=emitter(position=JUMP, space="local"), b=child)["b"]
    close(abs(born.position[:, 0]), 3, 1e-6)
    close(born.position[:, 0] > 0, born.age < 0.7 - 0.503 + 1e-9)


def test_nothing_in_the_way_is_hit():
    wall = {"type": "sphere", "radius": 2.9, "die": True}
    assert particles(0.7, position=JUMP, space="local", colliders=[wall]).alive == 1


@pytest.mark.parametrize("time", [0.5, 0.51])
def test_neither_blur_nor_a_trail_crosses_it(time):
    position = [[0, [-20, 0, 0], "step"], [0.503, [20, 0, 0]]]
    dot = sprite(6, position=position, space="local", trail={"length": 0.2})
    cut = {"position": [[0, [-20, 0, 500], "step"], [0.501, [20, 0, 500]]], "ortho_height": 64}
    cut["look_at"] = [[0, [-20, 0, 0], "step"], [0.501, [20, 0, 0]]]
    for pixels in (
        picture(dot, time=time, output=BLURRED),
        picture(sprite(6), time=time, output=BLURRED, camera=cut),
    ):
        assert pixels.any() and not pixels[:, 18:46].any()


@pytest.mark.parametrize(
    "stopping",
    [
        {"over_life": {"speed": [[0, 1], [0.001, 0]]}},
        {"forces": [{"type": "drag", "strength": 900}]},
    ],
)
def test_a_sprite_that_faces_its_velocity_keeps_its_direction_at_rest(stopping):
    bar = sprite(20, material={"facing": "velocity"}, stretch=[0.1, 1], velocity=[9, 0, 0])
    assert np.allclose(
        fxreel.simulate({"emitters": {"a": bar | stopping}}, 2).emitters["a"].velocity, 0
    )
    left, top, right, bottom = extent(picture(bar | stopping, time=2))
    close([right - left, bottom - top], [20, 2], 1)
