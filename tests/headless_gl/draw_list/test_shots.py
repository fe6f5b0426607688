"""Holdouts, the shadows of smoke, solid text and bright edges. One unit is one pixel."""

import numpy as np
import pytest

import fxreel
from fxreel.effects.assets.models.model import face_normals
from helpers import close, decoded, emitter, extent, picture, save_image, sprite, stage

FACING = {"shape": "plane", "rotation": [90, 0, 0]}
LEFT_HALF = FACING | {"scale": 100, "position": [-50, 0, 0], "blend": "holdout"}
WALL = FACING | {"scale": 200, "position": [0, 0, -20]}
# The sun moves a shadow 1 to the right for each unit of depth.
SUN = {"sun": {"type": "directional", "direction": [1, 0, -1], "shadow": {"softness": 0}}}
PLAIN = {"detail": 0, "fade_edges": 0, "multiple_scattering": 0, "color": "white", "light_scale": 0}


def smoke(position, size, amount, **material):
    source = {"shape": {"type": "box", "size": size, "position": position}, "smoke": amount}
    box = {"position": position, "size": 48, "resolution": 48, "buoyancy": 0}
    return box | {"sources": [source], "material": PLAIN | material}


BEHIND = {
    "sprite": {"emitters": {"a": sprite(40, position=[0, 0, -9])}},
    "beam": {"beams": {"a": {"from": [-20, 0, -9], "to": [20, 0, -9], "width": 30}}},
    "fluid": {"fluids": {"a": smoke([0, 0, -20], [40, 40, 16], 0.5)}},
    "mesh": {"meshes": {"a": WALL}},
}


@pytest.mark.parametrize("kind", BEHIND)
def test_a_holdout_hides_what_is_behind_it_and_shows_the_background(kind):
    scene = {"time": 0.1, "background": "#204060", "meshes": {}} | BEHIND[kind]
    held = scene | {"meshes": scene["meshes"] | {"h": LEFT_HALF}}
    for transparent, empty in ((False, [32, 64, 96]), (True, 0)):
        whole, hidden = (picture(transparent=transparent, **each) for each in (scene, held))
        assert (whole[32, 20] != empty).any()
        close(hidden[:, :32], empty)
        close(hidden[:, 32:], whole[:, 32:], 1)
    del held["time"]
    [images] = fxreel.passes(stage(**held), ["depth", "emission"], frames=[10])
    assert images["depth"][32, 40, 3] and not any(each[:, :32].any() for each in images.values())


def test_a_holdout_stays_with_only_and_hides_nothing_in_front():
    output = {"size": [64, 64], "fps": 100, "only": ["e0", "e1"]}
    far, near = sprite(20, position=[0, 15, -9]), sprite(20, position=[0, -15, 9])
    frame = picture(far, near, meshes={"h": LEFT_HALF}, output=output)
    assert extent(frame[:32]) == (32, 7, 42, 27) and extent(frame[32:]) == (22, 5, 42, 25)


@pytest.mark.parametrize("blending", ["linear", "srgb"])
def test_a_catcher_darkens_the_background_by_the_share_of_light_that_is_lost(blending):
    block = FACING | {"scale": 16, "position": [-10, 0, 0]}
    scene = {
        "meshes": {"wall": WALL | {"blend": "shadow"}, "block": block},
        "lights": SUN | {"sky": {"type": "ambient", "intensity": 0.5}},
        "blending": blending,
    }
    frame, left = picture(background="white", **scene), 0.5 / (0.5 + 0.5**0.5)
    close(decoded(frame[28:36, 38:46]), left, 0.01)
    close(frame[:20], 255)
    clear = picture(transparent=True, **scene)
    close(
        clear[32, 42],
        [0, 0, 0, 255 * (1 - left if blending == "linear" else 1 - left ** (1 / 2.2))],
        2,
    )
    assert not clear[:20].any()
    for keys, casts in (({}, False), ({"cast_shadow": True}, True)):
        scene["meshes"]["block"] = block | {"blend": "holdout"} | keys
        assert picture(transparent=True, **scene)[32, 42].any() == casts


def test_a_holdout_has_no_look():
    with pytest.raises(fxreel.EffectError, match="color: does nothing with blend: holdout"):
        fxreel.load(stage(meshes={"h": LEFT_HALF | {"color": "red"}}))


@pytest.mark.parametrize("blend", ["opaque", "shadow"])
def test_a_fluids_shadow_is_the_exponential_of_its_depth(blend):
    def light(**material):
        fluids = {"a": smoke([-24, 0, 20], [20, 20, 4], 0.15, **material)}
        scene = {"meshes": {"wall": WALL | {"blend": blend}}, "lights": SUN, "fluids": fluids}
        return decoded(picture(time=0.1, background="white", blending="linear", **scene))[:, 48, 0]

    lit, passed = light(cast_shadow=False)[32], np.exp(-0.15 * 4 * 2**0.5)
    close(light()[[4, 32]] / lit, [1, passed], 0.015)
    close(light(opacity=0.5)[32] / lit, (1 + passed) / 2, 0.015)


