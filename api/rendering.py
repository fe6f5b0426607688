"""Rendering an effect to arrays or to files."""

import heapq
import os
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import tee
from pathlib import Path
from time import perf_counter
from typing import Any, Unpack, overload

import numpy as np

from fxreel.core.images import COLOR, Frame, Images, pass_requests
from fxreel.core.pass_names import PASSES
from fxreel.core.plain import plain
from fxreel.drawing import draw, frame_numbers
from fxreel.effects.schema.camera import CameraOrbit
from fxreel.effects.schema.effect import Effect
from fxreel.errors import FxreelWarning, InputError
from fxreel.loading import Source, check_time, effect_of
from fxreel.media.options import OutputOptions, with_defaults
from fxreel.media.staging import AnyPath
from fxreel.media.writer import Writer
from fxreel.media.writer_queue import WriterQueue
from fxreel.outputs import Plan, plan_outputs

Progress = Callable[[int, int], None]  # how many are done, of how many
FrameRequest = tuple[float, int, list[Writer]]  # time, frame number, and the writers to get it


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
    scales: dict[str, dict[str, Any]] = field(default_factory=dict)  # of passes, by output


@overload
def frames(
    effect: Source, *, frames: Sequence[int] | None = None, transparent: bool = False
) -> Iterator[Frame]: ...


@overload
def frames(effect: Source, *, time: float, transparent: bool = False) -> Frame: ...


def frames(
    effect: Source,
    *,
    frames: Sequence[int] | None = None,
    time: float | None = None,
    transparent: bool = False,
) -> Iterator[Frame] | Frame:
    """Yield each frame as a new uint8 array of (rows, columns, 3), in sRGB, top row first.

    With `transparent` there is a fourth channel of straight alpha. With `time`, return the one
    picture of that instant.
    """
    effect = effect_of(effect)
    times: Iterable[float] = map(effect.frame_time, frame_numbers(effect, frames))
    if time is not None:
        if frames is not None:
            raise InputError("time gives one picture, and frames several; leave one out")
        check_time(effect, time := plain(time))
        times = [time]

    def arrays() -> Iterator[Frame]:
        messages = list(effect.warnings)
        with closing(draw(effect, times, transparent, messages)) as drawn:
            for images in drawn:
                frame = images[COLOR]
                yield frame if transparent else np.ascontiguousarray(frame[..., :3])
        for message in messages:
            warnings.warn(message, FxreelWarning, stacklevel=2)

    return arrays() if time is None else [*arrays()][-1]


def passes(
    effect: Source, names: str | Sequence[str], *, frames: Sequence[int] | None = None
) -> Iterator[dict[str, Frame]]:
    """Yield each frame's passes by name, as float32 arrays of (rows, columns, 4).

    They hold what OpenEXR files do. `six_way` gives `six_way_a` and `six_way_b`.
    """
    effect, requests = effect_of(effect), pass_requests(with_defaults({"passes": names})["passes"])
    if not requests:
        raise InputError(f"names is empty; give some of {', '.join(PASSES)}")
    times = map(effect.frame_time, frame_numbers(effect, frames))
    return (
        {each.name: images[each] for each in requests}
        for images in draw(effect, times, True, [], requests)
    )


def render(
    effect: Source,
    outputs: AnyPath | Iterable[AnyPath] | None = None,
    *,
    frames: Sequence[int] | None = None,
    time: float | None = None,
    sheet: AnyPath | None = None,
    contact_sheet: AnyPath | None = None,
    angles: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[OutputOptions],
) -> Rendered:
    """Render once to one or more outputs, by default to out/NAME.mp4.

    An output is a video, an animated image, a `DIR/` or `DIR/%04d.png` sequence, a still of the
    frame at `time` (by default half way), or "null". All appear whole, or none changes.
    """
    effect, time, angles = effect_of(effect), plain(time), plain(angles)
    names = [outputs] if isinstance(outputs, str | os.PathLike) else list(outputs or ())
    typed = {Path(name) for name in (*names, sheet, contact_sheet) if name is not None}
    if outputs is None and not typed:
        names = [Path("out", f"{effect.name}.mp4")]
    plan = plan_outputs(effect, names, with_defaults(options), frames, sheet, contact_sheet, angles)
    plan.typed.update(typed)
    if scheduler is None:
        return execute_plan(effect, plan, time, progress)
    from fxreel.cluster.chunks import draw_on
    from fxreel.cluster.connection import connected

    with connected(scheduler) as cluster:
        return execute_plan(effect, plan, time, progress, partial(draw_on, cluster))


