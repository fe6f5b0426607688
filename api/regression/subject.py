"""An effect as `check` draws it: with the options and defaults that its golden remembers."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import cast

from fxreel.core.images import COLOR, Frame, ImageRequest
from fxreel.drawing import draw, frame_numbers
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.jobs.job import Job
from fxreel.loading import overrides_of, resolve_auto
from fxreel.media.alpha import with_least_alpha
from fxreel.options import Changes
from fxreel.regression import goldens
from fxreel.regression.choosing import representative_frames
from fxreel.regression.goldens import Defaults, Options, Record
from fxreel.sim.snapshot import Snapshot


class Subject:
    def __init__(self, job: Job, folder: Path, stored: Record | None) -> None:
        self.folder, self.given = folder, Options.model_validate(job.settings["options"])
        remembered = None if job.settings["forget"] else stored
        self.options = self.given.over(remembered.options if remembered else Options())
        self.defaults = remembered.defaults if remembered else Defaults()
        changes = {k: v for k, v in self.options.given().items() if k in Changes.__annotations__}
        self.unresolved = job.read(*overrides_of(cast(Changes, changes)))
        self.effect = self.prepared(self.unresolved)
        self.warnings = list(self.effect.warnings)
        self.hashes: dict[int, str] = {}  # of the state in the frames drawn with `hashing`

    def prepared(self, unresolved: Effect) -> Effect:
        camera = unresolved.camera
        if self.defaults.frame_all and "frame_all" not in camera.model_fields_set:
            camera = camera.model_copy(update={"frame_all": True})
        effect = resolve_auto(unresolved.model_copy(update={"camera": camera}))
        changes: dict[str, str] = {"rasterizer": self.unresolved.output.rasterizer}
        if "shading" not in effect.output.model_fields_set:
            changes["shading"] = self.defaults.shading
        return effect.model_copy(update={"output": effect.output.model_copy(update=changes)})

    @property
    def span(self) -> range:
        """All the frames that the golden stands for."""
        span = self.options.frames
        if span and not self.given.frames and span[1] >= self.effect.frame_count:
            raise InputError(
                f"{self.folder}: was stored with --frames {span[0]}-{span[1]}, and the effect is "
                "shorter now; give other --frames, or --forget"
            )
        return frame_numbers(self.effect, span and range(span[0], span[1] + 1))

    def numbers_to_store(self) -> list[int]:
        if self.options.frames or self.options.every:
            return list(self.span[:: self.options.every])
        return representative_frames(self.effect, self.span)

    def drawn(
        self, numbers: Iterable[int], other: Effect | None = None, hashing: bool = False
    ) -> Iterator[tuple[int, Frame]]:
        effect, numbers, transparent = other or self.effect, list(numbers), self.options.transparent
        is_least = transparent and self.defaults.alpha == "least"
        request = ImageRequest(alpha="coverage") if is_least else COLOR
        times = {effect.frame_time(number): number for number in numbers}

        def note_state(time: float, snapshot: Snapshot) -> None:
            if hashing and time in times:  # with motion blur, no sample need be at a frame's time
                self.hashes[times[time]] = snapshot.hash

        warnings = self.warnings if hashing else []
        frames = draw(effect, times, transparent, warnings, [request], on_state=note_state)
        with closing(frames) as drawn:
            for images, number in zip(drawn, numbers, strict=True):
                yield number, with_least_alpha(images[request]) if is_least else images[request]

    def record(self, numbers: list[int]) -> Record:
        effects = self.unresolved, self.effect
        return goldens.record_of(*effects, self.folder, self.options, self.defaults, numbers)
