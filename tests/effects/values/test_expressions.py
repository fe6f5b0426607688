"""`{expr: ...}`, and parameters in arithmetic and in text."""

import re
import subprocess
import sys

import numpy as np
import pytest

import fxreel
from helpers import (
    assert_uniform,
    burst,
    close,
    emitter,
    family,
    particles,
    picture,
    run,
    sprite,
    write,
)

BALL = {"type": "sphere", "radius": 2}


def expr(text):
    return {"expr": text}


def problem(effect=None, **settings):
    with pytest.raises(fxreel.EffectError) as caught:
        assert fxreel.simulate({"emitters": {"a": emitter(**settings)}} | (effect or {}), 1).hash
    return str(caught.value)


def test_what_a_particle_is_born_with_reads_its_birth():
    born = particles(
        1.5,
        emit={"rate": 100, "stop": 1},
        shape=BALL,
        lifetime=expr("5 + abs(position.x)"),
        velocity=expr("-position / lifetime"),
        size=expr("time + length(position)"),
        angle=expr("id + speed"),
    )
    start = born.position - born.velocity * born.age[:, None]
    close(born.lifetime, 5 + abs(start[:, 0]))
    close(born.velocity, -start / born.lifetime[:, None])
    close(born.size, 1.5 - born.age + np.linalg.norm(start, axis=1))
    close(born.angle, np.arange(100) + np.linalg.norm(born.velocity, axis=1))


def test_over_life_reads_the_particle_as_it_is():
    now = particles(
        0.5,
        50,
        lifetime={"min": 1, "max": 2},
        speed=2,
        size=1,
        over_life={"size": expr("1 - length(position) / 3"), "angle": expr("life + age + time")},
        by_speed={"alpha": expr("speed / 4")},
    )
    close(now.size, 2 / 3)
    close(now.angle, 0.5 / now.lifetime + 1)
    close(now.color[:, 3], 0.5)


def test_each_random_number_is_the_particles_own_wherever_it_is_read():
    some = particles(count=3000, color=expr("vec3(rand(0), rand(1), 1)"), size=expr("rand(0)"))
    assert_uniform(some.size)
    assert (some.color[:, 0] == some.size).all() and (some.color[:, 2:] == 1).all()
    assert abs(np.corrcoef(some.color[:, 0], some.color[:, 1])[0, 1]) < 0.06


def test_it_stands_inside_the_other_forms_and_is_clamped_to_its_key():
    some = particles(
        1,
        emit={"bursts": [{"time": 0.5, "count": expr("99.6 + 200 * time")}]},
        lifetime=1,
        size={"choose": [expr("time * 4"), 7]},
        alpha=expr("9"),
        stretch=expr("3"),
        over_life={"angle": {"from": expr("id"), "by": 10}},
    )
    assert some.alive == 200 and {*some.size} == {2, 7} and (some.stretch == 3).all()
    close(some.angle, some.id + 5)
    close(some.color[:, 3], 1)


@pytest.mark.parametrize(
    ("rate", "due"),
    [
        ("200 + 100 * sin(time)", lambda t: 200 * t + 100 * (1 - np.cos(t))),
        ("time > 0.3001 && time < 1.7 ? 1e4 : 0", lambda t: 1e4 * (min(t, 1.7) - 0.3001)),
        ("3000 * sqrt(time)", lambda t: 2000 * t**1.5),
        (
            "1000 * sin(time * PI)",
            lambda t: 1000 / np.pi * (t // 2 * 2 + 1 - np.cos(min(t % 2, 1) * np.pi)),
        ),
    ],
)
@pytest.mark.parametrize("step_rate", [7, 120])
def test_a_rate_is_exact_over_time(rate, due, step_rate):
    for time in (1, 2, 5):
        born = particles(time, effect={"step_rate": step_rate}, emit={"rate": expr(rate)}).born
        assert born == int(due(time) + 1e-6)


def test_integrals_over_a_life():
    spun = particles(1, 20, lifetime=2, spin=90, over_life={"spin": expr("life * life * (1 + id)")})
    close(spun.angle, 90 * 2 * 0.5**3 / 3 * (1 + spun.id))
    rate = {"rate": {"over_life": expr("600 * life * life")}, "stop": 2}
    assert particles(2, emit=rate).born == 400


def test_an_integral_is_the_same_for_one_particle_as_for_many():
    spin = {"spin": 90, "lifetime": 1, "over_life": {"spin": expr("life < 0.33 ? lifetime : 0")}}
    assert particles(0.9, 1, **spin).angle[0] == particles(0.9, 2, **spin).angle[0]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("min(sqrt(time - 5), 1000)", 1000),
        ("sqrt(time - 5) >= 0 ? 0 : 1000", 1000),
        ("exp(400 + time) / exp(390 + time)", 22026.4),
    ],
)
def test_bounds_hold_past_a_swallowed_nan_and_huge_numbers(text, value):
    effect = fxreel.load({"duration": 2, "emitters": {"a": emitter(size=expr(text), lifetime=2)}})
    close(fxreel.simulate(effect, 1).emitters["a"].size, value, 0.1)
    assert effect.emitters["a"].max_size >= value


