"""The volume renderer, against closed forms. One unit is one pixel."""

import numpy as np
import pytest

import fxreel
import helpers
from fxreel.headless_gl.draw_list.lighting.fire import black_body
from fxreel.sim.simulation import Simulation
from helpers import close, decoded, sprite, stage

PLAIN = {"detail": 0, "fade_edges": 0, "multiple_scattering": 0, "color": "white", "light_scale": 0}
RED = [[0, "#ff000000"], [1, "red"]]


def block(depth=16, material=None, **amounts):
    source = {"shape": {"type": "box", "size": [32, 32, depth]}} | amounts
    still = {"buoyancy": 0, "cooling": 0, "size": 64, "resolution": 64}
    return still | {"sources": [source], "material": PLAIN | (material or {})}


def picture(fluid, *emitters, **effect):
    return helpers.picture(
        *emitters, **{"time": 0.1, "blending": "linear"} | effect, fluids={"f": fluid}
    )


def sun(*position, **keys):
    return {"sun": {"type": "directional", "position": position} | keys}


@pytest.mark.parametrize(("smoke", "depth"), [(0.01, 16), (0.05, 16), (0.05, 40), (0.5, 2)])
def test_a_slab_lets_through_the_exponential_of_its_depth(smoke, depth):
    alpha = picture(block(depth, {"color": "black"}, smoke=smoke), transparent=True)[..., 3] / 255
    # Every pixel is right. Of a slab two cells deep, a ray takes only a few samples.
    close(alpha[20:44, 20:44], 1 - np.exp(-smoke * depth), 0.005 if depth > 2 else 0.012)
    assert not alpha[:14].any()
    behind = picture(
        block(depth, {"color": "black", "density": 2}, smoke=smoke), background="white"
    )
    close(decoded(behind[20:44, 20:44]), np.exp(-2 * smoke * depth), 0.015)


def test_clear_fire_adds_its_light_along_the_ray():
    frame = picture(block(material={"ramp": RED, "intensity": 0.02}, heat=1))
    close(decoded(frame[20:44, 20:44]), [0.32, 0, 0], 0.015)


def test_black_bodies_have_their_known_colours():
    close(black_body(np.array([2856.0]))[0], [1, 0.448, 0.126], 0.02)  # illuminant A
    cool, hot = (
        picture(block(material={"temperature": k, "intensity": 0.05}, heat=1))[32, 32]
        for k in (1500, 9000)
    )
    assert cool[0] > 2 * cool[1] > 10 * cool[2] and hot[2] > hot[0]


def test_light_from_the_side_fades_through_the_smoke():
    row = decoded(picture(block(smoke=0.08), lights=sun(1, 0, 0))[32, 20:44, 0])
    close(row, (1 - np.exp(-0.08 * 16)) * np.exp(-0.08 * (48 - np.arange(20.5, 44))), 0.02)
    for material, brighter in (({"self_shadow": 0}, 5), ({"multiple_scattering": 0.5}, 2)):
        softer = picture(block(material=material, smoke=0.08), lights=sun(1, 0, 0))
        assert decoded(softer[32, 20, 0]) > brighter * row[0]


def test_smoke_that_scatters_forwards_is_brighter_against_the_light():
    even, forwards = (
        decoded(
            picture(block(material={"anisotropy": g}, smoke=0.004), lights=sun(0, 0, -1))[32, 32, 0]
        )
        for g in (0, 0.5)
    )
    close(forwards / even, 0.75 / 0.125, rtol=0.05)


def test_a_lamp_lights_the_near_side():
    frame = picture(
        block(smoke=0.08),
        lights={"a": {"type": "point", "position": [30, 0, 0], "intensity": 400, "range": 500}},
    )
    assert frame[32, 44, 0] > 3 * frame[32, 20, 0] > 0


