import numpy as np
import pytest

from fxreel.effects.assets import textures
from helpers import close, emitter, extent, picture, save_image, sprite

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]


def frame_at(time, size=40, **flipbook):
    sheet = save_image("sheet.png", [[RED, GREEN], [BLUE, WHITE]], 16)
    book = sprite(size, sheet, lifetime=1, material={"flipbook": {"grid": [2, 2]} | flipbook})
    block = picture(book, time=time)[
        32 - size // 2 : 32 + size // 2, 32 - size // 2 : 32 + size // 2
    ]
    close(block, block[0, 0], 1)  # no neighbouring cell bleeds in
    return block[0, 0].tolist()


def test_flipbooks_play_over_life_or_at_a_rate():
    assert [frame_at(t) for t in (0, 0.25, 0.6, 0.99)] == [RED, GREEN, BLUE, WHITE]
    assert [frame_at(t, frames=3, cycles=2) for t in (0.4, 0.5, 0.7)] == [BLUE, RED, GREEN]
    assert [frame_at(t, fps=10) for t in (0.1, 0.3, 0.4)] == [GREEN, WHITE, RED]
    assert [frame_at(0.3, size) for size in (2, 6)] == [GREEN, GREEN]


def test_flipbooks_blend_but_not_back_to_the_start():
    close(frame_at(0.05, interpolate=True), [204, 51, 0], 1)
    assert frame_at(0.95, interpolate=True) == WHITE
    close(frame_at(0.35, interpolate=True, fps=10), [255, 127.5, 127.5], 1)


def row_of(material):
    shape = {"type": "line", "length": 792, "mode": "spread"}
    return picture(emitter(100, size=8, shape=shape, material=material), size=(800, 8))[4, 4::8]


def test_flipbooks_start_at_random():
    sheet = save_image("sheet.png", [[RED, GREEN], [BLUE, WHITE]], 8)
    colors = row_of({"texture": sheet, "flipbook": {"grid": [2, 2], "random_start": True}})
    assert np.unique(colors, axis=0).tolist() == [BLUE, GREEN, RED, WHITE]


def layered(*layers, time=0, **material):
    return picture(
        emitter(size=64, lifetime=2, material={"layers": list(layers)} | material), time=time
    )


def test_layers_multiply_colour_and_alpha_with_gain():
    first = {"texture": save_image("a.png", [[[255, 102, 51, 204]]])}
    second = {"texture": save_image("b.png", [[[102, 255, 255, 102]]], 4)}
    close(layered(first, second)[9, 9], np.array([102, 102, 51]) * 0.8 * 0.4, 0.6)
    close(layered(first, second | {"gain": 2})[9, 9], np.array([204, 204, 102]) * 0.64, 0.6)
    close(layered(first | {"gain": 1.5})[9, 9], [255, 153, 76.5], 0.6)  # alpha stops at 1
    close(layered(*[first] * 4)[9, 9], 255 * (np.array([1, 0.4, 0.2]) * 0.8) ** 4, 0.6)


@pytest.mark.parametrize(
    ("placing", "time", "expected"),
    [
        ({}, 0, [RED, GREEN, BLUE, WHITE]),
        ({"offset": [0.5, 0]}, 0, [GREEN, RED, WHITE, BLUE]),
        ({"scroll": [0, 0.5]}, 1, [BLUE, WHITE, RED, GREEN]),
        ({"tiling": 0.5}, 0, [BLUE] * 4),
        ({"tiling": [3, 1]}, 0, [GREEN, RED, WHITE, BLUE]),
        ({"offset": {"over_life": [[0, [0, 0]], [1, [1, 1]]]}}, 1, [WHITE, BLUE, GREEN, RED]),
        ({"tiling": {"over_life": [[0, [1, 1]], [1, [0, 1]]]}}, 1, [RED, RED, BLUE, BLUE]),
    ],
)
def test_layers_tile_offset_and_scroll(placing, time, expected):
    layer = {"texture": save_image("a.png", [[RED, GREEN], [BLUE, WHITE]], 32)} | placing
    assert layered(layer, time=time)[[16, 16, 48, 48], [16, 48, 16, 48]].tolist() == expected


def test_a_positive_v_scroll_moves_the_pattern_down():
    layer = {"texture": "disc", "scroll": [0, 0.25]}
    close(layered(layer, time=1), np.roll(layered(layer), 16, axis=0), 1)


def test_each_particle_gets_its_own_offset():
    layer = {"texture": "noise", "tiling": 0.1}
    assert (
        row_of({"layers": [layer]}).std()
        < 1
        < 20
        < row_of({"layers": [layer | {"random_offset": True}]}).std()
    )


@pytest.mark.parametrize("hidden", [[0, 0, 0, 255], [255, 255, 255, 0]])
def test_the_mask_fades_where_dark_or_clear_and_does_not_scroll(hidden):
    mask = save_image("mask.png", [[[255] * 4, hidden]], 32)
    layers = [{"texture": "square", "scroll": [0.5, 0]}]
    pixels = picture(
        emitter(size=64, material={"layers": layers, "mask": mask}), time=1, background="red"
    )
    assert pixels[32, [16, 48]].tolist() == [WHITE, RED]


