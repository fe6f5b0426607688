import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import fxreel
from helpers import emitter, write


def test_frames_are_fresh_arrays_and_the_same_at_any_rate_or_range():
    slow = list(fxreel.frames(write("a.yaml")))
    assert [(frame.shape, frame.dtype) for frame in slow] == [((48, 64, 3), np.uint8)] * 5
    assert not np.array_equal(slow[0], slow[1])
    fast = list(fxreel.frames(fxreel.load("a.yaml", fps=70), frames=range(14, 29)))
    assert np.array_equal(fast[::7], slow[2:])


def test_frames_stays_a_function_beside_the_package_of_that_name():
    from fxreel.media.pixels import png

    assert callable(fxreel.frames) and png.__name__ == "fxreel.media.pixels.png"
    assert all(getattr(fxreel, name).__doc__ for name in fxreel.__all__)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"emit": {"bursts": [{"time": 9, "count": 1}]}}, "no particle was alive"),
        ({"position": [0, 0, 9]}, "behind the camera"),
        ({"position": [50, 0, 0]}, "outside the frame"),
        ({"size": 0}, "too small"),
        ({"alpha": 0}, "fully transparent"),
        ({"color": "black"}, "matched the background"),
    ],
)
def test_an_invisible_effect_warns_with_the_reason(settings, reason):
    effect = {"duration": 0.1, "output": {"size": [64, 64]}, "emitters": {"a": emitter(**settings)}}
    [warning] = fxreel.render(effect, "null").warnings
    assert "nothing was visible in any frame" in warning and reason in warning


def test_multiply_warns_when_transparent():
    effect = fxreel.load(write("a.yaml"), set=["emitters.a.material.blend=multiply"])
    assert (
        "multiply has nothing behind it"
        in fxreel.render(effect, "null", transparent=True).warnings[0]
    )


def test_a_plain_effect_never_imports_llvm_and_simulate_no_gl():
    script = (
        "import sys, fxreel.cli.commands; fxreel.cli.commands.command_group(); "
        "assert 'numpy' not in sys.modules; "
        "fxreel.simulate('campfire', 0); assert 'moderngl' not in sys.modules; "
        "fxreel.render('a.yaml', 'a.mp4'); assert not {'llvmlite', 'rich'} & set(sys.modules)"
    )
    write("a.yaml")
    assert subprocess.call([sys.executable, "-c", script]) == 0


def test_memory_does_not_grow_with_the_clip():
    def peak(duration):
        effect = fxreel.load(
            "a.yaml",
            duration=duration,
            set=["step_rate=10", "emitters.a.emit.rate=5000", "emitters.a.size=0.02"],
        )
        tracemalloc.start()
        fxreel.render(effect, "a.mp4")
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    fxreel.render(write("a.yaml"), "a.mp4")
    assert peak(32) < 1.25 * peak(8)  # the first seconds hold fewer particles
