"""Clips and sounds whose every frame and sample is known."""

import subprocess
import wave

import numpy as np

from fxreel.media.files.ffmpeg import executable


def ffmpeg(arguments, data=b""):
    command = [executable(), "-v", "error", "-y", *arguments.split()]
    return subprocess.run(command, input=data, check=True, capture_output=True).stdout


def clip(name, frames, rate=10, options="-c:v libx264 -qp 0 -pix_fmt yuv420p -g 7", more=""):
    height, width = np.shape(frames)[1:3]
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {rate} -i - {more}"
    ffmpeg(f"{source} {options} {name}", np.array(frames, np.uint8).tobytes())
    return name


def counting(count):
    """Frame n is a grey of 4 * n."""
    return np.broadcast_to(4 * np.arange(count)[:, None, None, None], (count, 16, 32, 3))


def numbers(frames):
    return [round(frame.mean() / 4) for frame in frames]


def sound(name, samples, rate=48_000):
    with wave.open(name, "wb") as file:
        file.setparams((np.ndim(samples), 2, rate, 0, "NONE", ""))
        file.writeframes(np.rint(np.multiply(samples, 32_000)).astype("<i2").tobytes())
    return name


def tones(seconds, *parts, rate=48_000):
    """Each part is its start, end, frequency and amplitude."""
    t = np.arange(round(seconds * rate)) / rate
    return sum(
        a * np.sin(2 * np.pi * hz * (t - t0)) * (t >= t0) * (t < t1) for t0, t1, hz, a in parts
    )


def heard(name):
    """Return when each tone begins, and the sound's length."""
    samples = np.frombuffer(ffmpeg(f"-i {name} -map 0:a -ac 1 -ar 48000 -f s16le -"), "<i2")
    loud = np.flatnonzero(abs(samples) > 4000)
    return loud[np.diff(loud, prepend=-9999) > 2000] / 48_000, len(samples) / 48_000
