import numpy as np
import pytest

from fxreel.headless_gl.gl import clusters
from fxreel.packing import pack_model
from helpers import close, decoded, emitter, encoded, picture, save_image, sprite, write
from models import bumpy

WALL = {"shape": "plane", "rotation": [90, 0, 0], "scale": 200}
X, Y = np.meshgrid(np.arange(64) - 31.5, 31.5 - np.arange(64))


def lit(*lights, wall=None, emitters=(), others=None, **effect):
    """The linear light on a white wall in the xy plane."""
    meshes = {"wall": WALL | (wall or {})} | (others or {})
    named = {f"l{n}": light for n, light in enumerate(lights)}
    return decoded(picture(*emitters, meshes=meshes, lights=named, blending="linear", **effect))


@pytest.mark.parametrize("blending", ["linear", "srgb"])
@pytest.mark.parametrize(("distance", "light"), [(1, 1), (2, 0.25), (4, 1 / 16)])
def test_intensity_1_at_distance_1_is_white_and_falls_by_the_inverse_square(
    blending, distance, light
):
    lamp = {"type": "point", "position": [0, 0, distance]}
    camera = {"position": [0, 0, 9], "ortho_height": 1}
    pixels = picture(meshes={"a": WALL}, lights={"l": lamp}, camera=camera, blending=blending)
    close(pixels[32, 32], encoded(light), 0.6)


def test_directional_ambient_and_keyed_light():
    sun = {
        "type": "directional",
        "position": [0, np.sqrt(3), 1],
        "color": [[0, "white"], [1, "red"]],
        "intensity": [[0, 0], [2, 2]],
    }
    close(lit(sun, {"type": "ambient", "intensity": 0.2}, time=1)[32, 32], [0.7, 0.2, 0.2], 0.008)
    close(lit({"type": "directional", "direction": [0, 0, 1]}), 0)


def test_a_spot_ends_at_its_angle():
    spot = {
        "type": "spot",
        "position": [0, 0, 20],
        "look_at": [0, 0, 0],
        "angle": 45,
        "intensity": 400,
    }
    light, radius = lit(spot)[..., 0], np.hypot(X, Y)
    inside = radius < 20 * np.tan(np.radians(45 * 0.75)) - 1
    close(light[inside], (400 * 20 / np.hypot(radius, 20) ** 3)[inside], 0.012)
    assert not light[radius > 20.5].any() and light[(radius > 17) & (radius < 18)].min() > 0.02
    assert lit(spot | {"softness": 0})[32, 50, 0] > 0.35


@pytest.mark.parametrize("camera", [{"ortho_height": 64}, {"fov": 90}])
def test_many_clustered_lights_give_the_plain_sum(camera, monkeypatch):
    random = np.random.default_rng(0)
    places, colors = random.uniform([-40, -40, 2], [40, 40, 6], (256, 3)), random.random((256, 3))
    ranges = random.uniform(5, 14, 256)
    lights = [
        {
            "type": "point",
            "position": list(place),
            "color": list(color),
            "range": reach,
            "intensity": 2,
        }
        for place, color, reach in zip(places, colors, ranges, strict=True)
    ]
    camera = {"position": [0, 0, 32]} | camera
    squared = (
        (X[..., None] - places[:, 0]) ** 2 + (Y[..., None] - places[:, 1]) ** 2 + places[:, 2] ** 2
    )
    falloff = 2 * places[:, 2] / squared**1.5 * np.maximum(1 - (squared / ranges**2) ** 2, 0) ** 2
    light = lit(*lights, camera=camera)
    close(light, falloff @ decoded(255 * colors), 0.003, 0.03)

    ball = {"ball": {"shape": "sphere", "scale": 14, "position": [5, 0, 0]}}
    askew = camera | {"position": [25, 9, 20]}
    sorted_into_clusters = lit(*lights, camera=askew, others=ball)
    plain_loop = np.array([2, 258, *range(256)], np.int32), (1, 1, 1), (0.0, 0.0)
    monkeypatch.setattr(clusters, "clustered", lambda *_: plain_loop)
    close(lit(*lights, camera=askew, others=ball), sorted_into_clusters)


