"""Draws the frames that a plan's writers want, and hands them over."""

import heapq
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import tee
from time import perf_counter
from typing import Any

from fxreel.core.images import COLOR, PatchedImages, pass_requests
from fxreel.drawing.frames import draw_patched
from fxreel.effects.analysis.workload import check_time
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shot.camera import CameraOrbit
from fxreel.errors import InputError
from fxreel.media.writing.writer import Writer
from fxreel.media.writing.writer_queue import WriterQueue
from fxreel.outputs.planning import Plan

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
    sizes: dict[str, int] = field(default_factory=dict)  # bytes, by output; of a sequence, in all
    qualities: dict[str, str] = field(default_factory=dict)  # that `max_size` chose, by output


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
    from fxreel.framing.camera import framed

    effect = framed(effect, from_all_sides=True) if effect.camera.auto else effect
    orbit = effect.camera.orbit or CameraOrbit.model_validate({"speed": 0})
    for index in range(count):
        rotated = orbit.model_copy(update={"phase": orbit.phase + 360 * index / count})
        yield effect.model_copy(
            update={"camera": effect.camera.model_copy(update={"orbit": rotated})}
        )


def _sizes(writer: Writer) -> Iterator[tuple[str, int]]:
    written = writer.files()
    for path in writer.paths:
        files = [path] if path in written else written
        if all(each.is_file() for each in files):  # and no pipe
            yield str(path), sum(each.stat().st_size for each in files)


def execute_plan(
    effect: Effect,
    plan: Plan,
    time: float | None = None,
    progress: Progress | None = None,
    draw: Callable[..., Generator[PatchedImages, None, None]] = draw_patched,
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
        dict(size for writer in writers for size in _sizes(writer)),
        {str(writer.path): writer.quality for writer in writers if writer.quality},
    )
