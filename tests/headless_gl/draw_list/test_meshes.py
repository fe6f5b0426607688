import numpy as np
import pytest

from helpers import close, decoded, emitter, extent, picture, save_image, sprite

RED, GREEN, BLUE, WHITE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [0, 0, 0]


def card(size=40, **settings):
    """An unlit square that faces the camera."""
    return {"shape": "plane", "rotation": [90, 0, 0], "scale": size, "lit": False} | settings


def shown(*meshes, emitters=(), **effect):
    return picture(*emitters, meshes={f"m{n}": mesh for n, mesh in enumerate(meshes)}, **effect)


@pytest.mark.parametrize("blending", ["linear", "srgb"])
def test_an_unlit_cube_has_its_size_and_colour(blending):
    cube = {
        "shape": "cube",
        "scale": [20, 10, 5],
        "position": [10, 5, 0],
        "lit": False,
        "color": "#3366cc",
    }
    pixels = shown(cube, blending=blending)
    assert extent(pixels) == (32, 22, 52, 32) and pixels[27, 40].tolist() == [51, 102, 204]


def test_keys_start_and_stop():
    mesh = card(
        [[0, 0], [2, 40]],
        start=0.5,
        stop=1.5,
        color=[[0, "red"], [2, "blue"]],
        intensity=[[0, 0], [1, 1]],
    )
    assert not shown(mesh, time=0.49).any() and not shown(mesh, time=1.5).any()
    assert extent(shown(mesh | {"color": "white"}, time=1)) == (22, 22, 42, 42)
    close(shown(mesh, time=1)[32, 32], [127.5, 0, 127.5], 0.6)
    close(decoded(shown(mesh | {"color": "white"}, time=0.5)[32, 32]), 0.5, 0.005)


@pytest.mark.parametrize("blend", ["opaque", "alpha", "additive"])
def test_edges_are_anti_aliased(blend):
    row = shown(card(20, position=[0.5, 0, 0], blend=blend))[32, :, 0]
    close(row[[21, 22, 23, 41, 42, 43]], [0, 127.5, 255, 255, 127.5, 0], 0.6)


def test_textures_uv_keys_layers_and_masks():
    name = save_image("a.png", [[RED, GREEN], [BLUE, WHITE]], 32)

    def corners(**settings):
        return shown(card(64, **settings), time=1)[[16, 16, 48, 48], [16, 48, 16, 48]].tolist()

    assert corners(texture=name) == [RED, GREEN, BLUE, WHITE]
    assert corners(texture=name, offset=[[0, [0, 0]], [2, [1, 0]]]) == [GREEN, RED, WHITE, BLUE]
    assert corners(texture=name, tiling=[[0, [1, 1]], [2, [0, 0]]]) == [BLUE] * 4
    layers = [{"texture": name}, {"texture": name, "scroll": [0, 0.5]}]
    assert corners(layers=layers) == [BLACK, GREEN, BLACK, GREEN]
    mask = save_image("mask.png", [[WHITE, BLACK]], 32)
    assert corners(texture=name, mask=mask, offset=[0.5, 0]) == [GREEN, BLACK, WHITE, BLACK]


def test_blended_meshes_are_sorted_among_sprites_and_hidden_by_opaque_ones():
    def glass(color, z, **settings):
        return card(blend="alpha", alpha=0.5, color=color, position=[0, 0, z], **settings)

    puffs = [sprite(color="lime", alpha=0.5, position=[0, 0, z]) for z in (2, 4)]
    wall, behind = card(color="black"), glass("white", -1)
    pixels = shown(glass("red", 3), glass("blue", 1), wall, behind, emitters=puffs)
    close(pixels[32, 32], 255 * np.array([1 / 4, 1 / 2 + 1 / 8, 1 / 16]), 0.6)
    close(shown(glass("red", 3), glass("blue", 1, order=1))[32, 32], [63.75, 0, 127.5], 0.6)
    close(
        shown(card(blend="additive", alpha=0.2), background="#000080")[32, 32], [51, 51, 179], 0.6
    )
    box = {"shape": "cube", "scale": 20, "blend": "alpha", "alpha": 0.5, "lit": False}
    close(shown(box)[32, 32], 255 * 0.75, 0.6)  # its back and its front


