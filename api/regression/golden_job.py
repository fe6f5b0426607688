"""Checks one effect against its golden folder, or brings that folder up to date."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from time import perf_counter
from typing import Any, cast

from fxreel.core.images import COLOR, Frame
from fxreel.drawing import draw, frame_numbers
from fxreel.effects.identity import asset_hashes
from fxreel.effects.schema.check import Check
from fxreel.errors import InputError
from fxreel.jobs.job import Job, JobResult
from fxreel.loading import overrides_of, resolve_auto
from fxreel.media.comparison import compare_frames
from fxreel.media.metrics import Tolerance, measure
from fxreel.media.png import encode_png
from fxreel.media.readers import read_image
from fxreel.media.staging import StagingDir, check_replaceable, writing
from fxreel.options import Changes
from fxreel.regression import goldens
from fxreel.regression.causes import causes_of, lines_of
from fxreel.regression.choosing import representative_frames
from fxreel.regression.goldens import RECORD, Options, Record, frame_path


class _GoldenTask:
    def __init__(self, job: Job, folder: Path, stored: Record | None) -> None:
        self._job, self._folder, self._stored, settings = job, folder, stored, job.settings
        self._given = Options.model_validate(settings["options"])
        remembered = None if settings["forget"] else stored
        self._options = self._given.over(remembered.options if remembered else Options())
        changes = {k: v for k, v in self._options.given().items() if k in Changes.__annotations__}
        self._unresolved = job.read(*overrides_of(cast(Changes, changes)))
        self._effect = resolve_auto(self._unresolved)
        self._shading = remembered.shading if remembered else "pixel"
        if "shading" not in (output := self._effect.output).model_fields_set:
            output = output.model_copy(update={"shading": self._shading})
            self._effect = self._effect.model_copy(update={"output": output})
        self.warnings = list(self._effect.warnings)
        own, asked = (
            self._effect.check or Check.model_validate({}),
            Tolerance(**settings["tolerance"]),
        )
        if not asked.exact:
            local = own.tolerance if asked.local is None else asked.local
            asked = replace(asked, local=local, bias=own.bias if asked.bias is None else asked.bias)
        self._tolerance = replace(asked, ignore=own.ignore)

    def _result(self, status: Any, exit_code: int, message: str, **more: Any) -> JobResult:
        return JobResult(self._job.name, self._job.source, status, exit_code, message, **more)

    def _frame_numbers(self) -> list[int]:
        span = self._options.frames
        if span and not self._given.frames and span[1] >= self._effect.frame_count:
            raise InputError(
                f"{self._folder}: was stored with --frames {span[0]}-{span[1]}, and the effect is "
                "shorter now; give other --frames, or --forget"
            )
        numbers = frame_numbers(self._effect, span and range(span[0], span[1] + 1))
        if span or self._options.every:
            return list(numbers[:: self._options.every])
        return representative_frames(self._effect, numbers)

    def _is_edited(self, stored: Record) -> bool:
        now = goldens.values_of(self._unresolved), asset_hashes(self._effect)
        return (stored.effect, stored.assets) != now

    def _drawn(self, numbers: list[int]) -> Iterator[tuple[int, Frame]]:
        times, transparent = map(self._effect.frame_time, numbers), self._options.transparent
        with closing(draw(self._effect, times, transparent, self.warnings)) as drawn:
            for images, number in zip(drawn, numbers, strict=True):
                yield number, images[COLOR]

    def _record(self, numbers: list[int]) -> Record:
        return goldens.record_of(
            self._unresolved, self._effect, self._folder, self._options, self._shading, numbers
        )

    def check(self) -> JobResult:
        stored, settings, count = self._stored, self._job.settings, self._effect.frame_count
        if stored is None:
            message = f"{self._folder} holds no golden frames; store them with --update"
            return self._result("missing", 1, message)
        numbers = (
            self._frame_numbers()
            if self._given.frames or self._given.every
            else sorted(stored.frames)
        )
        paths = {number: frame_path(self._folder, number) for number in numbers}
        if missing := [
            p for n, p in paths.items() if n not in stored.frames or not os.path.exists(p)
        ]:
            what = f"{len(missing)} of {len(numbers)} golden frames are missing, from {missing[0]}"
            return self._result("missing", 1, f"{what}; store them with --update")

        numbers = [number for number in numbers if number < count]
        verdict, diffs = compare_frames(
            ((number, paths[number]) for number in numbers),
            self._drawn(numbers) if numbers else (),
            self._tolerance,
            settings["flip"],
            settings["diffs"],
        )
        if count != stored.frame_count:
            message = f"frame counts differ: {stored.frame_count} and {count}"
            message += "" if verdict.same else f"; {verdict.message}"
            verdict = replace(verdict, same=False, message=message)
        facts = {"frames": verdict.frames, "comparison": asdict(verdict), "exhibits": diffs}
        if not goldens.source_file(stored, self._folder).exists():
            self.warnings.append(
                f"{self._folder}: was stored from a file that has moved; --update records that"
            )
        if verdict.same:
            if self._is_edited(stored):
                self.warnings.append(
                    f"{self._job.source}: has changed, though not in the stored frames; "
                    "--update records that, and stores any frame that a new part needs"
                )
            return self._result("same", 0, verdict.message, **facts)
        causes = causes_of(stored, self._record(numbers or [0]), self._effect)
        message = "\n".join([verdict.message, *lines_of(causes)])
        return self._result("different", 1, message, causes=causes, **facts)

    def _matches_golden(self, number: int, frame: Frame) -> bool:
        with suppress(InputError):  # what is missing or damaged is replaced
            golden = read_image(frame_path(self._folder, number))
            return golden.shape == frame.shape and measure(golden, frame, self._tolerance).passes
        return False

    def update(self) -> JobResult:
        folder, stored, numbers = self._folder, self._stored, self._frame_numbers()
        staged: list[Path] = []
        with closing(StagingDir(folder)) as staging, writing(folder):
            for number, frame in self._drawn(numbers):
                if not self._matches_golden(number, frame):
                    staged.append(path := frame_path(folder, number))
                    (staging.folder / path.name).write_bytes(
                        encode_png(frame, self._options.transparent)
                    )
            source = goldens.source_of(self._effect.inputs[0], folder)
            if stored and stored.source != source and goldens.source_file(stored, folder).exists():
                self.warnings.append(f"{folder}: held the goldens of another file, {stored.source}")
            outline = numbers, self._effect.frame_count, self._options, source
            if (
                stored
                and stored.shading == self._shading
                and not (staged or self._is_edited(stored))
                and outline
                == (sorted(stored.frames), stored.frame_count, stored.options, stored.source)
            ):
                return self._result("same", 0, "the goldens are up to date", frames=len(numbers))
            (staging.folder / RECORD).write_text(self._record(numbers).text(), encoding="utf-8")
            written = [*staged, folder / RECORD]
            for path in written:
                check_replaceable(path)
            for path in written:
                staging.publish(path.name, path)
            for number in set(stored.frames if stored else ()) - set(numbers):
                frame_path(folder, number).unlink(missing_ok=True)
        message = f"stored {len(staged)} of {len(numbers)} frames in {folder}"
        return self._result("ok", 0, message, outputs=[*map(str, written)], frames=len(numbers))


def work(job: Job) -> JobResult:
    started, folder, updates = (
        perf_counter(),
        Path(job.settings["golden"], job.name),
        job.settings["update"],
    )
    try:
        stored = goldens.read_record(folder)
    except InputError as error:
        if not updates or isinstance(error, goldens.NewerGolden):
            raise
        stored = None
    task = _GoldenTask(job, folder, stored)
    result = task.update() if updates else task.check()
    return replace(result, seconds=round(perf_counter() - started, 3), warnings=task.warnings)