def test_one_fluid_shades_another_and_not_itself_twice():
    below = smoke([16, 0, -20], [12, 12, 4], 0.1)
    above = smoke([-24, 0, 20], [30, 30, 4], 0.15)
    scene = {"time": 0.1, "blending": "linear", "lights": SUN}
    alone, shaded = (
        decoded(picture(fluids=each, **scene))[32, 48, 0]
        for each in ({"b": below}, {"a": above, "b": below})
    )
    close(shaded / alone, np.exp(-0.15 * 4 * 2**0.5), 0.03)
    scene["lights"] = {"sun": SUN["sun"] | {"shadow": False}}
    close(decoded(picture(fluids={"b": below}, **scene))[32, 48, 0], alone)


def test_sprites_cast_shadows_where_their_material_asks():
    def light(count, **material):
        puffs = sprite(20, "soft_disc", material, count=count, alpha=0.5, position=[-24, 0, 20])
        scene = {"meshes": {"wall": WALL | {"blend": "shadow"}}, "lights": SUN}
        return decoded(picture(puffs, background="white", blending="linear", **scene))[32, 48, 0]

    close(
        [light(1), light(1, cast_shadow=True), light(3, cast_shadow=True)], [1, 0.5, 0.125], 0.015
    )


@pytest.mark.parametrize(
    "sprites", [[], [sprite(1, position=[30, 30, 0])]], ids=["whole", "in slabs"]
)
def test_opacity_scales_a_fluids_picture_and_keeps_its_shading(sprites):
    def frame(opacity):
        fluids = {"a": smoke([0, 0, 0], 30, 0.4, opacity=opacity)}
        scene = {"fluids": fluids, "lights": SUN, "blending": "linear", "time": 0.1}
        return [
            decoded(picture(*sprites, background=each, **scene))[20:44, 20:44]
            for each in ("black", "white")
        ]

    (whole, _), (faded, on_white) = frame(1), frame([[0, 1], [0.2, 0]])
    close(faded, whole / 2, 0.01)
    close(on_white - faded, 0.5, 0.01)


WORD = {"type": "text", "text": "Oxa g8", "height": 30}


@pytest.mark.parametrize("keys", [{}, {"max_width": 100, "wrap": True, "align": "right"}], ids=str)
def test_solid_text_lies_exactly_where_particles_form_it(keys):
    solid = picture(meshes={"a": {"shape": WORD | keys, "lit": False}}, size=(160, 100))[..., 0]
    points = fxreel.simulate(stage(emitter(200_000, shape=WORD | keys)), 0).emitters["e0"].position
    counts = np.histogram2d(-points[:, 1], points[:, 0], (100, 160), [(-50, 50), (-80, 80)])[0]
    assert not counts[solid == 0].sum() > 0.01 * counts.sum() and counts[solid == 255].min() > 20
    close(counts.sum() / np.median(counts[solid == 255]), solid.sum() / 255, rtol=0.02)
    left, top, right, bottom = extent(solid[..., None])
    assert (right - left <= 100, bottom - top > 60) == (bool(keys),) * 2


@pytest.mark.parametrize("text", ["B", "Åß@", "سلام"])
def test_extruded_text_is_closed_and_faces_outwards(text):
    flat, deep = (
        fxreel.load(stage(meshes={"a": {"shape": WORD | {"text": text, "depth": depth}}}))
        .meshes["a"]
        .model
        for depth in (0, 3)
    )
    area, normals = (face_normals(each.vertices, each.triangles) / 2 for each in (flat, deep))
    assert area[2].min() >= 0
    close(normals.sum(axis=1), 0, 1e-6)
    volume = (normals * deep.vertices[:, deep.triangles[0]]).sum() / 3  # by the divergence theorem
    close(volume, 3 * area[2].sum(), rtol=1e-9)


def test_text_wraps_between_words_and_a_long_word_shrinks():
    def block(text):
        shape = WORD | {"text": text, "height": 1, "max_width": 4, "wrap": True}
        return fxreel.load(stage(meshes={"a": {"shape": shape}})).meshes["a"].shape

    assert [len(block(text).lettering.lines) for text in ("a b", "well-known word", "a\nb c")] == [
        1,
        3,
        2,
    ]
    assert (
        block("well-known word").fitted_height <= 1
        and block("incomprehensible").fitted_height < 0.5
    )


@pytest.mark.parametrize("blend", ["opaque", "additive"])
def test_a_bright_edge_is_as_smooth_as_a_white_one(blend):
    square = FACING | {"scale": 40, "rotation": [90, 0, 10], "lit": False, "blend": blend}
    white, bright = (
        picture(meshes={"a": square | {"intensity": each}}, blending="linear") for each in (1, 30)
    )
    assert len(np.unique(white)) == 5
    close(bright, white)
    soot = sprite(10, color="black", alpha=0.98, position=[0, 0, 9])
    dimmed = picture(soot, meshes={"a": square | {"intensity": 30, "order": -1}}, blending="linear")
    close(decoded(dimmed[32, 32]), 0.6, 0.01)


def test_a_mask_does_not_leak_at_a_spheres_pole():
    mask = save_image("half.png", [[[0, 0, 0]], [[255, 255, 255]]], 32)
    ball = {"shape": "sphere", "scale": 60, "rotation": [70, 0, 0], "blend": "additive"}
    frame = picture(meshes={"a": ball | {"mask": mask, "double_sided": False, "intensity": 8}})
    assert not frame[14:34, 24:40].any() and frame[61, 32].any()
