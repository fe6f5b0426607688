"""Brings one effect's golden up to date."""

import os
from contextlib import closing, suppress
from pathlib import Path

from fxreel.core.images import Frame
from fxreel.core.signals import uninterrupted
from fxreel.effects.files.roots import check_links
from fxreel.errors import InputError
from fxreel.jobs.job import Job, JobResult
from fxreel.media.comparing import fingerprints
from fxreel.media.comparing.metrics import Tolerance, measure
from fxreel.media.files.ownership import check_inside, foreign
from fxreel.media.files.staging import StagingDir, check_replaceable, writing
from fxreel.media.pixels.png import encode_png
from fxreel.media.reading.frames import read_image
from fxreel.regression import goldens
from fxreel.regression.between import against_fingerprints
from fxreel.regression.goldens import FINGERPRINTS, RECORD, Framing, Record, frame_path
from fxreel.regression.sounds import sound_of
from fxreel.regression.subject import Subject


class Update:
    def __init__(self, job: Job, subject: Subject, tolerance: Tolerance) -> None:
        self._job, self._subject, self._tolerance = job, subject, tolerance
        self._folder, self._stored = subject.folder, subject.stored
        self._source = goldens.source_of(subject.unresolved, subject.folder)

    def _refuse_losses(self, stored: Record) -> None:
        """Without --forget, no golden is given up for another file's, or for a part of itself."""
        folder, was, now = self._folder, stored.options.shown, self._subject.options.shown
        cure = "store it in another --golden folder, or add --forget to replace this one"
        if stored.source != self._source and goldens.source_file(stored, folder).exists():
            raise InputError(
                f"{folder}: holds the goldens of another file, {stored.source}; {cure}"
            )
        if now and not (was and {*was} <= {*now}):
            raise InputError(
                f"{folder}: holds more than --only {' --only '.join(now)} draws; {cure}"
            )

    def _matches_golden(self, number: int, frame: Frame) -> bool:
        with suppress(InputError):  # what is missing or damaged is replaced
            check_links(path := frame_path(self._folder, number))
            golden = read_image(path)
            is_comparable = (golden.shape, golden.dtype) == (frame.shape, frame.dtype)
            return is_comparable and measure(golden, frame, self._tolerance).passes
        return False

    @property
    def _framing(self) -> Framing | None:
        camera = self._subject.fitted.camera
        return Framing.of(camera) if camera.auto else None

    def _is_current(self, stored: Record, numbers: list[int]) -> bool:
        """Tell whether a golden whose frames all pass needs nothing else either."""
        subject, framing = self._subject, self._framing
        was = sorted(stored.frames), stored.frame_count, stored.options, stored.source
        now = numbers, subject.effect.frame_count, subject.options, self._source
        if was != now or subject.is_edited or (framing and not framing.is_like(stored.framing)):
            return False
        if (stored.passes or [], stored.engine) != (subject.passes, subject.engine):
            return False
        if stored.sound is None and sound_of(subject.effect).source:
            return False
        all_frames = self._job.settings["all_frames"] and len(numbers) < len(subject.span)
        if not stored.fingerprinted:
            return not all_frames
        if subject.is_drawn_otherwise:
            return False
        with suppress(InputError):
            read_image(self._folder / FINGERPRINTS)
            return not (
                all_frames
                and against_fingerprints(subject, subject.fitted, stored, self._tolerance, False)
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

    def result(self) -> JobResult:
        folder, stored, subject, job = self._folder, self._stored, self._subject, self._job
        check_inside(folder, folder.parent)
        if stored is not None and not job.settings["forget"]:
            self._refuse_losses(stored)
        numbers, span = subject.numbers_to_store(), subject.span
        staged: list[Path] = []
        with closing(StagingDir(folder)) as staging, writing(folder):
            for number, frame in subject.drawn(subject.fitted, numbers, hashing=True):
                if not self._matches_golden(number, frame):
                    staged.append(path := frame_path(folder, number))
                    data = encode_png(frame, subject.options.transparent)
                    (staging.folder / path.name).write_bytes(data)
            if stored and not staged and self._is_current(stored, numbers):
                message = "the goldens are up to date"
                return JobResult(job.name, job.source, "same", 0, message, frames=len(numbers))
            record, written = subject.record(numbers), [*staged, folder / RECORD]
            record.framing, record.cost = self._framing, subject.cost.peak if subject.cost else None
            if len(numbers) < len(span):
                frames = subject.drawn(subject.fitted, span)
                prints = [fingerprints.fingerprint(frame) for _, frame in frames]
                (staging.folder / FINGERPRINTS).write_bytes(fingerprints.encode(prints))
                record.fingerprinted = span[0], span[-1]
                written.insert(-1, folder / FINGERPRINTS)
            (staging.folder / RECORD).write_text(record.text(), encoding="utf-8")
            self._publish(staging, written, record)
        message = f"stored {len(staged)} of {len(numbers)} frames in {folder}"
        return JobResult(job.name, job.source, "ok", 0, message, [*map(str, written)], len(numbers))
