"""Rendering an effect to arrays or to files."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Unpack, overload

import numpy as np

from fxreel.core.images import COLOR, Frame, pass_requests
from fxreel.core.pass_names import PASSES
from fxreel.core.plain import plain
from fxreel.drawing.frames import draw, frame_numbers
from fxreel.effects.analysis.workload import check_time
from fxreel.errors import FxreelWarning, InputError
from fxreel.loading import Source, effect_of
from fxreel.media.files.staging import AnyPath
from fxreel.media.writing.options import OutputOptions, with_defaults
from fxreel.outputs.executing import Progress, Rendered, execute_plan
from fxreel.outputs.planning import plan_outputs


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
                yield frame if transparent else _without_alpha(frame)
        for message in messages:
            warnings.warn(message, FxreelWarning, stacklevel=2)

    return arrays() if time is None else [*arrays()][-1]


def _without_alpha(frame: Frame) -> Frame:
    rgb = np.empty((*frame.shape[:2], 3), frame.dtype)
    for channel in range(3):  # several times as fast as one copy of triples
        rgb[..., channel] = frame[..., channel]
    return rgb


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