def test_metal_and_roughness_follow_ggx():
    sun = {"type": "directional", "direction": [0, 0, -1], "intensity": 0.1}
    for roughness in (0.5, 0.8):  # face on, the highlight is F0 / (4 roughness^4)
        shine = 0.1 / (4 * roughness**4)
        close(
            lit(sun, wall={"color": "red", "roughness": roughness})[32, 32],
            np.array([0.099, 0, 0]) + 0.04 * shine,
            0.002,
        )
        close(
            lit(sun, wall={"color": "red", "roughness": roughness, "metallic": 1})[32, 32],
            [shine, 0, 0],
            0.003,
        )


def test_without_lights_a_rig_shows_the_form():
    ball = picture(meshes={"a": {"shape": "sphere", "scale": 60}}, blending="linear")[..., 1]
    assert 255 > ball[18, 20] > ball[32, 40] > ball[52, 44] > 60


def test_particles_carry_lights():
    lamp = emitter(
        position=[10, 0, 10],
        color="red",
        alpha=0.5,
        stretch=0,
        light={"intensity": 100, "range": 1000},
    )
    close(lit(emitters=[lamp])[31:33, 41:43], [0.5, 0, 0], 0.008)
    crowd = lamp | {"emit": {"pool": 400}, "light": {"intensity": 1, "chance": 0.25, "range": 1000}}
    close(lit(emitters=[crowd])[32, 42, 0], 0.5, 0.1)


def test_lit_particles_are_soft_balls_that_light_wraps_round():
    def puff(direction, lit=True):
        sun = {"type": "directional", "direction": direction, "intensity": 0.5}
        smoke = sprite(64, material={"lit": lit})
        return decoded(picture(smoke, lights={"sun": sun}, blending="linear")[32, :, 0])

    x = X[0] / 32
    close(puff([-1, 0, 0]), 0.5 * (0.1 + 0.9 * (0.5 + 0.5 * x) ** 2), 0.005)
    close(puff([0, 0, 1])[32], 0.5 * 0.4, 0.005)  # from behind, some shines through
    close(puff([0, 0, 1], lit=False), 1)


def shaded(softness=8, caster=None, **effect):
    """A roof over x < -20, 20 above the wall, and a sun that puts its shadow's edge at x = 0."""
    sun = {
        "type": "directional",
        "direction": [1, 0, -1],
        "intensity": 2**0.5,
        "shadow": {"softness": softness},
    }
    roof = {"shape": "cube", "scale": [40, 100, 0.01], "position": [-40, 0, 20]} | (caster or {})
    return lit(sun, others={"roof": roof}, **effect)[..., 0]


@pytest.mark.parametrize("softness", [4, 16])
def test_the_penumbra_has_its_width(softness):
    row = shaded(softness)[32, 16:]
    x = np.clip(X[0, 16:] / 2**0.5 / (softness / 2), -1, 1)  # measured square to the light
    disc_uncovered = 0.5 + (np.arcsin(x) + x * np.sqrt(1 - x * x)) / np.pi
    close(row, disc_uncovered, 0.12)
    assert shaded(softness, {"cast_shadow": False})[32, 16:].min() > 0.98


@pytest.mark.parametrize("softness", [0, 3])
@pytest.mark.parametrize("direction", [[0, 0, -1], [1, 0.3, -1], [1, 0.5, -0.25]])
def test_no_acne(softness, direction):
    sun = {"type": "directional", "direction": direction}
    for wall in ({}, {"shape": "sphere", "scale": 60}):
        plain, with_shadow = (
            lit(sun, wall=wall),
            lit(sun | {"shadow": {"softness": softness}}, wall=wall),
        )
        close(with_shadow[plain > 0.15], plain[plain > 0.15], 0.03)


