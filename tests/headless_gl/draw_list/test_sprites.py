import numpy as np
import pytest

import fxreel
from fxreel.effects.assets import textures
from fxreel.headless_gl.draw_list.sprites import half_resolution
from fxreel.headless_gl.gl.batches import sprites as gl_sprites
from helpers import close, decoded, emitter, encoded, extent, picture, save_image, sprite, stage

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
EYE = {"position": [0, 0, 32], "fov": 90}  # at depth 32, one unit is one pixel


@pytest.fixture
def quads_only(monkeypatch):
    def switch():
        monkeypatch.setattr(gl_sprites, "need_quads", lambda batch, *_: np.ones(batch.count, bool))

    return switch


@pytest.mark.parametrize("blending", ["linear", "srgb"])
def test_every_opaque_level_comes_out_as_written(blending):
    ramp = {"keys": [[0, "black"], [0.255, "white"]]}
    row = sprite(4, emit={"bursts": [{"count": 1, "interval": 0.001, "cycles": 256}]}, color=ramp)
    row["position"] = {"keys": [[0, [-510, 0, 0]], [0.255, [510, 0, 0]]]}
    assert picture(row, time=1, size=(1024, 8), blending=blending)[4, 1::4, 0].tolist() == list(
        range(256)
    )
    assert picture(sprite(color="#336699"), blending=blending)[32, 32].tolist() == [51, 102, 153]


def test_x_is_right_and_y_is_up():
    assert extent(picture(sprite(10, position=[10, 20, 0]))) == (37, 7, 47, 17)


def test_size_in_perspective_with_attenuation_and_clamped():
    def width(depth, **material):
        left, _, right, _ = extent(
            picture(sprite(12, position=[0, 0, 32 - depth], material=material), camera=EYE)
        )
        return right - left

    assert [width(16), width(32), width(64)] == [24, 12, 6]
    assert width(32, attenuation=[0, 0, 1]) == 64 * 12 / 32
    assert width(32, attenuation=[1024, 8, 1]) == 64 * 12 / 48
    assert [width(32, pixel_size={"min": 20}), width(32, pixel_size={"max": 8})] == [20, 8]
    assert width(32, attenuation=[0, 0, 1], pixel_size={"max": 18}) == 18


def test_keyed_cameras():
    def seen(**camera):
        return extent(picture(sprite(8, position=[8, 0, 0]), time=1, camera=EYE | camera))

    slide = {
        "position": [[0, [0, 0, 32]], [2, [16, 0, 32]]],
        "look_at": [[0, [0, 0, 0]], [2, [16, 0, 0]]],
    }
    assert seen(**slide) == (28, 28, 36, 36)
    assert seen(fov=[[0, 90], [1, 2 * np.degrees(np.arctan(0.5))]]) == (40, 24, 56, 40)
    assert seen(ortho_height=[[0, 64], [2, 192]]) == (34, 30, 38, 34)
    assert seen(up=[[0, [0, 1, 0]], [1, [1, 0, 0]]]) == (28, 20, 36, 28)
    assert seen(position=[0, 32, 0], up=[0, 0, -1]) == (36, 28, 44, 36)