def _still_time(effect: Effect, plan: Plan, time: float | None) -> float:
    numbers = plan.clip.numbers
    if time is None:
        return (
            effect.duration / 2
            if plan.clip.whole
            else effect.frame_time(numbers[len(numbers) // 2])
        )
    if not any(writer.is_still for writer in plan.writers):
        raise InputError("--time picks the frame of a still; add -o NAME.png, or use --frames")
    check_time(effect, time)
    return time


def _frame_schedule(
    effect: Effect, plan: Plan, writers: list[Writer], time: float
) -> Iterator[FrameRequest]:
    stills = [writer for writer in writers if writer.is_still]
    animated = [writer for writer in writers if not writer.is_still]
    wanted = (
        (n, [writer for writer in animated if n in writer.numbers]) for n in plan.clip.numbers
    )
    clip = ((effect.frame_time(n), n, some) for n, some in wanted if some or plan.discards)
    return heapq.merge([(time, 0, stills)] if stills else [], clip, key=lambda request: request[0])


def _camera_angles(effect: Effect, count: int) -> Iterator[Effect]:
    if count == 1:
        yield effect
        return
    from fxreel.framing import framed

    effect = framed(effect, from_all_sides=True) if effect.camera.auto else effect
    orbit = effect.camera.orbit or CameraOrbit.model_validate({"speed": 0})
    for index in range(count):
        rotated = orbit.model_copy(update={"phase": orbit.phase + 360 * index / count})
        yield effect.model_copy(
            update={"camera": effect.camera.model_copy(update={"orbit": rotated})}
        )


def execute_plan(
    effect: Effect,
    plan: Plan,
    time: float | None = None,
    progress: Progress | None = None,
    draw: Callable[..., Generator[Images, None, None]] = draw,
) -> Rendered:
    started, writers, messages = perf_counter(), plan.writers, [*effect.warnings, *plan.warnings]
    time = _still_time(effect, plan, time)
    wanted = {each.source for writer in writers for each in (writer.image, *writer.layers)}
    discarded = [COLOR, *pass_requests(plan.clip.options["passes"])]
    requests = sorted(wanted or discarded)
    done, total = (
        0,
        sum(1 for each in plan.angles for _ in _frame_schedule(effect, plan, each, time)),
    )
    with WriterQueue(writers, plan.typed) as queue:
        for view, receivers in zip(
            _camera_angles(effect, len(plan.angles)), plan.angles, strict=True
        ):
            schedule, schedule_copy = tee(_frame_schedule(effect, plan, receivers, time))
            times = (request[0] for request in schedule_copy)
            with closing(
                draw(view, times, plan.clip.options["transparent"], messages, requests)
            ) as drawn:
                for images, (_, number, targets) in zip(drawn, schedule, strict=True):
                    queue.send(targets, number, images)
                    done += 1
                    if progress is not None:
                        progress(done, total)
    messages = [message for writer in writers for message in writer.warnings] + messages
    return Rendered(
        effect.name,
        [str(path) for writer in writers for path in writer.paths],
        total,
        plan.clip.size,
        effect.output.fps,
        round(perf_counter() - started, 3),
        list(dict.fromkeys(messages)),
        {str(writer.path): writer.scales for writer in writers if writer.scales},
    )