def test_shadows_hold_still_as_the_camera_moves():
    moved = {"position": [5, 3, 300], "look_at": [5, 3, 0], "ortho_height": 64}
    turned = {"rotation": [0, 0, 20]}
    close(shaded(caster=turned, camera=moved)[3:, 21:-5], shaded(caster=turned)[:-3, 26:], 0.01)


def test_mesh_particles_cast_shadows_and_lit_particles_receive_them():
    puff = sprite(64, position=[0, 0, 1], material={"lit": True})
    light = shaded(2, emitters=[puff])
    assert light[32, 24] == 0 and light[32, 40] > 0.3
    block = emitter(size=10, position=[0, 0, 20], mesh={"shape": "cube"})
    assert shaded(1, emitters=[block])[[32, 10], 52].round().tolist() == [0, 1]


ABOVE = {"position": [0, 50, 0], "up": [0, 0, -1], "ortho_height": 64}
CALM = {"waves": {"steepness": 0}, "reflectivity": 0}


def lake(*emitters, water=None, camera=ABOVE, lights=None, **effect):
    lights = lights or {"sky": {"type": "ambient"}}
    settings = {
        "water": CALM | (water or {}),
        "camera": camera,
        "lights": lights,
        "blending": "linear",
    }
    return decoded(picture(*emitters, **settings, **effect))


def test_water_is_endless_and_reflects_by_fresnel():
    camera = {"position": [0, 5, 0], "look_at": [0, 5, -1], "fov": 90}
    light = lake(
        water={"color": "black", "reflectivity": 0.1, "height": 2},
        camera=camera,
        background="white",
    )
    cosine = -Y[32:] / np.sqrt(X[32:] ** 2 + Y[32:] ** 2 + 32**2)
    close(light[:32], 1)
    close(light[32:, :, 0], 0.1 + 0.9 * (1 - cosine) ** 5, 0.008)


def test_water_absorbs_with_depth_and_hides_particles():
    def bed(depth, **water):
        floor = {"shape": "plane", "scale": 99, "position": [0, -depth, 0], "lit": False}
        return lake(water={"color": "black", "clarity": 2} | water, meshes={"bed": floor})[32, 32]

    close(
        [bed(1), bed(4), bed(-1), bed(-1, height=[[0, 3]])],
        np.exp(-np.array([[0.5], [2], [0], [1]])),
        0.005,
    )
    close(bed(2, color="blue"), [np.exp(-2), np.exp(-2), 1], 0.005)
    assert not lake(sprite(position=[0, -1, 0]), water={"color": "black", "reflectivity": 1}).any()


def test_the_reflection_mirrors_meshes_and_particles():
    camera = {"position": [0, 100, 100], "ortho_height": 64}
    ball = {"shape": "sphere", "scale": 12, "position": [-16, 20, 0], "lit": False, "color": "lime"}
    flag = sprite(16, save_image("a.png", [[[255, 0, 0]], [[0, 0, 255]]], 16), position=[16, 20, 0])
    light = lake(flag, water={"reflectivity": 1}, camera=camera, meshes={"ball": ball})
    close(light[[17, 46], 16], [0, 1, 0], 0.01)  # 20 above the water is 14 pixels from the middle
    close(light[[13, 22, 42, 50], 48], [[1, 0, 0], [0, 0, 1], [0, 0, 1], [1, 0, 0]], 0.02)


def test_the_waters_texture_wraps_in_world_units_and_drifts():
    stripes = {"color": "white", "texture": save_image("a.png", [[0, 255]], 32), "texture_size": 16}
    assert lake(water=stripes)[32, 4::8, 0].round().tolist() == [0, 1] * 4
    assert (
        lake(water=stripes | {"drift": [8, 0]}, time=1)[32, 4::8, 0].round().tolist() == [1, 0] * 4
    )