def test_the_rim_follows_the_fresnel_formula():
    ball = {
        "shape": "sphere",
        "scale": 60,
        "lit": False,
        "color": "black",
        "rim": {"power": 2, "intensity": 0.8},
    }
    x = (np.arange(6, 58) - 31.5) / 30
    rim = (1 - np.sqrt(1 - x * x)) ** 2
    close(decoded(shown(ball, blending="linear")[32, 6:58, 0]), 0.8 * rim, 0.01)
    bubble = ball | {
        "color": "white",
        "blend": "additive",
        "rim": {"power": 2, "intensity": 0, "fade": 1},
    }
    close(decoded(shown(bubble, blending="linear")[32, 6:58, 0]), 2 * rim, 0.02)


def test_wireframe_shows_edges_but_not_diagonals():
    expected = np.zeros((64, 64))
    expected[12:52, 12:52], expected[14:50, 14:50] = 255, 0
    close(shown(card(wireframe=4))[..., 0], expected)
    close(shown(card(wireframe=True))[32, 12, 0], 127.5, 0.6)


def test_mesh_particles_are_instanced_scaled_tinted_and_tumble():
    row = {"type": "line", "length": 40, "mode": "spread"}
    cubes = emitter(
        3, shape=row, size=4, color="red", mesh={"shape": "cube", "lit": False, "scale": [2, 1, 1]}
    )
    pixels = picture(cubes)
    assert extent(pixels) == (8, 30, 56, 34) and pixels.sum() == 3 * 8 * 4 * 255
    cubes["mesh"] |= {"rotation": [0, 0, 90]}
    assert extent(picture(cubes)) == (10, 28, 54, 36)

    # Seen from a random direction, a convex body covers a quarter of its surface.
    many = emitter(
        100,
        shape=row | {"length": 1584},
        size=8,
        mesh={"shape": "cube", "lit": False, "tumble": 360},
    )
    still, turned, round_again = (
        picture(many, time=t, size=(1600, 16)).mean(axis=2).sum() / 255 for t in (0, 0.4, 1)
    )
    close([still, round_again], 6400)
    close(turned, 100 * 6 * 64 / 4, rtol=0.05)


def test_meshes_hide_particles_and_trails_with_smooth_edges():
    wall = card(20, color="black", position=[0.5, 0, 0])
    close(
        shown(wall, emitters=[sprite(60, position=[0, 0, -1])])[32, 21:24, 0], [255, 127.5, 0], 0.6
    )
    assert shown(wall, emitters=[sprite(60, position=[0, 0, 1])])[32, 32, 0] == 255
    flying = emitter(
        size=9, position=[-30, 0, -1], velocity=[60, 0, 0], trail={"length": 1, "alpha": 1}
    )
    assert (shown(wall, emitters=[flying], time=1)[32, [12, 32], 0] > 200).tolist() == [True, False]


def test_a_sprite_that_lies_on_a_mesh_shows():
    ground = {"shape": "plane", "scale": 50, "lit": False, "color": "black"}
    decal = sprite(8, material={"facing": "fixed", "normal": [0, 1, 0]})
    camera = {"position": [0, 4, 12]}
    close(shown(ground, emitters=[decal], camera=camera)[28:38, 20:44], 255)


@pytest.mark.parametrize(("gap", "share"), [(1, 0.25), (3, 0.75), (9, 1)])
def test_soft_particles_fade_with_the_gap(gap, share):
    puff = sprite(position=[0, 0, gap], material={"soft": 4})
    close(shown(card(color="black"), emitters=[puff])[32, 32], 255 * share, 0.7)


def test_distortion_bends_only_what_was_drawn_before():
    ramp = {"type": "gradient", "color": [[0, "black"], [1, "white"]], "runs": "right"}
    lens = sprite(40, alpha=0.5, material={"distortion": 0.5})
    x = np.arange(64) - 31.5
    expected = 255 * (32 + np.where(abs(x) < 20, 0.75 * x, x)) / 64
    close(picture(lens, background=ramp)[32, :, 0], expected, 0.7)
    block = sprite(12, material={"order": -1})
    assert extent(picture(lens, block)) == (24, 24, 40, 40)
    assert extent(picture(lens, sprite(12))) == (26, 26, 38, 38)


def test_outline_and_highlight_follow_what_shows():
    marked = card(
        20,
        color="blue",
        outline={"width": 3, "color": [[0, "lime"], [1, "red"]]},
        highlight={"alpha": [[0, 0], [1, 0.4]]},
    )
    pixels = shown(marked, time=1)
    assert pixels[32, 18:23].tolist() == [BLACK, RED, RED, RED, [102, 102, 255]]
    assert pixels[19, 19].tolist() == BLACK and pixels[20, 20].tolist() == RED  # round corners
    cover = card(64, color="lime", position=[32, 0, 5])
    assert shown(marked, cover, time=1)[32, [31, 33, 38]].tolist() == [[102, 102, 255], RED, GREEN]


