"""Rendering an effect to arrays or to files."""

import heapq
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations, tee
from pathlib import Path
from time import perf_counter

import numpy as np

from fxreel.drawing import draw, frame_numbers
from fxreel.effects.schema.effect import Effect
from fxreel.errors import FxreelWarning, InputError
from fxreel.frames.delivery import Delivery
from fxreel.frames.formats import DISCARD, writer_for
from fxreel.frames.writer import DEFAULT_CRF, Clip, Frame, Writer
from fxreel.loading import AnyPath, Source, check_time, effect_of

Progress = Callable[[int, int], None]  # how many are done, of how many


@dataclass(frozen=True)
class Rendered:
    """What `render` did."""

    name: str
    outputs: list[str]
    frames: int  # how many were drawn
    size: tuple[int, int]
    fps: float
    seconds: float
    warnings: list[str]


def frames(
    effect: Source, *, frames: range | None = None, transparent: bool = False
) -> Iterator[Frame]:
    """Yield each frame as a new uint8 array of (rows, columns, 3), in sRGB, top row first.

    With `transparent` there is a fourth channel of straight alpha.
    """
    effect = effect_of(effect)
    times = map(effect.frame_time, frame_numbers(effect, frames))

    def arrays() -> Iterator[Frame]:
        remarks: list[str] = []
        with closing(draw(effect, times, transparent, remarks)) as drawn:
            for frame in drawn:
                yield frame if transparent else np.ascontiguousarray(frame[..., :3])
        for remark in remarks:
            warnings.warn(remark, FxreelWarning, stacklevel=2)

    return arrays()


def writers_for(
    effect: Effect,
    outputs: Iterable[AnyPath],
    frames: range | None = None,
    transparent: bool = False,
    crf: int = DEFAULT_CRF,
) -> list[Writer]:
    """Return the outputs' writers, having checked that they harm no input, nor each other."""
    if not 0 <= crf <= 51:
        raise InputError(f"--crf {crf}: give 0 (best) to 51 (smallest)")
    numbers, output = frame_numbers(effect, frames), effect.output
    clip = Clip(output.size, output.rate, numbers, frames is None, transparent, crf)
    writers = [writer_for(name, clip) for name in outputs if name != DISCARD]
    protect(effect.inputs, writers)
    for first, second in combinations(writers, 2):
        if first.touches(second.path) or second.touches(first.path):
            raise InputError(f"{second.path}: is written twice; give each output its own name")
    return writers


def protect(inputs: Iterable[Path], writers: Sequence[Writer]) -> None:
    for path in inputs:
        if any(writer.touches(path) for writer in writers):
            raise InputError(
                f"{path}: is an input, which the output would replace; write elsewhere"
            )


def render(
    effect: Source,
    outputs: AnyPath | Iterable[AnyPath] | None = None,
    *,
    frames: range | None = None,
    time: float | None = None,
    transparent: bool = False,
    crf: int = DEFAULT_CRF,
    progress: Progress | None = None,
) -> Rendered:
    """Render once to one or more outputs, by default to out/NAME.mp4.

    An output is an .mp4, a .gif, a `DIR/` or `DIR/%04d.png` sequence, a .png of the frame at
    `time` (by default half way), or "null". All appear whole, or none changes.
    """
    started, effect = perf_counter(), effect_of(effect)
    if outputs is None:
        outputs = Path("out", f"{effect.name}.mp4")
    names = [outputs] if isinstance(outputs, str | os.PathLike) else list(outputs)
    writers = writers_for(effect, names, frames, transparent, crf)
    stills = [writer for writer in writers if writer.is_still]
    moving = [writer for writer in writers if not writer.is_still]

    numbers = frame_numbers(effect, frames)
    still_shots: list[tuple[float, int, list[Writer]]] = []
    if stills:
        middle = effect.frame_time(numbers[len(numbers) // 2]) if frames else effect.duration / 2
        time = middle if time is None else time
        check_time(effect, time)
        still_shots = [(time, 0, stills)]
        numbers = numbers if len(stills) < len(names) else range(0)
    elif time is not None:
        raise InputError("--time picks the frame of a still; add -o NAME.png, or use --frames")
    clip_shots = ((effect.frame_time(number), number, moving) for number in numbers)
    shots, timetable = tee(heapq.merge(still_shots, clip_shots, key=lambda shot: shot[0]))

    total = len(numbers) + len(still_shots)
    remarks = [remark for writer in writers for remark in writer.warnings]
    drawn = draw(effect, (shot[0] for shot in timetable), transparent, remarks)
    with Delivery(writers) as delivery, closing(drawn):
        for done, (frame, (_, number, receivers)) in enumerate(zip(drawn, shots, strict=True), 1):
            delivery.send(receivers, number, frame)
            if progress is not None:
                progress(done, total)
    paths, seconds = [str(writer.path) for writer in writers], round(perf_counter() - started, 3)
    return Rendered(
        effect.name, paths, total, effect.output.size, effect.output.fps, seconds, remarks
    )