@pytest.mark.parametrize("texture", ["square", "smoke"])
@pytest.mark.parametrize("size", [10, 900])
def test_only_sprites_between_near_and_far_are_drawn(texture, size):
    def shown(z):
        return picture(
            sprite(size, texture, position=[0, 0, z]), camera=EYE | {"near": 5, "far": 50}
        ).any()

    assert [shown(z) for z in (40, 32, 28, 26, -17, -19)] == [
        False,
        False,
        False,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize("size", [40, 254, 700])
@pytest.mark.parametrize("x", [0.3, -44.7])
def test_soft_disc_follows_its_formula_at_any_size_also_from_off_screen(size, x):
    right, down = np.meshgrid(np.arange(64) - 31.5 - x, np.arange(64) - 31.5)
    expected = 255 * np.maximum(1 - (right**2 + down**2) / (size / 2) ** 2, 0) ** 2
    close(picture(sprite(size, "soft_disc", position=[x, 0, 0]))[..., 0], expected, 0.6)


@pytest.mark.parametrize("texture", [*textures.COMPUTED, "smoke"])
def test_points_and_quads_give_the_same_picture(texture, quads_only):
    crowd = sprite({"min": 0.2, "max": 12}, texture, count=300, shape={"type": "box", "size": 80})
    crowd |= {"color": {"min": [0, 0, 0, 0], "max": "white"}, "angle": {"min": 0, "max": 360}}
    points = picture(crowd)
    quads_only()
    assert points.max() > 60
    close(picture(crowd), points, 1)


def test_hard_edges_are_covered_by_area():
    row = picture(sprite(10, position=[0.25, 0, 0]))[32, 26:39, 0]
    close(row, 255 * np.array([0, 0.75, *[1] * 9, 0.25, 0]), 0.6)
    for shape, area in ((sprite(30, "disc"), np.pi * 225), (sprite(30, angle=20), 900)):
        pixels = picture(shape)[..., 0]
        close(pixels.sum() / 255, area, rtol=0.003)
        assert ((pixels > 20) & (pixels < 235)).sum() > 50


@pytest.mark.parametrize("texture", [*textures.COMPUTED, "smoke", "star"])
def test_a_sprites_light_is_the_same_at_any_size_and_place(texture):
    def light(size, x, y):
        # As bright as it can be without clipping, so that rounding does not blur the sum.
        gain = 0.9 / min(size * size, 1)
        dot = sprite(
            size, texture, position=[x, y, 0], material={"blend": "additive", "intensity": gain}
        )
        return decoded(picture(dot, blending="linear")[..., 0]).sum() / (gain * size * size)

    sums = [
        light(size, x, y)
        for size in (0.05, 0.7, 2, 3, 5)
        for x, y in ((0, 0), (0.5, 0.5), (0.3, 0))
    ]
    # At five pixels an image is plain trilinear filtering, which is rough on a peak such as a star.
    close(sums, light(48, 0, 0), rtol=0.1 if texture in textures.COMPUTED else 0.15)
    close(sums[:9], light(48, 0, 0), rtol=0.03)


def test_a_hairline_keeps_its_light():
    for x in (0, 0.25, 0.5):
        line = sprite(40, stretch=[0.01, 1], position=[x, 0, 0])
        close(picture(line)[..., 0].sum() / 255, 0.4 * 40, rtol=0.03)


@pytest.mark.parametrize("blending", ["linear", "srgb"])
def test_blend_modes(blending):
    into, out_of = (
        (decoded, encoded) if blending == "linear" else (lambda c: c / 255, lambda c: 255 * c)
    )
    source, behind, alpha = into(np.array([153, 51, 0])), into(np.array([51, 102, 204])), 0.25
    for blend, expected in {
        "alpha": 2 * source * alpha + behind * (1 - alpha),
        "additive": 2 * source * alpha + behind,
        "premultiplied": np.minimum(2 * source + behind * (1 - alpha), 1),
        "multiply": behind * (2 * source * alpha + 1 - alpha),
    }.items():
        front = sprite(color="#993300", alpha=alpha, material={"blend": blend, "intensity": 2})
        close(
            picture(front, background="#3366cc", blending=blending)[32, 32], out_of(expected), 0.6
        )


def test_faint_sprites_add_up_in_floating_point():
    faint = sprite(count=5000, alpha=0.0001, material={"blend": "additive"})
    close(picture(faint)[32, 32], 127.5, 0.6)


def test_sorting_runs_across_emitters_textures_and_blend_modes():
    def stack(depths, **settings):
        times = {"bursts": [{"count": 1, "interval": 0.01, "cycles": 2}]}
        return sprite(
            40,
            emit=times,
            position=[[0, [0, 0, depths[0]]], [0.01, [0, 0, depths[1]]]],
            alpha=0.5,
            **settings,
        )

    layers = [
        stack([5, 1], color="red", texture="disc"),
        stack([0, 6], texture=save_image("green.png", [[GREEN]])),
        stack([2, 7], color="blue", material={"blend": "multiply"}),
        stack([3, 4], color="gray", material={"blend": "additive", "sort": True}),
    ]
    expected = np.zeros(3)
    for step in ["green", "red", "tint", "add", "add", "red", "green", "tint"]:
        if step == "tint":
            expected *= [0.5, 0.5, 1]
        else:
            expected = (
                expected + 64
                if step == "add"
                else (expected + {"red": RED, "green": GREEN}[step]) / 2
            )
    close(picture(*layers, time=0.1)[32, 32], expected, 0.6)


def test_order_ties_and_additive_last():
    def middle(*emitters):
        return picture(*emitters, time=0.1)[32, 32].tolist()

    near, far = sprite(color="red", position=[0, 0, 9]), sprite(color="blue")
    assert middle(near, far) == middle(far, near) == RED
    assert middle(near, sprite(color="blue", material={"order": 1})) == BLUE
    assert middle(sprite(color="red"), far) == BLUE  # by name
    # By birth.
    assert middle(sprite(emit={"rate": 20}, color=[[0.05, "red"], [0.1, "lime"]])) == GREEN
    assert middle(sprite(color="blue", material={"blend": "additive"}), near) == [255, 0, 255]


@pytest.mark.parametrize("company", [[], [sprite(4, position=[25, 25, 0])]])
def test_depth_write_hides_what_is_drawn_later_and_behind(company):
    def shot(z, depth_write):
        ball = sprite(20, "disc", color="red", material={"depth_write": depth_write})
        glow = sprite(30, color="blue", position=[0, 0, z], material={"blend": "additive"})
        pixels = picture(ball, glow, *company)
        return pixels[32, 32].tolist(), pixels[23, 23].tolist()

    assert shot(-5, True) == (RED, BLUE)
    assert shot(5, True) == shot(-5, False) == ([255, 0, 255], BLUE)


def corners(pixels):
    return pixels[[20, 20, 43, 43], [20, 43, 20, 43]].tolist()


def test_a_texture_stands_upright_and_turns_anticlockwise():
    name = save_image("a.png", [[RED, GREEN], [BLUE, WHITE]], 16)
    assert corners(picture(sprite(48, name))) == [RED, GREEN, BLUE, WHITE]
    assert corners(picture(sprite(48, name, angle=90))) == [GREEN, WHITE, RED, BLUE]
    assert corners(picture(sprite(48, name, spin=180), time=0.5)) == [GREEN, WHITE, RED, BLUE]
    assert corners(picture(sprite(48, name, stretch=[-1, 1]))) == [GREEN, RED, WHITE, BLUE]
    assert extent(picture(sprite(10, stretch=[3, 1], angle=90))) == (27, 17, 37, 47)


def test_a_texture_at_its_own_size_is_copied_exactly():
    texels = np.random.default_rng(0).integers(0, 256, (20, 20, 3))
    close(picture(sprite(20, save_image("a.png", texels)), blending="linear")[22:42, 22:42], texels)


def test_mipmaps_average_light_and_transparent_texels_leave_no_fringe():
    checks = np.indices((256, 256)).sum(axis=0) % 2 * 255
    close(
        picture(sprite(13, save_image("a.png", checks)), blending="linear")[28:36, 28:36],
        encoded(0.5),
        1,
    )
    half = save_image("b.png", [[[255, 255, 255, 255], [0, 0, 0, 0]]])
    close(picture(sprite(40, half), background="white"), 255)


def test_a_premultiplied_file_is_not_multiplied_again():
    glow = sprite(
        texture=save_image("a.png", [[[100, 0, 0, 51]]]), material={"blend": "premultiplied"}
    )
    close(picture(glow, background="blue")[32, 32], [100, 0, 204], 0.6)


def test_each_particle_chooses_a_texture():
    names = [save_image("r.png", [[RED]]), save_image("g.png", [[GREEN]], 8), "square"]
    row = sprite(
        4, {"choose": names}, count=150, shape={"type": "line", "length": 596, "mode": "spread"}
    )
    colors, counts = np.unique(picture(row, size=(600, 8))[4, 2::4], axis=0, return_counts=True)
    assert colors.tolist() == [GREEN, RED, WHITE]
    assert counts.min() > 30


def test_facing_velocity_points_and_streaks_behind():
    name = save_image("a.png", [[RED], [BLUE]], 8)
    flying = sprite(8, name, velocity=[40, 0, 0], material={"facing": "velocity", "streak": 0.5})
    pixels = picture(flying)
    assert extent(pixels) == (8, 28, 36, 36)
    assert pixels[32, [10, 33]].tolist() == [BLUE, RED]
    assert extent(picture(flying | {"velocity": [0, 0, 40]})) == (28, 28, 36, 36)


def test_upright_and_fixed_quads_are_foreshortened():
    above = {"position": [0, 100 * np.sin(np.pi / 3), 50], "ortho_height": 64}
    assert extent(picture(sprite(40), camera=above)) == (12, 12, 52, 52)
    assert extent(picture(sprite(40, material={"facing": "upright"}), camera=above)) == (
        12,
        22,
        52,
        42,
    )
    beside = {"position": [90, 0, 0], "ortho_height": 64}
    assert extent(picture(sprite(40, material={"facing": "upright"}), camera=beside)) == (
        12,
        12,
        52,
        52,
    )
    turned = {"facing": "fixed", "normal": [np.sqrt(3), 0, 1]}
    assert extent(picture(sprite(40, material=turned))) == (22, 12, 42, 52)


def test_a_fixed_quad_is_drawn_in_true_perspective():
    floor = sprite(
        32, "soft_disc", position=[0, -12, 0], material={"facing": "fixed", "normal": [0, 1, 0]}
    )
    right, down = np.meshgrid(np.arange(64) - 31.5, np.arange(33, 64) - 31.5)
    depth = 12 * 32 / down  # where each pixel's ray meets the floor
    expected = np.maximum(1 - ((right * depth / 32) ** 2 + (depth - 32) ** 2) / 256, 0) ** 2
    close(picture(floor, camera=EYE)[33:, :, 0], 255 * expected, 0.7)


@pytest.mark.parametrize("blending", ["linear", "srgb"])
@pytest.mark.parametrize(
    ("texture", "size", "alpha"),
    [("soft_disc", 162, 1), ("soft_disc", 60, 0.1), ("glow", 160, 0.1)],
)
def test_half_size_drawing_stays_within_two_levels(monkeypatch, blending, texture, size, alpha):
    size *= 1.5 if blending == "linear" else 1  # just large enough to be drawn that way
    heap = sprite(
        size, texture, count=150, alpha=alpha, shape={"type": "box", "size": [200, 150, 9]}
    )
    heap |= {"color": {"min": "black", "max": "white"}, "position": [-70, 0, 0]}
    quick = picture(heap, size=(301, 201), blending=blending)
    monkeypatch.setattr(half_resolution, "MIN_OVERDRAW", np.inf)
    full = picture(heap, size=(301, 201), blending=blending)
    assert 0 < abs(quick - full).max() <= 2


def test_tile_order_does_not_change_the_picture(monkeypatch):
    dust = sprite(
        2,
        count=3000,
        shape={"type": "box", "size": 90},
        color={"min": "black", "max": "gray"},
        material={"blend": "additive"},
    )
    plain = picture(dust)
    monkeypatch.setattr(gl_sprites, "TILED_FROM", 1)
    close(picture(dust), plain, 1)


@pytest.mark.parametrize("angle", [0, 45])
def test_an_edge_on_quad_keeps_its_length_and_its_light(angle):
    sliver = sprite(
        30, angle=angle, material={"facing": "fixed", "normal": [0, 1, 0.02], "intensity": 2}
    )
    pixels = picture(sliver, camera={"position": [0, 0, 64], "fov": 2 * np.degrees(np.arctan(0.5))})
    margin = 9 if angle == 0 else 3  # a turned one is longer, and its sharp tips smooth far out
    assert not pixels[:, :margin].any() and not pixels[:, -margin:].any()
    close(pixels[..., 0].sum() / 255, 2 * 900 * 0.02, rtol=0.25)


def test_a_crowd_that_shares_a_draw_is_the_sum_of_its_parts():
    def light(emitters=(), beams=()):
        parts = {"beams": dict(beams), "emitters": dict(emitters)}
        return fxreel.frames(stage() | parts, time=0.2).astype(int)

    places = [[7 * n - 28, 5 * n - 20, 0] for n in range(9)]
    emitters = {
        f"e{n}": emitter(
            n + 1, position=at, size=2 + n / 3, alpha=0.1, material={"blend": "additive"}
        )
        for n, at in enumerate(places)
    }
    beams = {
        f"b{n}": {"from": [x, -30, 0], "to": [x, y, 0], "width": 1 + n / 4, "alpha": 0.2 + n / 20}
        | {
            "jitter": {"strength": 0.5},
        }
        for n, (x, y, _) in enumerate(places)
    }
    close(light(emitters.items()), sum(light([each]) for each in emitters.items()), 1)
    close(light((), beams.items()), sum(light((), [each]) for each in beams.items()), 1)