def test_erosions_bare_keys_run_over_the_effects_time():
    def eroded(erosion):
        return picture(sprite(60, "soft_disc", lifetime=9, material={"erosion": erosion}), time=1)

    close(eroded([[0, 0], [2, 1]]), eroded(0.5))


def test_erosion_eats_faint_texels_first():
    def profile(time):
        material = {"erosion": {"over_life": [[0, 0], [1, 1]]}, "erosion_softness": 0.2}
        return (
            picture(sprite(60, "soft_disc", lifetime=1, material=material), time=time)[32, :, 0]
            / 255
        )

    whole = picture(sprite(60, "soft_disc"))[32, :, 0] / 255
    close(profile(0), whole)
    close(profile(0.5), whole * np.clip((whole - 0.4) / 0.2, 0, 1), 0.01)
    assert profile(0.99).max() < 0.07


@pytest.mark.parametrize("name", textures.BUILT_IN)
def test_built_in_textures_have_no_square_edge_and_noises_tile(name):
    alpha = picture(sprite(256, name), size=(256, 256))[..., 0]
    assert alpha.max() > 170
    if name.startswith("noise"):
        for seam, inside in (
            (alpha[0] - alpha[-1], np.diff(alpha, axis=0)),
            (alpha[:, 0] - alpha[:, -1], np.diff(alpha)),
        ):
            assert abs(seam).mean() < 2 * abs(inside).mean()
    elif name == "slash":  # for ribbons, so its head is cut off
        assert alpha[:, [0, -1]].max() <= 4
    elif name not in ("square", "disc"):
        assert max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) <= 4


def ribbon(time=1, material=None, motion=None, **trail):
    """A particle that has flown from x = -30 to 30; its own sprite is hidden."""
    trail = {"length": 1, "alpha": 1, "texture": "square"} | trail
    trail = {key: value for key, value in trail.items() if value is not None}
    flying = emitter(
        size=10,
        position=[-30, 0, 0],
        velocity=[60, 0, 0],
        stretch=0,
        material=material or {},
        trail=trail,
    )
    return picture(flying | (motion or {}), time=time, background="#000040")


def test_a_trail_has_its_length_width_and_colours():
    assert extent(ribbon(length=0.5, width=2)) == (32, 22, 62, 42)
    along = (61.5 - np.arange(3, 61)) / 60
    pixels = ribbon(
        color=[[0, "red"], [1, "lime"]],
        alpha=[[0, 1], [1, 1]],
        intensity=0.5,
        material={"intensity": 2},
    )
    close(pixels[32, 3:61], 255 * np.c_[1 - along, along, 0 * along], 1)
    tapered = ribbon(width=[[0, 3], [1, 1]], texture=None)[:, 3:61, 0].sum(axis=0) / 255
    close(tapered, (30 - 20 * along) * 8 / 15, rtol=0.02)  # the mean of the soft band is 8/15
    close(ribbon(alpha=None)[32, 3:61, 0], 255 * (1 - along), 1)


def test_a_trail_has_its_own_texture_and_blend():
    stripes = save_image("a.png", [[RED], [GREEN]], 32)
    assert ribbon(texture=stripes)[32, [47, 17]].tolist() == [RED, GREEN]
    assert ribbon(texture=stripes, tiling=2)[32, [54, 39, 24, 9]].tolist() == [RED, GREEN] * 2
    assert ribbon(color="red", blend="additive")[32, 32].tolist() == [255, 0, 64]
    assert ribbon(color="black", material={"blend": "multiply"})[32, 32].tolist() == [0, 0, 0]


def test_a_trails_joins_have_no_gap_or_overlap():
    wall = {"type": "plane", "position": [0, -15, 0], "bounce": 1}
    motion = {"position": [-25, 10, 0], "velocity": [50, -50, 0], "colliders": [wall]}
    red = ribbon(motion=motion, segments=4, alpha=0.5)[..., 0]
    assert red.max() == 128
    close(red[42:52, 31:33], 128, 1)
    assert not ribbon(motion=motion, segments=1)[42:52, 31:33, 0].any()


def test_a_thin_trail_keeps_its_light_and_a_still_one_draws_nothing():
    close(ribbon(width=0.03, texture=None)[:, 10:50, 0].sum(axis=0) / 255, 0.3 * 8 / 15, rtol=0.06)
    assert not ribbon(motion={"velocity": [0, 0, 0]})[..., 0].any()


def test_an_eroded_sprite_keeps_its_light_when_tiny():
    def light(size):
        return picture(sprite(size, "soft_disc", material={"erosion": 0.5})).sum() / size**2

    close(light(1.5), light(48), rtol=0.03)


def test_a_trail_is_as_wide_as_its_sprite_appears():
    assert extent(ribbon(material={"pixel_size": {"max": 4}}))[1::2] == (30, 34)
