"""Values and bursts that follow a sound."""

import numpy as np
import pytest

import fxreel
from helpers import close, particles, write
from recordings import ffmpeg, sound, tones

SONG = tones(4, (1, 2, 80, 0.6), (2.5, 3, 80, 0.3), (0.2, 1.5, 3000, 0.3))


def levels(times, file="a.wav", **settings):
    """A particle's size is read at its birth."""
    value = {"audio": file, "min": 1, "max": 3, "band": [40, 150], "release": 0.01} | settings
    emit = {"bursts": [{"time": time, "count": 1} for time in times]}
    return particles(max(times), emit=emit, size=value).size


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_a_value_follows_its_own_band(rate):
    sound("a.wav", SONG), ffmpeg(f"-i a.wav -ar {rate} b.flac")
    times = [0.1, 0.5, 1.7, 2.3, 2.8, 9]
    close(levels(times, "b.flac"), [1, 1, 3, 1, 2, 1], 0.08)
    close(levels(times, "b.flac", band=[2000, 3900]), [1, 3, 1, 1, 1, 1], 0.08)
    close(levels([0.7], "b.flac", start=1), 3, 0.08)


def test_channels_do_not_cancel_and_silence_is_the_minimum():
    close(levels([1.7], sound("a.wav", np.stack([SONG, -SONG], axis=1))), 3, 0.08)
    close(levels([1.7], sound("b.wav", 0 * SONG)), 1)


def test_attack_and_release_are_time_constants():
    sound("a.wav", tones(4, (1, 3, 1000, 0.5)))
    found = levels([1.2, 3.5], band=[500, 2000], attack=0.2, release=0.5)
    close(found, [3 - 2 / np.e, 1 + 2 / np.e], 0.04)


def test_a_rate_and_a_position():
    follows = {"audio": sound("a.wav", SONG), "band": [40, 150], "release": 0.01}
    state = particles(4, emit={"rate": follows | {"min": 0, "max": 400}})
    close(np.histogram(4 - state.age, [0, 0.95, 2.2, 4])[0], [0, 400, 100], 12)
    position = follows | {"min": [0, 0, 0], "max": [0, 2, 0]}
    close(particles(1.7, space="local", position=position).position, [0, 2, 0], 0.08)


def test_bursts_fire_on_onsets():
    beats = [0, 0.5, 0.8, 1.55, 2.4]
    hits = [(t, t + 0.12, 70, 0.25 if t == 0.8 else 0.7) for t in beats]
    onsets = {"audio": sound("a.wav", tones(3, *hits, (1.2, 1.3, 4000, 0.25))), "band": [40, 150]}

    def fired(effect=None, time=0, **more):
        burst = {"count": 2, "time": time, "onsets": onsets | more}
        return 2.9 - particles(2.9, effect=effect, emit={"bursts": [burst]}, lifetime=2.95).age[::2]

    close(fired(), beats, 0.02)
    close(fired({"loop": True, "duration": 3}), beats, 0.02)
    close(fired(time=0.25), np.add(beats, 0.25), 0.02)
    close(fired(threshold=0.5), np.delete(beats, 2), 0.02)
    close(fired(gap=0.4), np.delete(beats, 2), 0.02)
    close(fired(band=[2000, 8000]), [1.2], 0.02)


def test_it_is_refused_where_keys_do_not_run_over_time():
    follows = {"audio": sound("a.wav", SONG), "min": 0, "max": 1}
    with pytest.raises(fxreel.EffectError, match=r"over_life\.size: keys here run over the life"):
        particles(over_life={"size": follows})
    with pytest.raises(fxreel.EffectError, match="nothing above 24,000 Hz"):
        particles(size=follows | {"band": [30_000, 40_000]})


def test_an_extending_file_changes_one_key_of_it():
    write("a.yaml", f"camera: {{fov: {{audio: {sound('a.wav', SONG)}, min: 30, max: 40}}}}")
    fov = fxreel.load(write("b.yaml", "extend: a.yaml\ncamera: {fov: {max: 50}}")).camera.fov
    assert (fov.audio.name, fov.min, fov.max) == ("a.wav", 30, 50)