def test_waves_have_their_steepness_length_and_speed():
    def slopes(time=0, **waves):
        # Under a low sun, white water is as bright as it is tilted towards it.
        sun = {"sun": {"type": "directional", "direction": [-1, -1, 0], "intensity": 0.7}}
        water = {
            "color": "white",
            "roughness": 1,
            "waves": {"steepness": 0.1, "length": 60} | waves,
        }
        return (
            lake(water=water, lights=sun, time=time, size=(256, 64))[..., 0] / (0.7 * 0.5**0.5) - 1
        )

    close(slopes().std(), 0.1 / 2**0.5, rtol=0.3)
    close(abs(np.diff(slopes(length=120))).mean() / abs(np.diff(slopes())).mean(), 0.5, 0.15)
    close(slopes(2, speed=5), slopes(1, speed=10), 0.02)
    assert abs(slopes(1, speed=10) - slopes()).mean() > 0.03


def test_water_is_lit_and_shadowed_and_glints():
    sun = {"sun": {"type": "directional", "direction": [1, -1, 0], "shadow": True}}
    post = {"shape": "cube", "scale": 10, "position": [-20, 20, 0]}
    light = lake(water={"color": "white"}, lights=sun, meshes={"post": post})[32, :, 0]
    close(light[[32, 56]], [0, 0.5**0.5], 0.008)
    noon = {"sun": {"type": "directional", "direction": [0, -1, 0]}}
    shiny = {"color": "black", "reflectivity": 0.1, "roughness": 0.5}
    close(lake(water=shiny, lights=noon)[32, 32], 0.1 / (4 * 0.5**4), 0.005)


def test_debris_beneath_a_vast_ground_does_not_blur_the_shadows():
    meshes = {
        "ground": {"shape": "plane", "scale": 1e5},
        "box": {"shape": "cube", "scale": 9, "position": [0, 9, 0]},
    }
    scene = {
        "meshes": meshes,
        "camera": ABOVE,
        "lights": {"sun": {"type": "directional", "direction": [1, -1, 0], "shadow": True}},
    }
    alone = picture(**scene)
    assert alone[32, 42, 0] == 0
    close(picture(emitter(position=[0, -1e4, 0], mesh={"shape": "cube"}), **scene), alone)


def test_water_is_endless_for_an_orthographic_camera_too():
    camera = {"position": [0, 1, 5], "ortho_height": 64}
    assert lake(water={"color": "white"}, camera=camera).min() > 0.3


def test_transparent_water_lets_the_backdrop_stand_in_for_the_sky():
    close(
        picture(
            water=CALM | {"reflectivity": 0.4, "color": "black"}, camera=ABOVE, transparent=True
        )[..., 3],
        153,
        0.6,
    )


def obj_with_normal_map(image):
    write("a.mtl", f"newmtl m\nKd 0.5 0.5 0.5\nnorm {image}\n")
    corners = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    return write("a.obj", f"mtllib a.mtl\n{corners}usemtl m\nf 1/1 2/2 3/3 4/4\n")


@pytest.mark.parametrize("kind", ["glb", "packed", "obj", "flattened"])
def test_a_models_normal_map_turns_its_surface_as_its_normals_would(kind):
    """Green is up, as glTF and OpenGL have it."""
    normal = np.array([0.48, 0.36, 0.8])
    image = save_image("map.png", [[np.rint(normal * 127.5 + 127.5)]], 4)
    file = (
        obj_with_normal_map(image)
        if kind == "obj"
        else bumpy(image, scale=float(kind != "flattened")).save("a.glb")
    )
    if kind == "packed":
        pack_model(file, file := "a.fxm")

    def lit(direction):
        sun = {"type": "directional", "direction": [*-np.array(direction)]}
        mesh = {"file": file, "scale": 20, "roughness": 1}
        return decoded(
            picture(meshes={"a": mesh}, lights={"sun": sun}, blending="linear")[32, 32, 0]
        )

    expected = [0, 0, 1] if kind == "flattened" else normal
    for direction in ([0.6, 0, 0.8], [-0.6, 0, 0.8], [0, 0.6, 0.8], [0, -0.6, 0.8]):
        close(lit(direction), 0.5 * np.dot(expected, direction), 0.025)
