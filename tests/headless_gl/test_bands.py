"""Drawing that waits for its reader gives the pixels of drawing at once."""

import numpy as np
import pytest

import fxreel
from fxreel.core.images import COLOR, ImageRequest
from fxreel.drawing.frames import draw
from fxreel.headless_gl.cpu import sprites
from fxreel.headless_gl.pipeline.bands import Bands
from helpers import close, emitter, encoded, picture, sprite, stage

CLOUD = {"shape": {"type": "box", "size": [90, 90, 1]}, "size": 9, "alpha": 0.5}
SCENES = {
    "sprites": stage(
        emitter(200, **CLOUD, material={"blend": "additive"}),
        emitter(70, **CLOUD, color="red"),
        size=(90, 75),
    ),
    "meshes": stage(size=(90, 75), meshes={"m": {"shape": "sphere", "scale": 50, "orbit": {}}}),
}


def frames(name, *more):
    background = {"type": "gradient", "color": [[0, "navy"], [1, "teal"]]}
    effect = fxreel.load(SCENES[name] | {"background": background}, rasterizer="splat")
    return [each[COLOR] for each in draw(effect, [0.0, 0.1], False, [], [COLOR, *more])]


@pytest.mark.parametrize("name", SCENES)
def test_a_streamed_frame_is_the_stored_one(monkeypatch, name):
    streams, stream = [], Bands.stream
    monkeypatch.setattr(Bands, "stream", lambda *given: streams.append(1) or stream(*given))
    stored = frames(name, ImageRequest(dtype="uint16"))
    assert not streams
    assert np.array_equal(frames(name), stored) and streams


def test_chunks_and_a_full_scratch_memory_change_nothing(monkeypatch):
    whole = frames("sprites")
    monkeypatch.setattr(sprites, "_CHUNK", 32)
    monkeypatch.setattr(sprites, "_MEMORY", 1000)
    assert np.array_equal(frames("sprites"), whole)


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
def test_every_level_is_encoded_as_srgb_defines_it(rasterizer):
    light = np.geomspace(1e-4, 1, 256)
    dots = [
        sprite(4, position=[n % 16 * 4 - 30, 30 - n // 16 * 4, 0], material={"intensity": each})
        for n, each in enumerate(light.tolist())
    ]
    output = {"size": [64, 64], "rasterizer": rasterizer}
    found = picture(*dots, blending="linear", output=output)[1::4, 1::4, 0]
    close(found.ravel(), encoded(light), 0.505)