def test_a_moving_emitter_passes_on_the_slope_of_its_path():
    path = expr("vec3(sin(time), time * time, 0)")
    thrown = particles(1, emit=burst(1, 0.5), position=path, inherit_velocity=1)
    close(thrown.velocity[0], [np.cos(0.5), 1, 0], 1e-4)
    assert (
        particles(1, emit={"per_distance": 100}, position=expr("vec3(2.005 * time, 0, 0)")).born
        == 200
    )


def test_the_bits_are_the_same_from_numpy_and_from_a_kernel(monkeypatch):
    swirl = "vec3(noise(position), sin(position.x * 9 + time), atan(velocity.x, age)) - velocity"
    settings = {
        "shape": BALL,
        "forces": [{"type": "field", "acceleration": expr(swirl)}],
        "over_life": {"size": expr("exp(-speed) * pow(2, rand(1)) + log(1 + id % 7)")},
    }
    compiled = particles(0.1, 9001, **settings).hash
    monkeypatch.setenv("FXREEL_CPU", "x86-64")
    assert particles(0.1, 9001, **settings).hash == compiled
    monkeypatch.setattr("fxreel.compiler.expressions.running.WORTH_A_KERNEL", 10**9)
    assert particles(0.1, 9001, **settings).hash == compiled


def test_a_light_effect_loads_no_llvm_and_later_no_parser():
    write("a.yaml", "emitters: {a: {size: {expr: 0.1 + 0.0123 * sin(time)}}}")
    script = (
        "import sys, fxreel; fxreel.simulate('a.yaml', 1).hash; "
        "print(*sorted({'lark', 'llvmlite'} & {*sys.modules}))"
    )
    loaded = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert loaded == ["lark\n", "\n"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": expr("tiem")}, "emitters.a.size: tiem is not declared; did you mean time"),
        ({"size": expr("7 // 2")}, r"write floor\(a / b\)"),
        ({"size": expr("time^2")}, "is no power"),
        ({"size": expr("1 +")}, "the end is not expected"),
        ({"size": expr("position")}, "gives a vec3; give a number"),
        ({"velocity": expr("1")}, "gives a number; give a vec3"),
        ({"size": expr("1 - life")}, "life has no value here; .* use over_life"),
        ({"position": expr("vec3(age, rand(0), 0)")}, r"age, rand\(n\) have no value here"),
        ({"speed": expr("speed")}, "speed has no value here"),
        ({"emit": {"rate": expr("id")}}, "emit.rate: id has no value here"),
        ({"material": {"ramp": expr("time")}}, "here there is brightness"),
        ({"size": expr("rand(id)")}, "rand takes a constant"),
        ({"size": expr("time = 2")}, "time cannot be changed"),
        ({"size": expr("lane + load_clamped(1, 2)")}, "lane is not declared"),
        ({"size": {"expr": "max(1", "2)": None}}, "put it in quotes"),
        ({"size": expr("-" * 1 + "(-" * 4000 + "1" + ")" * 4000)}, "limit of 10,000 characters"),
        ({"size": expr("- " * 4000 + "1")}, "nested too deeply"),
        ({"size": expr("+".join(f"noise(time + {n})" for n in range(200)))}, "20,000 operations"),
        ({"emit": {"rate": expr("1e6 * exp(time * 2)")}}, "could be alive at once"),
        ({"emit": burst(expr("1e9")), "trail": {}}, "could be alive at once"),
    ],
)
def test_what_is_wrong_is_refused_with_its_key(settings, message):
    assert re.search(message, problem(**settings))


@pytest.mark.parametrize(
    ("settings", "time"),
    [
        ({"emit": {"rate": expr("sqrt(0.5 - time)")}}, 0.5),
        ({"emit": burst(1, 0.25), "speed": expr("1 / (time - 0.25)")}, 0.25),
        ({"over_life": {"size": expr("log(0.5 - age)")}}, 1),
        ({"forces": [{"type": "field", "acceleration": expr("normalize(velocity)")}]}, 0),
        (
            {"count": 9000, "forces": [{"type": "field", "acceleration": expr("position / 0")}]},
            0,
        ),
    ],
)
def test_a_nan_names_its_expression_and_its_time(settings, time):
    found = re.search(
        r'emitters.a.\S+: ".+" gives a NaN or an infinity at (\S+) s', problem(**settings)
    )
    close(float(found[1]), time, 1e-3)


def test_a_nan_reaches_no_file(tmp_path):
    write(
        "a.yaml", "duration: 1\nemitters:\n  a:\n    over_life: {alpha: {expr: sqrt(0.5 - time)}}"
    )
    done = run("render", "a.yaml", "--size", "32x32", "-o", "a.mp4")
    assert done.returncode == 2 and "a.yaml:4: emitters.a.over_life.alpha" in done.stderr
    assert not (tmp_path / "a.mp4").exists()