def flat(time=0, size=(64, 64), **sprites):
    return picture(sprites=sprites, time=time, size=size)


def test_2d_sprites_are_centred_half_the_frame_high_and_layered():
    wide = save_image("a.png", [[RED, GREEN]], 16)
    pixels = flat(a={"texture": wide}, size=(100, 40))
    assert extent(pixels) == (30, 10, 70, 30) and pixels[20, [30, 69]].tolist() == [RED, GREEN]
    assert extent(
        flat(a={"height": 0.25, "position": [0.25, 0.125], "stretch": [0.5, 1], "angle": 90})
    ) == (40, 20, 56, 28)
    assert flat(a={"texture": wide, "angle": 90})[[20, 44], 32].tolist() == [GREEN, RED]
    assert flat(z={"color": "red"}, a={"color": "blue"})[32, 32].tolist() == BLUE
    assert flat(z={"color": "red", "order": 1}, a={"color": "blue"})[32, 32].tolist() == RED
    tinted = {
        "a": {"intensity": 0.4},
        "b": {"color": "yellow", "blend": "multiply"},
        "c": {"color": "red", "alpha": 0.2, "blend": "additive"},
    }
    assert flat(**tinted)[32, 32].tolist() == [153, 102, 0]
    assert not flat(a={"start": 1}).any()


def test_the_sample_rectangle_slides_under_a_still_mask():
    name, mask = (
        save_image("a.png", [[RED, GREEN], [BLUE, WHITE]], 32),
        save_image("m.png", [[WHITE, BLACK]], 32),
    )
    sliding = {
        "texture": name,
        "mask": mask,
        "rect": [[0, [0, 0, 0.5, 0.5]], [2, [1, 1, 0.5, 0.5]]],
    }
    assert [flat(t, a=sliding)[32, [24, 40]].tolist() for t in (0, 1, 2)] == [
        [c, BLACK] for c in (BLUE, GREEN, BLUE)
    ]


def test_fisheye_wraps_the_texture_on_a_ball():
    ramp = save_image("a.png", np.tile(np.arange(256), (256, 1)))
    x = (np.arange(4, 60) - 31.5) / 32
    close(
        flat(a={"texture": ramp, "height": 1, "fisheye": 1})[32, 4:60, 0],
        127.5 + 256 * np.arcsin(x) / np.pi,
        1,
    )


@pytest.mark.parametrize("fill", [0, 0.1, 0.25, 0.4, 0.5, 0.7, 0.9, 1])
def test_fill_runs_clockwise_from_the_top(fill):
    pixels = flat(a={"height": 1, "fill": fill, "mask": "disc"})[..., 0]
    x, y = np.meshgrid(np.arange(64) - 31.5, 31.5 - np.arange(64))
    turn = np.arctan2(x, y) / (2 * np.pi) % 1
    clear = (abs(turn - fill) > 0.02) & (abs(np.hypot(x, y) - 20) < 10)
    close(pixels[clear], 255 * (turn < fill)[clear])
    close(pixels.sum() / 255, fill * np.pi * 32**2, 6)


def test_alpha_alone_blends_a_mesh_and_outlines_follow_its_mask():
    close(shown(card(alpha=0.4))[32, 32], 102, 0.6)
    pixels = shown(card(alpha=0.5, mask="disc", outline={"color": "red"}))
    assert pixels[[32, 13], [10, 13]].tolist() == [RED, BLACK]
    assert not shown(card(alpha=0, outline={})).any()


def test_distortion_beside_depth_write():
    block = sprite(12, material={"order": -1, "depth_write": True})
    assert extent(picture(sprite(40, material={"distortion": 0.25}), block)) == (24, 24, 40, 40)


def test_a_layers_life_is_the_clip_if_the_mesh_never_stops():
    layer = {
        "texture": save_image("a.png", [[RED, GREEN]], 32),
        "offset": {"over_life": [[0, 0], [1, 1]]},
    }
    assert shown(card(64, layers=[layer]), time=50)[32, 16].tolist() == GREEN


def test_multiplied_sprites_tint_meshes_frame_after_frame():
    stain = sprite(color="red", position=[0, 0, 1], material={"blend": "multiply"})
    assert shown(card(), emitters=[stain], water={"height": -30})[32, 32].tolist() == RED