@pytest.mark.parametrize(("z", "in_front"), [(12, 0), (0, 8), (-12, 16)])
def test_meshes_and_sprites_lie_in_it(rasterizer, z, in_front):
    soot, output = (
        block(material={"color": "black"}, smoke=0.06),
        {"rasterizer": rasterizer, "size": [64, 64], "fps": 100},
    )
    wall = {
        "shape": "plane",
        "rotation": [90, 0, 0],
        "scale": 60,
        "position": [0, 0, z],
        "lit": False,
        "color": "white",
    }
    close(
        decoded(picture(soot, meshes={"a": wall}, output=output)[32, 32]),
        np.exp(-0.06 * in_front),
        0.03,
    )
    # A sprite goes between two of six slabs.
    close(
        decoded(picture(soot, sprite(position=[0, 0, z]), output=output)[32, 32]),
        np.exp(-0.06 * in_front),
        0.1,
    )


def test_fire_lights_meshes_and_the_smoke_beside_it():
    floor = {"a": {"shape": "plane", "rotation": [90, 0, 0], "scale": 200, "position": [0, 0, -30]}}
    none = {"a": {"type": "ambient", "intensity": 0}}
    lit, unlit = (
        block(material={"ramp": RED, "intensity": 0.1, "light_scale": light}, heat=1)
        for light in (1, 0)
    )
    assert picture(lit, meshes=floor, lights=none)[4, 32, 0] > 60
    assert not picture(unlit, meshes=floor, lights=none)[4, 32].any()
    cap = {"shape": {"type": "box", "size": [32, 6, 16], "position": [0, 22, 0]}, "smoke": 0.1}
    near, far = (
        picture(each | {"sources": [*each["sources"], cap]}, lights=none)[10, 32, 0]
        for each in (lit, unlit)
    )
    assert near > 30 and far == 0


def test_smoke_fades_before_an_open_side_and_detail_roughens_its_edge():
    full = block(material={"fade_edges": 0.2, "color": "black"}, smoke=0.02)
    full["sources"][0]["shape"] = {"type": "box", "size": 99}
    opened, walled = (
        picture(full | {"closed": sides}, transparent=True)[32, :, 3] for sides in ([], ["all"])
    )
    assert opened[0] < 5 and (np.diff(opened[:12]) > 0).all() and walled[1] > 170
    smooth, rough = (
        picture(block(material={"detail": d}, smoke=0.2), transparent=True)[20:44, 15, 3]
        for d in (0, 2)
    )
    assert smooth.std() < 2 and rough.std() > 10


def test_motion_blur_never_starts_the_fluid_again(monkeypatch):
    restarts, real = [], Simulation._restart
    monkeypatch.setattr(Simulation, "_restart", lambda self: restarts.append(real(self)))
    effect = fxreel.load(stage(fluids={"f": block(smoke=0.1)}, duration=0.1), motion_blur=360)
    assert len(list(fxreel.frames(effect))) == 10 and len(restarts) == 1


def test_sprite_smoke_shades_itself():
    def sides(strength, x):
        cloud = sprite(
            8,
            "soft_disc",
            {"self_shadow": strength},
            count=600,
            shape={"type": "sphere", "radius": 22},
        )
        frame = helpers.picture(cloud, lights=sun(x, 0, 0), blending="linear")
        return frame[26:38, 16:22].mean(), frame[26:38, 42:48].mean()

    close(*sides(0, 1), rtol=0.05)
    (dark, bright), (bright_left, dark_right) = sides(1, 1), sides(1, -1)
    assert dark < 0.7 * bright and dark_right < 0.7 * bright_left


def test_dense_fire_shows_no_pattern_close_up():
    ball = {"shape": {"type": "sphere", "radius": 20}, "smoke": 0.6, "heat": 1}
    fire = block() | {"resolution": 16, "sources": [ball], "material": {"color": "black"}}
    middle = picture(fire, camera={"position": [0, 0, 99], "ortho_height": 16})[..., 0].astype(int)
    assert np.ptp(middle) > 50 and abs(np.diff(middle, 2)).mean() < 1