def test_the_dead_and_the_time_after_the_clip_are_no_faults():
    pull = {"type": "field", "acceleration": expr("vec3(1e-3 / (1 - life))")}
    lasting = {"emit": {"rate": 50}, "lifetime": 0.3, "speed": expr("sqrt(1.001 - time)")}
    assert particles(1, effect={"duration": 1}, forces=[pull], **lasting).alive == 15


def test_a_loop_repeats_and_warns_of_what_does_not():
    def looped(size):
        each = {
            "emit": {"rate": 20},
            "lifetime": expr("1 + rand(0)"),
            "over_life": {"size": expr(size)},
        }
        return fxreel.load({"loop": True, "duration": 1, "emitters": {"a": each}})

    effect = looped("2 + sin(TAU * time + id) + id / 100")
    assert not effect.warnings
    before, after = (
        np.sort(fxreel.simulate(effect, t).emitters["a"].size) for t in (0.99999, 1e-5)
    )
    assert np.isclose(before[:, None], after, atol=1e-4).any(axis=1).sum() >= len(before) - 1
    assert "over_life.size: starts and ends at different" in looped("time * rand(0)").warnings[0]


def test_an_automatic_duration_sees_a_rate_end():
    each = {"emit": {"rate": expr("max(1000 - 1000 * time, 0)")}, "lifetime": 0.5}
    close(fxreel.load({"duration": "auto", "emitters": {"a": each}}).duration, 1.5, 0.05)


def test_along_a_trail_and_a_ramp():
    trail = {"length": 1, "alpha": 1, "texture": "square", "color": expr("vec3(along, id + 1, 0)")}
    line = sprite(
        8, material={"visible": False}, position=[-20, 0, 0], velocity=[40, 0, 0], trail=trail
    )
    close(
        picture(line, time=1)[32, [22, 42]], [[0.7375 * 255, 255, 0], [0.2375 * 255, 255, 0]], 1.5
    )
    ramp = {"ramp": expr("vec3(brightness / 2, 0, 1)")}
    close(picture(sprite(material=ramp))[32, 32], [127.5, 0, 255], 1)


def with_params(params, **settings):
    return fxreel.load({"params": params, "emitters": {"a": settings}}).emitters["a"]


def test_parameters_take_any_arithmetic():
    params = {
        "wind": 2,
        "gap": 0.1,
        "way": [3, 0, 4],
        "r": {"min": 1, "max": 2},
        "half": "1 / $wind",
    }
    found = with_params(
        params,
        lifetime="$wind * $gap + 1",
        size="max($half, $gap) * length($way)",
        velocity="-$way.zyx / ${wind}",
        spin="10 - $r * $r * $wind",
    )
    assert (found.lifetime, found.size, found.velocity) == (1.2, 2.5, (-2, 0, -1.5))
    assert (found.spin.min, found.spin.max) == (2, 8)


def test_parameters_go_into_expressions_and_stay_numbers_when_set():
    text = "params: {k: 2, tint: red, wave: {expr: $k * time}}\nemitters:\n  a:\n    speed: 0\n"
    write("a.yaml", text + "    color: {expr: $tint.gra}\n    size: {expr: 1 - $k - $wave}")
    born = fxreel.simulate(fxreel.load("a.yaml", set=["params.k=-3"]), 1).emitters["a"]
    close(born.size, 4 + 3 * (1 - born.age))
    close(born.color, [0, 1, 1, 1])


def test_parameters_go_into_text():
    def text_of(text, *changes):
        params = "params: {name: Ada, n: 007, both: '${name}-${n}'}\n"
        write("a.yaml", f"{params}emitters: {{a: {{shape: {{type: text, text: '{text}'}}}}}}")
        return fxreel.load("a.yaml", set=changes).emitters["a"].shape.text

    assert text_of("Hi ${name}, $n: $5 or $$name") == "Hi Ada, 007: $5 or $name"
    assert text_of("$both", "params.name=1.10") == "1.10-007"
    assert text_of("Hi ${name}", "params.name=$USD") == "Hi $USD"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("$a * $b", 'no parameter "b"'),
        ("2 * $word", '"Hi" is text'),
        ("$a / ($a - 1)", "NaN or an infinity"),
        ("$a * time", "only inside {expr"),
        ({"expr": "$b"}, 'no parameter "b"'),
    ],
)
def test_wrong_arithmetic_is_refused(text, message):
    assert message in problem({"params": {"a": 1, "word": "Hi"}}, size=text)


def test_parameters_cannot_grow_without_bound():
    params = {"p0": expr("1")} | {f"p{n + 1}": expr(f"$p{n} + $p{n}") for n in range(60)}
    assert "grows past" in problem({"params": params}, size="$p60")


def test_a_sub_emitter_reads_its_own_birthplace():
    child = {"emit": {"from": "a", "count": 3}, "size": expr("position.x"), "speed": 0}
    close(family(1, a=emitter(lifetime=0.5, velocity=[4, 0, 0]), b=child)["b"].size, 2)
