"""Checks one effect against its golden folder, or brings that folder up to date."""

import os
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from time import perf_counter
from typing import Any

from fxreel.core.images import Frame
from fxreel.core.signals import uninterrupted
from fxreel.effects.paths import check_links
from fxreel.effects.schema.check import Check
from fxreel.errors import InputError, one_line
from fxreel.jobs.job import Job, JobResult
from fxreel.media import fingerprints
from fxreel.media.comparison import compare_frames
from fxreel.media.metrics import Tolerance, measure
from fxreel.media.ownership import check_inside, foreign
from fxreel.media.png import encode_png
from fxreel.media.readers import read_image
from fxreel.media.staging import StagingDir, check_replaceable, writing
from fxreel.regression import between, goldens
from fxreel.regression.causes import causes_of, lines_of
from fxreel.regression.goldens import FINGERPRINTS, RECORD, Record, frame_path
from fxreel.regression.subject import Subject


class _GoldenTask:
    def __init__(self, job: Job, folder: Path, stored: Record | None) -> None:
        self._job, self._folder, self._stored = job, folder, stored
        self._subject = Subject(job, folder, stored)
        self.warnings = self._subject.warnings
        own = self._subject.effect.check or Check.model_validate({})
        asked = Tolerance(**job.settings["tolerance"])
        if not asked.exact:
            local = own.tolerance if asked.local is None else asked.local
            asked = replace(asked, local=local, bias=own.bias if asked.bias is None else asked.bias)
        self._tolerance = replace(asked, ignore=own.ignore)

    def _result(self, status: Any, exit_code: int, message: str, **more: Any) -> JobResult:
        return JobResult(self._job.name, self._job.source, status, exit_code, message, **more)

    def _change_between(self, stored: Record) -> between.Finding | None:
        """Draw every frame, if anything has changed that the stored ones might not show."""
        subject, settings = self._subject, self._job.settings
        is_edited = between.is_edited(subject, stored)
        if stored.frames.keys() >= set(subject.span):
            is_covered, wants_prints = True, False
        else:
            reports = settings["flip"], settings["diffs"]
            found = is_edited and between.against_old_effect(
                subject, stored, self._tolerance, *reports
            )
            if found and not found[0].same:
                return found
            is_covered = bool(found or stored.fingerprinted)
            wants_prints = settings["all_frames"] or (
                not found and (is_edited or between.has_fxreel_changed(subject, stored))
            )
        if wants_prints and stored.fingerprinted:
            found = between.against_fingerprints(
                subject, stored, self._tolerance, settings["diffs"]
            )
            if found:
                return found
        elif wants_prints and settings["all_frames"]:
            self.warnings.append(
                f"{self._folder}: has no fingerprints; --update --all-frames stores them"
            )
        if is_edited:
            where = "any frame" if is_covered else "the stored frames"
            self.warnings.append(
                f"{self._job.source}: has changed, though not in {where}; "
                "--update records that, and stores any frame that a new part needs"
            )
        return None

    def check(self) -> JobResult:
        stored, settings, subject = self._stored, self._job.settings, self._subject
        if stored is None:
            message = f"{self._folder} holds no golden frames; store them with --update"
            return self._result("missing", 1, one_line(message))
        is_chosen, count = subject.given.frames or subject.given.every, subject.effect.frame_count
        numbers = subject.numbers_to_store() if is_chosen else sorted(stored.frames)
        paths = {number: frame_path(self._folder, number) for number in numbers}
        if missing := [
            p for n, p in paths.items() if n not in stored.frames or not os.path.exists(p)
        ]:
            what = f"{len(missing)} of {len(numbers)} golden frames are missing, from {missing[0]}"
            return self._result("missing", 1, one_line(f"{what}; store them with --update"))
        for path in paths.values():
            check_links(path)

        numbers = [number for number in numbers if number < count]
        verdict, diffs = compare_frames(
            ((number, paths[number]) for number in numbers),
            subject.drawn(numbers, hashing=True) if numbers else (),
            self._tolerance,
            settings["flip"],
            settings["diffs"],
        )
        if count != stored.frame_count:
            verdict = verdict.failing(f"frame counts differ: {stored.frame_count} and {count}")
        if (
            stored.source != goldens.IN_MEMORY
            and not goldens.source_file(stored, self._folder).exists()
        ):
            self.warnings.append(
                f"{self._folder}: was stored from a file that has moved; --update records that"
            )
        if verdict.same:
            verdict, diffs = self._change_between(stored) or (verdict, diffs)
        facts = {"frames": verdict.frames, "comparison": asdict(verdict), "exhibits": diffs}
        if verdict.same:
            return self._result("same", 0, verdict.message, **facts)
        causes = causes_of(stored, subject.record(numbers or [0]), subject.effect)
        message = "\n".join([verdict.message, *lines_of(causes)])
        return self._result("different", 1, message, causes=causes, **facts)

    def _matches_golden(self, number: int, frame: Frame) -> bool:
        with suppress(InputError):  # what is missing or damaged is replaced
            golden = read_image(frame_path(self._folder, number))
            return golden.shape == frame.shape and measure(golden, frame, self._tolerance).passes
        return False

    def _is_current(self, stored: Record, numbers: list[int], source: str) -> bool:
        """Tell whether a golden whose frames all pass needs nothing else either."""
        subject = self._subject
        was = (
            sorted(stored.frames),
            stored.frame_count,
            stored.options,
            stored.defaults,
            stored.source,
        )
        now = numbers, subject.effect.frame_count, subject.options, subject.defaults, source
        if was != now or between.is_edited(subject, stored):
            return False
        all_frames = self._job.settings["all_frames"] and len(numbers) < len(subject.span)
        if not stored.fingerprinted:
            return not all_frames
        if between.has_fxreel_changed(subject, stored):
            return False
        with suppress(InputError):
            read_image(self._folder / FINGERPRINTS)
            return not (
                all_frames and between.against_fingerprints(subject, stored, self._tolerance, False)
            )
        return False

    def _publish(self, staging: StagingDir, written: list[Path], record: Record) -> None:
        folder, stored = self._folder, self._stored
        ours = set(goldens.files_of(folder, stored) if stored else ())
        is_damaged = stored is None and (folder / RECORD).exists()
        for path in written:
            check_replaceable(path)
            if os.path.lexists(path) and not (path in ours or is_damaged):
                raise foreign(path)
        with uninterrupted():
            for path in written:
                staging.publish(path.name, path)
            for path in ours - set(goldens.files_of(folder, record)):
                path.unlink(missing_ok=True)

    def update(self) -> JobResult:
        folder, stored, subject = self._folder, self._stored, self._subject
        check_inside(folder, folder.parent)
        numbers, span = subject.numbers_to_store(), subject.span
        staged: list[Path] = []
        with closing(StagingDir(folder)) as staging, writing(folder):
            for number, frame in subject.drawn(numbers, hashing=True):
                if not self._matches_golden(number, frame):
                    staged.append(path := frame_path(folder, number))
                    data = encode_png(frame, subject.options.transparent)
                    (staging.folder / path.name).write_bytes(data)
            source = goldens.source_of(subject.unresolved, folder)
            if stored and stored.source != source and goldens.source_file(stored, folder).exists():
                self.warnings.append(f"{folder}: held the goldens of another file, {stored.source}")
            if stored and not staged and self._is_current(stored, numbers, source):
                return self._result("same", 0, "the goldens are up to date", frames=len(numbers))
            record, written = subject.record(numbers), [*staged, folder / RECORD]
            if len(numbers) < len(span):
                prints = [fingerprints.fingerprint(frame) for _, frame in subject.drawn(span)]
                (staging.folder / FINGERPRINTS).write_bytes(fingerprints.encode(prints))
                record.fingerprinted = span[0], span[-1]
                written.insert(-1, folder / FINGERPRINTS)
            (staging.folder / RECORD).write_text(record.text(), encoding="utf-8")
            self._publish(staging, written, record)
        message = f"stored {len(staged)} of {len(numbers)} frames in {folder}"
        return self._result("ok", 0, message, outputs=[*map(str, written)], frames=len(numbers))


def work(job: Job) -> JobResult:
    started, updates = perf_counter(), job.settings["update"]
    folder = Path(job.settings["golden"], job.name)
    try:
        stored = goldens.read_record(folder)
    except InputError as error:
        if not updates or isinstance(error, goldens.NotReplaceable):
            raise
        stored = None
    task = _GoldenTask(job, folder, stored)
    result = task.update() if updates else task.check()
    return replace(result, seconds=round(perf_counter() - started, 3), warnings=task.warnings)
