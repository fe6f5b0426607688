"""Expected values follow each engine's own update loop, worked out here by other means."""

import base64
import os
from pathlib import Path

import numpy as np
import pytest

import fxreel
from engines import state
from foreign import (
    active,
    dot,
    embedded,
    gdx,
    gdx_emitter,
    listed,
    middle_pixel,
    pex,
    plist,
    ranged,
    same_frames,
    scaled,
)
from helpers import assert_uniform, close, files, run, save_image, slashed, write

RISING = ((0, 0), (1, 1))


@pytest.fixture(autouse=True)
def texture(in_empty_folder):
    dot()


@pytest.mark.parametrize(("make", "up", "flip"), [(plist, 1, 1), (pex, -1, 1), (plist, 1, -1)])
def test_gravity_mode_follows_the_engines_loop(make, up, flip):
    forces = {
        "gravityx": 10,
        "gravityy": -40,
        "radialAcceleration": -20,
        "tangentialAcceleration": 35,
    }
    found = state(make(**forces, yCoordFlipped=flip), 1.5)
    position, velocity, dt = 0j, 50 * np.exp(1j * np.radians(30)), found.age[0] / 20_000
    for _ in range(20_000):
        radial = position / abs(position) if position else 0
        velocity += (radial * -20 + radial * 1j * 35 + (10 - 40j)) * dt
        position += velocity * dt * flip
    close(found.position[0], [position.real, up * position.imag, 0], 0.8)


@pytest.mark.parametrize(("make", "up"), [(plist, 1), (pex, -1)])
def test_radius_mode_is_a_spiral(make, up):
    found = state(make(emitterType=1, maxRadius=100, minRadius=20, rotatePerSecond=75), 1.51)
    position = -np.exp(1j * np.radians(30 + 75 * found.age)) * (100 - 40 * found.age)
    close(found.position[:, :2], np.column_stack([position.real, up * position.imag]), 0.01)


@pytest.mark.parametrize("make", [plist, pex])
def test_size_colour_and_roll_go_from_start_to_finish(make):
    found = state(
        make(finishColorRed=0.2, finishColorAlpha=0, rotationStart=10, rotationEnd=90), 1.5
    )
    life = found.age / 2
    close(found.size, 20 + 20 * life)
    close(found.color, np.column_stack([1 - 0.8 * life, life**0, life**0, 1 - life]))
    close(found.angle, -(10 + 80 * life))


def test_each_variance_is_uniform_and_independent():
    settings = {
        "angleVariance": 20,
        "speedVariance": 10,
        "sourcePositionVariancex": -7,
        "sourcePositionx": 100,
    }
    settings |= {
        "startParticleSizeVariance": 5,
        "finishParticleSizeVariance": 30,
        "startColorVarianceRed": 0.5,
    }
    name = plist(maxParticles=4000, duration=0, particleLifespan=0.01, **settings)
    first, last = state(name, 0), state(name, 0.01 - 1e-7)
    assert_uniform(np.degrees(np.arctan2(first.velocity[:, 1], first.velocity[:, 0])), 10, 50)
    assert_uniform(np.hypot(*first.velocity.T[:2]), 40, 60)
    assert_uniform(first.position[:, 0], 93, 107)
    assert_uniform(first.size, 15, 25)
    assert_uniform(last.size, 9.99, 70.01)
    assert abs(np.corrcoef(first.size, last.size)[0, 1]) < 0.06
    close((first.color[:, 0] == 1).mean(), 0.5, 0.03)  # clamped, not spread over what is left


def test_the_rate_is_the_count_over_the_lifespan():
    assert [state(plist(), time).alive for time in (1, 3)] == [50, pytest.approx(100, abs=1)]
    assert state(plist(duration=0.5), 2).born == 25
    assert fxreel.load(plist(duration=0.5)).duration == 2.5


def test_lifespans_of_zero_or_below_their_variance():
    found = state(plist(maxParticles=1000, particleLifespan=1, particleLifespanVariance=4), 0.5)
    assert found.born == 312 and found.lifetime.max() <= 5  # five eighths are ever seen
    ring = state(plist(particleLifespan=0, particleLifespanVariance=1, duration=0.01), 0)
    assert ring.alive == 50
    assert state(plist(particleLifespan=0, particleLifespanVariance=1), 2.2).alive == 100


