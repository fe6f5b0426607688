"""Draws a clip on a cluster, a chunk of frames to a task. The frames come back and are written
here, so every output is the same as a local one."""

import math
import pickle
import uuid
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from zlib_ng import zlib_ng

from fxreel.cluster.connection import Cluster
from fxreel.core.images import ImageRequest, Images
from fxreel.drawing.frames import draw
from fxreel.effects.schema.effect import Effect
from fxreel.sim.simulation import Simulation

CHUNK_BYTES = 200_000_000  # of frames before they are compressed

_resumable: dict[str, Simulation] = {}  # on a worker: where its last chunk ended


def draw_chunk(
    packed: bytes, clip: str, times: list[float], transparent: bool, requests: list[ImageRequest]
) -> tuple[list[list[bytes]], list[str]]:
    simulation = _resumable.pop(clip, None) or Simulation(pickle.loads(packed))
    _resumable.clear()
    warnings: list[str] = []
    frames = [
        [zlib_ng.compress(images[request].data, 2) for request in requests]
        for images in draw(simulation.effect, times, transparent, warnings, requests, simulation)
    ]
    _resumable[clip] = simulation
    return frames, warnings


def draw_on(
    cluster: Cluster,
    effect: Effect,
    times: Iterable[float],
    transparent: bool,
    warnings: list[str],
    requests: Sequence[ImageRequest],
) -> Generator[Images, None, None]:
    """Do what `draw` does."""
    frame_times, (width, height), workers = list(times), effect.output.size, cluster.workers()
    frame_bytes = 4 * width * height * sum(np.dtype(each.dtype).itemsize for each in requests)
    length = max(min(math.ceil(len(frame_times) / (4 * workers)), CHUNK_BYTES // frame_bytes), 1)
    packed, clip = cluster.send(effect), uuid.uuid4().hex
    tasks = (
        cluster.start(
            draw_chunk, packed, clip, frame_times[n : n + length], transparent, list(requests)
        )
        for n in range(0, len(frame_times), length)
    )
    started: deque[Any] = deque()
    chunk_warnings = []
    for _ in range(0, len(frame_times), length):
        started.extend(islice(tasks, max(2 * cluster.workers() - len(started), 0)))
        frames, found = cluster.result(started.popleft())
        chunk_warnings.append(found)
        for frame in frames:
            yield {
                each: np.frombuffer(zlib_ng.decompress(data), each.dtype).reshape(height, width, 4)
                for each, data in zip(requests, frame, strict=True)
            }
    # "nothing was visible" must hold for every chunk.
    warnings += min(chunk_warnings, key=len, default=[])
