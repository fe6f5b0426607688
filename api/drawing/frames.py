"""Joins the simulation to the renderer: instants in, frames out."""

import operator
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from typing import TypeVar

import numpy as np

from fxreel.core.images import COLOR, Frame, ImageRequest, Images, Patched, PatchedImages, whole
from fxreel.drawing import visibility
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.headless_gl.renderer.styled import open_renderer
from fxreel.sim.simulation import Simulation, wrap_time
from fxreel.sim.snapshot import Snapshot

Item = TypeVar("Item")
_UNSEEN_LEVELS = 2


def frame_range(frames: Sequence[int] | None) -> range | None:
    if frames is None or (isinstance(frames, range) and frames.step == 1):
        return frames
    with suppress(TypeError, IndexError):
        numbers = [*map(operator.index, frames)]
        if numbers == [*range(numbers[0], numbers[0] + len(numbers))]:
            return range(numbers[0], numbers[-1] + 1)
    raise InputError(f"frames={frames!r:.60}: give an unbroken range, such as range(0, 30)")


def frame_numbers(effect: Effect, frames: Sequence[int] | None) -> range:
    """Return the frames to draw: those asked for, or all."""
    if (frames := frame_range(frames)) is None:
        return range(effect.frame_count)
    if not 0 <= frames.start < frames.stop <= effect.frame_count:
        raise InputError(
            f"--frames {frames.start}-{frames.stop - 1}: {effect.origin} has frames "
            f"0-{effect.frame_count - 1}; give an unbroken range within those"
        )
    return frames


def draw(
    effect: Effect,
    times: Iterable[float],
    transparent: bool,
    warnings: list[str],
    requests: Sequence[ImageRequest] = (COLOR,),
    resumed: Simulation | None = None,
    on_state: Callable[[float, Snapshot], None] | None = None,
) -> Generator[Images, None, None]:
    """Yield a frame for each of the rising times, adding to `warnings` what looks unintended."""
    drawn = draw_patched(effect, times, transparent, warnings, requests, resumed, on_state)
    with closing(drawn):
        for images in drawn:
            yield {request: whole(image) for request, image in images.items()}


def draw_patched(
    effect: Effect,
    times: Iterable[float],
    transparent: bool,
    warnings: list[str],
    requests: Sequence[ImageRequest],
    resumed: Simulation | None = None,
    on_state: Callable[[float, Snapshot], None] | None = None,
) -> Generator[PatchedImages, None, None]:
    """As `draw`, but where little of a frame changed, it may come as a patch."""
    for name, emitter in effect.emitters.items() if transparent else ():
        if "multiply" in (emitter.material.blend, emitter.trail and emitter.trail.blend):
            warnings.append(
                f"{effect.origin}: emitters.{name}: multiply has nothing behind it to darken "
                "with --transparent; use blend: alpha with a dark colour"
            )
    has_only_sprites = effect.footage is not None and visibility.has_only_sprites(effect)
    simulation, reason = resumed or Simulation(effect), 0
    # Motion vectors look a frame ahead. Without a shutter, that state is then the next frame's.
    has_motion = "motion" in (effect.output.show, *(each.name for each in requests))
    recent = (
        lru_cache(2)(simulation.at_wrapped)
        if has_motion and not effect.output.motion_blur
        else None
    )

    def is_unseen() -> bool:
        """Over footage the frames differ anyway, so only the particles can tell."""
        return has_only_sprites and reason <= visibility.OUTSIDE_THE_FRAME

    def state_at(instant: float) -> Snapshot:
        nonlocal reason
        snapshot = (
            recent(wrap_time(effect, instant)) if recent else simulation.at(instant, no_copy=True)
        )
        if on_state is not None:
            on_state(instant, snapshot)
        if empty is not None or is_unseen():  # afterwards the snapshot is gone
            reason = max(reason, visibility.reason_index(effect, snapshot))
        return snapshot

    with open_renderer(effect, transparent, requests, recent) as renderer:
        empty: Frame | None = None  # while all frames so far have been this one
        if not renderer.is_background_animated:
            empty = renderer.frame(0, lambda _: None)[requests[0]]().copy()
        frames = (renderer.frame(time, state_at) for time in times)
        for readbacks in _one_ahead(frames) if renderer.is_on_gpu else frames:
            images = {
                request: fetch if isinstance(fetch, Patched) else fetch()
                for request, fetch in readbacks.items()
            }
            if empty is not None and _differs_visibly(whole(images[requests[0]]), empty):
                empty = None
            yield images
    if empty is not None or (is_unseen() and not transparent):
        why = visibility.REASONS[reason]
        warnings.append(f"{effect.origin}: nothing was visible in any frame: {why}")


def _differs_visibly(frame: Frame, empty: Frame) -> bool:
    if frame.dtype != np.uint8:
        return not np.array_equal(frame, empty)
    bands = ((frame[top : top + 32], empty[top : top + 32]) for top in range(0, len(frame), 32))
    return any((np.maximum(*band) - np.minimum(*band)).max() > _UNSEEN_LEVELS for band in bands)


def _one_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """Yield each item after the next has been made."""
    held: list[Item] = []
    for item in items:
        yield from held
        held = [item]
    yield from held