@pytest.mark.parametrize("source", [1, 770])
@pytest.mark.parametrize("target", [1, 771, 772])
def test_blend_factors_act_on_a_premultiplied_texture(source, target):
    dot((255, 128, 0, 153))
    one = {
        "maxParticles": 1,
        "particleLifespan": 0,
        "particleLifespanVariance": 1e6,
        "duration": 0,
        "speed": 0,
    }
    name = plist(
        **one,
        startColorAlpha=0.5,
        finishColorAlpha=0.5,
        blendFuncSource=source,
        blendFuncDestination=target,
    )
    light, alpha = np.array([255, 128, 0]) * 0.6, 0.6 * 0.5
    if (source, target) == (1, 771):  # for this pair the engines premultiply the particle's colour
        light *= 0.5
    expected = light * (alpha if source == 770 else 1) + 64 * (1 - alpha if target == 771 else 1)
    close(middle_pixel(name, "#404040"), expected, 1.5)


def test_starling_keeps_a_textures_shape_and_cocos_squares_it():
    dot(shape=(2, 8))
    close([state(make(), 1).stretch[0] for make in (plist, pex)], [[1, 1], [1, 0.25]])


def test_other_spellings_and_forms_mean_the_same():
    clean = state(plist(radialAccelVariance=5, finishParticleSizeVariance=3), 1).hash
    loose = {
        "RadialAccelerationVariance": "5",
        "FinishParticleSizeVariance": " 3e0",
        "speed": "50.0",
    }
    assert state(plist("B.PLIST", binary=True, **loose), 1).hash == clean
    for name in (plist(), pex(), gdx()):
        expected, text = state(name, 1).hash, Path(name).read_text()
        for encoding in ("utf-16", "utf-8-sig", "cp1252"):
            Path(name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
            assert state(name, 1).hash == expected


def test_a_named_texture_wins_and_a_damaged_embedded_one_is_named():
    still = {"speed": 0, "maxParticles": 1000, "blendFuncSource": 1, "blendFuncDestination": 771}
    for make in (plist, pex):
        close(
            middle_pixel(make(textureFileName="gone.png", textureImageData=embedded(), **still)),
            [0, 255, 0],
        )
    damaged = base64.b64encode(base64.b64decode(embedded())[:40]).decode()
    close(
        middle_pixel(plist(textureFileName="C:\\art\\Dot.PNG", textureImageData=damaged, **still)),
        255,
    )
    with pytest.raises(
        fxreel.EffectError, match=r"a.plist:\d+: .*embedded texture is damaged.*gone.png"
    ):
        fxreel.load(plist(textureFileName="gone.png", textureImageData=damaged))


@pytest.mark.parametrize(
    ("make", "settings", "message"),
    [
        (pex, {"speed": "1,5"}, r"a.pex:\d+: speed: .* has a comma"),
        (plist, {"startColorRed": 255}, "not to 255"),
        (plist, {"particleLifespan": 0}, "nothing is seen"),
        (plist, {"emitterType": 2}, "0 .gravity. or 1"),
        (gdx, {"Life": {"lowMin": 0}}, r"a.p:\d+: .*cut short"),
        (gdx, {"images": ["gone.png"]}, "no image gone.png"),
    ],
)
def test_errors_name_their_location(make, settings, message):
    with pytest.raises(fxreel.EffectError, match=message):
        fxreel.load(make(**settings))


@pytest.mark.parametrize(
    ("make", "settings", "warning"),
    [
        (
            plist,
            {"blendFuncSource": 774, "blendFuncDestination": 0},
            "approximated by blend: multiply",
        ),
        (plist, {"wobble": 1}, "dropped: wobble"),
        (plist, {"rotationIsDir": True}, "rotationIsDir"),
        (gdx, {"Velocty": {"active": False}}, "is unknown"),
        (gdx, {"Life_Offset": active(scaled(100))}, "life offset"),
        (gdx, {"Duration": ranged((500, 900))}, "its mean is used"),
    ],
)
def test_what_is_dropped_or_approximated_is_named(make, settings, warning):
    assert not fxreel.load(make()).warnings
    [found] = fxreel.load(make(**settings)).warnings
    assert warning in found


@pytest.mark.parametrize("old", [False, True])
def test_gdx_velocity_angle_wind_and_gravity_are_velocities_over_the_life(old):
    motion = {
        "Velocity": scaled(100, 20, RISING),
        "Angle": scaled(90, 10, ((0, 0), (0.5, 1)), True),
    }
    motion |= {
        "Wind": scaled(7),
        "Gravity": scaled(-60, 0, RISING),
        "Rotation": scaled(50, 5, RISING),
    }
    name = gdx(old=old, options={"aligned": True}, **{key: active(v) for key, v in motion.items()})
    found, life = state(name, 1.5), (np.arange(1500) + 0.5) / 2000
    velocity = (
        (20 + 80 * life) * np.exp(1j * np.radians(10 + 90 * np.minimum(2 * life, 1)))
        + 7
        - 60j * life
    )
    close(found.position[0, :2], [velocity.sum().real / 1000, velocity.sum().imag / 1000], 0.01)
    close([found.angle[0], found.size[0]], [5 + 45 * 0.75 + 100, 32])


def test_gdx_appearance_over_lifetime():
    tint = listed("colors", (1, 0, 0, 0, 0, 1)) | listed("timeline", (0, 0.5))
    sizes = {
        "X_Scale": scaled(10, 30, RISING),
        "Y_Scale": active(scaled(8, 0, ((0, 0), (0.25, 1)))),
    }
    found = state(gdx(Tint=tint, Transparency=scaled(0.2, 1, RISING), **sizes), 0.75)
    life = found.age / 2
    close(found.color, np.column_stack([1 - 2 * life, 0 * life, 2 * life, 1 - 0.8 * life]))
    close(
        found.stretch * found.size[:, None],
        np.column_stack([30 - 20 * life, np.minimum(32 * life, 8)]),
    )


def test_gdx_low_and_high_are_sampled_independently():
    name = gdx(Emission=scaled(900), X_Scale=scaled((50, 60), (10, 20), ((0, 0.5),)))
    close(state(name, 1).size.std(), np.sqrt(2 * 25 / 12), rtol=0.07)


def test_gdx_delay_duration_and_continuous():
    timing = {"Delay": active(ranged(500)), "Emission": scaled(200, 0, RISING)}
    assert [state(gdx(**timing), time).born for time in (0.4, 1, 1.5, 9)] == [0, 26, 101, 101]
    again = gdx(**timing, options={"continuous": True})
    assert [state(again, time).born for time in (1.9, 2.5, 30)] == [101, 126, 2001]
    assert state(gdx(Count={"min": 0, "max": 15}), 1).alive == 15
    assert state(gdx(Count={"min": 9, "max": 9}), 0).alive == 9
    shortening = state(gdx(Life=scaled(1000, 2000, RISING), options={"continuous": True}), 1.9)
    close(shortening.lifetime[1:-1], 2 - ((1.9 - shortening.age[1:-1]) + 1e-9) % 1, 1e-6)


def test_gdx_spawn_shapes():
    def born(**shape):
        sides = {
            "Spawn_Width": scaled(40),
            "Spawn_Height": scaled(20),
            "X_Offset": active(ranged(5)),
        }
        return (
            state(gdx(Emission=scaled(900), Spawn_Shape=shape, **sides), 1).position - [5, 0, 0]
        ).T

    x, y, _ = born(shape="square")
    assert_uniform(x, -20, 20), assert_uniform(y, -10, 10)
    x, y, _ = born(shape="line")
    assert_uniform(x, 0, 40), close(y, x / 2, 1e-4)
    x, y, z = born(shape="ellipse", edges=False)
    assert_uniform((x / 20) ** 2 + (y / 10) ** 2), close(z, 0)
    x, y, _ = born(shape="ellipse", edges=True, side="top")
    close((x / 20) ** 2 + (y / 10) ** 2, 1)
    assert y.max() <= 1e-9


def test_gdx_emitters_draw_in_order_and_images_take_their_modes():
    dot((128, 0, 0, 128), name="red.png"), dot((0, 0, 255, 255), name="blue.png")
    one = {"Count": {"min": 1, "max": 1}}
    red = gdx_emitter(
        "Z", images=["red.png"], options={"additive": False, "premultipliedAlpha": True}, **one
    )
    blue = gdx_emitter("Z", images=["art/blue.png"], **one)
    close(middle_pixel(write("a.p", blue + red)), [128, 0, 127], 1)
    both = {"images": ["blue.png", "dot.png"], **one}
    close(middle_pixel(gdx(options={"spriteMode": "animated"}, **both)), [0, 0, 255])
    close(middle_pixel(gdx(options={"spriteMode": "animated"}, Life=scaled(150), **both)), 255)
    chosen = fxreel.load(gdx(options={"spriteMode": "random"}, **both)).emitters["Fire"].material
    assert [each.name for each in chosen.textures] == ["blue.png", "dot.png"]


@pytest.mark.parametrize("make", [plist, pex, gdx])
@pytest.mark.parametrize("output", ["new/b.yaml", "new/b.json"])
def test_an_imported_file_renders_the_same_frames_by_itself(make, output):
    taken = [write(f"new/b.dot{ending}.png", "mine") for ending in ("", "_premultiplied")]
    done = run("import", make(), "-o", output)
    assert done.returncode == 0 and same_frames(make(), output)
    assert all(path.parent == Path("new") for path in fxreel.load(output).inputs)
    assert [Path(name).read_text() for name in taken] == ["mine", "mine"]


def test_two_textures_never_get_one_name():
    dot((255, 0, 0, 255), name="dot_2.png"), write("new/a.dot.png", "mine")
    write("a.p", gdx_emitter("A") + gdx_emitter("B", images=["dot_2.png"]))
    assert len(fxreel.import_effect("a.p", "new/a.yaml").textures) == 2
    assert same_frames("a.p", "new/a.yaml")


def test_gdx_a_cut_file_is_refused_and_a_negative_scale_mirrors():
    with pytest.raises(fxreel.EffectError, match="cut short"):
        fxreel.load(write("a.p", gdx_emitter() + "Next\n- De"))
    found = state(gdx(X_Scale=scaled(-32)), 0)
    close(found.stretch * found.size, -32)


def test_texture_names_cannot_escape_the_output_folder():
    os.mkdir("fx")
    name = plist("fx/a.plist", textureFileName="../../..\\$up.png", textureImageData=embedded())
    fxreel.import_effect(name, "fx/out/a.yaml")
    assert files() == [
        "dot.png",
        "fx",
        "fx/a.plist",
        "fx/out",
        "fx/out/a.up_premultiplied.png",
        "fx/out/a.yaml",
    ]


def test_a_folders_other_files_are_skipped_with_a_note():
    (
        plist("b.plist"),
        pex("c.pex"),
        gdx(),
        write("broken.pex", "<"),
        write("typo.yaml", "emiters: {}"),
    )
    write("atlas.plist", "<plist><dict><key>frames</key><dict/></dict></plist>")
    write("package.json", '{"name": "game", "version": "1.0"}'), write("hello.p", "program Hello;")
    done = run("batch", ".", "-o", "reel", "--size", "32x24", "--duration", 0.2)
    assert [row.split()[:2] for row in done.stdout.splitlines()[1:]] == [
        ["a", "ok"],
        ["b", "ok"],
        ["broken", "failed"],
        ["c", "ok"],
        ["typo", "failed"],
    ]
    assert done.stderr.count("is not an effect, so it is skipped") == 3


def test_a_check_sees_a_changed_texture():
    fxreel.check([pex()], "golden", update=True, size=(32, 24))
    dot((255, 0, 0, 255))
    assert [cause["kind"] for cause in fxreel.check(["a.pex"], "golden")[0].causes] == ["asset"]


def test_an_import_leaves_its_neighbours_their_own_textures():
    for name, color in (("red", (255, 0, 0, 255)), ("blue", (0, 0, 255, 255))):
        still = {"speed": 0, "blendFuncSource": 1, "blendFuncDestination": 771}
        plist(f"{name}.plist", textureFileName="t.png", textureImageData=embedded(color), **still)
    fxreel.import_effect("red.plist")
    close(middle_pixel("blue.plist"), [0, 0, 255])


def test_twins_get_names_that_other_files_do_not_change():
    plist("fire.plist"), pex("fire.pex"), write("b/Fire.yaml"), write("smoke.yaml")
    for sources in (["."], ["smoke.yaml", "b", "fire.plist", "fire.pex"]):
        names = {each.name for each in fxreel.batch(sources, "../reel", size=(8, 8), duration=0.2)}
        assert names == {"Fire_yaml", "fire_pex", "fire_plist", "smoke"}


def test_gdx_images_are_found_in_the_project_but_not_outside_the_root():
    one = {"images": ["art/blue.png"], "Count": {"min": 1, "max": 1}}
    name = write("game/assets/effects/a.p", gdx_emitter(**one))
    os.mkdir("game/assets/sprites"), dot((0, 0, 255, 255), name="game/assets/sprites/blue.png")
    close(middle_pixel(name), [0, 0, 255])
    assert "sprites/blue.png is taken" in slashed(fxreel.load(name).warnings[0])
    assert "no image" in run("render", name, "--root", "game/assets/effects").stderr
    assert "soft disc" in fxreel.load(gdx(images=["particle.png"])).warnings[0]


@pytest.mark.parametrize("fields", ["bounds: 4, 0, 4, 2", "  xy: 4, 0\n  size: 4, 2"])
def test_gdx_images_are_cut_from_an_atlas(fields):
    os.mkdir(".git")  # which ends the search
    save_image("page.png", [[(255, 0, 0), (0, 255, 0)]], 4)
    write("game.atlas", f"\npage.png\nsize: 8, 4\nother\nbounds: 0, 0, 4, 4\nleaf\n{fields}\n")
    name = gdx(images=["leaf.png"], Count={"min": 1, "max": 1})
    close(middle_pixel(name), [0, 255, 0]), close(state(name, 0).stretch, [1, 0.5])


@pytest.mark.parametrize("name", ["a.pfx", "a.party", "bare"])
@pytest.mark.parametrize("make", [plist, pex, gdx])
def test_a_format_is_known_by_its_content(make, name):
    expected = state(original := make(), 1).hash
    os.rename(original, name)
    assert state(name, 1).hash == expected


def test_gdx_minimum_count_short_bursts_alignment_and_inward_edges():
    assert state(gdx(Count={"min": 50, "max": 99}, Life=scaled(300)), 0.9).alive >= 50
    assert state(gdx(Duration=ranged(1), Emission=scaled(10_000)), 0.5).born == 161
    turned = {"Angle": active(scaled(90)), "Rotation": active(scaled(0))}
    close(state(gdx(options={"aligned": True}, **turned), 0.5).angle, 90)
    ring = {"Spawn_Shape": {"shape": "ellipse", "edges": True, "side": "both"}}
    ring |= {"Spawn_Width": scaled(100), "Spawn_Height": scaled(100), "Angle": active(scaled(90))}
    name = gdx(Velocity=active(scaled(-200)), **ring)
    close(state(name, 0.5).position[0], -state(name, 0).position[0], 1e-3)


def test_starling_premultiplies_colours_and_cocos_adds_light_at_alpha_zero():
    one = {"maxParticles": 1, "speed": 0, "particleLifespan": 10}
    close(middle_pixel(pex(startColorAlpha=0.5, finishColorAlpha=0.5, **one), time=12), 64, 1)
    clear = {"startColorAlpha": 0, "finishColorAlpha": 0, "blendFuncDestination": 771}
    close(middle_pixel(plist(blendFuncSource=1, **clear, **one), time=12), 255)
    assert "Cocos Creator" in fxreel.load(plist(emissionRate=2)).warnings[0]


SAMPLES = [
    p
    for p in Path(os.getenv("FXREEL_SAMPLES", "/none")).glob("*/*")
    if p.suffix in (".plist", ".pex", ".p")
]


@pytest.mark.filterwarnings("ignore::fxreel.FxreelWarning")
@pytest.mark.parametrize("path", sorted(SAMPLES), ids=lambda path: path.name)
def test_published_files(path):
    if path.name == "BurstPipe.plist":
        with pytest.raises(fxreel.EffectError, match="embedded texture is damaged"):
            fxreel.load(path)
    else:
        assert same_frames(path, fxreel.import_effect(path, "a.yaml").output)
