"""Checks one effect against its golden."""

import os
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from fxreel.effects.analysis.identity import asset_hashes
from fxreel.effects.analysis.recorded_timing import soundtrack_of
from fxreel.effects.files.roots import check_links
from fxreel.effects.schema.effect import Effect
from fxreel.errors import one_line
from fxreel.framing.fitting import resolve_auto
from fxreel.jobs.job import Job, JobResult
from fxreel.media.comparing.comparison import Finding, compare_frames
from fxreel.media.comparing.metrics import Tolerance
from fxreel.regression import goldens
from fxreel.regression.between import against_fingerprints
from fxreel.regression.causes import causes_of, lines_of
from fxreel.regression.engine_files import engine_changes
from fxreel.regression.goldens import Framing, Record, frame_path
from fxreel.regression.sounds import sound_of, sound_problem
from fxreel.regression.subject import Subject, with_framing
from fxreel.regression.values import values_of

_MOST_NAMED = 4  # of the changes that are not drawn


class Incomplete(Exception):
    """The golden cannot tell whether the effect is the same."""


class Verification:
    def __init__(self, job: Job, subject: Subject, stored: Record, tolerance: Tolerance) -> None:
        self._job, self._subject, self._stored, self._tolerance = job, subject, stored, tolerance
        self._folder = subject.folder

    @cached_property
    def _framing(self) -> Framing | None:
        """That of the stored frames, if an automatic camera made it."""
        stored, subject = self._stored, self._subject
        if stored.framing is not None or not stored.effect.get("camera.auto"):
            return stored.framing
        if not subject.is_edited:
            return Framing.of(subject.fitted.camera)
        if subject.old is None:
            raise Incomplete(
                f"{self._folder} does not say where its automatic camera stood, and the effect's "
                "assets have changed; look at the effect, then store it again with --update"
            )
        return Framing.of(resolve_auto(subject.old).camera)

    def _as_framed_then(self, effect: Effect) -> Effect | None:
        """A camera that fitted itself again would hide a change of size or place."""
        if not effect.camera.auto:
            return effect
        return None if self._framing is None else with_framing(effect, self._framing)

    @cached_property
    def _effect(self) -> Effect:
        return self._as_framed_then(self._subject.effect) or self._subject.fitted

    def _numbers(self) -> list[int]:
        """Return the stored frames that are to be compared."""
        stored, subject = self._stored, self._subject
        if (was := stored.options.shown) != subject.options.shown:
            options = " ".join(f"--only {name}" for name in was)
            how = (
                f"with {options}; give that, or store all"
                if was
                else "whole; leave out --only, or store a part"
            )
            raise Incomplete(f"{self._folder} was stored {how} in another --golden folder")
        is_chosen = subject.given.frames or subject.given.every
        numbers = subject.numbers_to_store() if is_chosen else sorted(stored.frames)
        paths = {number: frame_path(self._folder, number) for number in numbers}
        if missing := [
            p for n, p in paths.items() if n not in stored.frames or not os.path.exists(p)
        ]:
            what = f"{len(missing)} of {len(numbers)} golden frames are missing, from {missing[0]}"
            raise Incomplete(f"{what}; store them with --update")
        for path in paths.values():
            check_links(path)
        return [number for number in numbers if number < subject.effect.frame_count]

    def _compared(self, expected: Any, actual: Any) -> Finding:
        settings = self._job.settings
        return compare_frames(
            expected, actual, self._tolerance, settings["flip"], settings["diffs"]
        )

    def _against_stored(self, effect: Effect, numbers: list[int], hashing: bool = False) -> Finding:
        expected = ((number, frame_path(self._folder, number)) for number in numbers)
        return self._compared(
            expected, self._subject.drawn(effect, numbers, hashing) if numbers else ()
        )

    def _with_new_framing(self, numbers: list[int]) -> Finding | None:
        """`render` fits the camera anew, so that too must give the stored frames."""
        subject = self._subject
        if not (subject.effect.camera.auto and (subject.is_edited or subject.is_drawn_otherwise)):
            return None
        if Framing.of(subject.fitted.camera).is_like(Framing.of(self._effect.camera)):
            return None
        verdict, diffs = self._against_stored(subject.fitted, numbers)
        return None if verdict.same else (verdict.failing("the automatic camera moves"), diffs)

    def _between(self) -> Finding | None:
        """Draw every frame, if anything has changed that the stored ones might not show."""
        subject, stored, span = self._subject, self._stored, self._subject.span
        if stored.frames.keys() >= set(span):
            return None
        wants_prints = self._job.settings["all_frames"] or subject.is_drawn_otherwise
        if subject.is_edited and subject.old is not None:
            old = self._as_framed_then(subject.old) or resolve_auto(subject.old)
            found = self._compared(subject.drawn(old, span), subject.drawn(self._effect, span))
            if not found[0].same:
                return found
        elif subject.is_edited:
            wants_prints = True
        if wants_prints and stored.fingerprinted:
            diffs = self._job.settings["diffs"]
            return against_fingerprints(subject, self._effect, stored, self._tolerance, diffs)
        if wants_prints:
            subject.warnings.append(
                f"{self._folder}: has no fingerprints, so a change between its frames may be "
                "missed; --update --all-frames stores them"
            )
        return None

    def _sound_problem(self) -> str:
        stored, subject = self._stored, self._subject
        if not subject.is_edited or subject.effect.output.show != "color":
            return ""
        if stored.sound is not None:
            return sound_problem(stored.sound, subject.effect)
        if subject.old is not None:
            return sound_problem(sound_of(subject.old), subject.effect)
        now, track = values_of(subject.unresolved), soundtrack_of(subject.effect)
        name = "" if track is None else track.source.path.name
        keys = (key for key in now | stored.effect if key.partition(".")[0] == "audio")
        is_same = all(now.get(key) == stored.effect.get(key) for key in keys)
        if not is_same or stored.assets.get(name) != asset_hashes(subject.effect).get(name):
            raise Incomplete(
                f"{self._folder} has no record of the sound, which may have changed; "
                "listen, then store it again with --update"
            )
        return ""

    def _warn_of_unseen_changes(self) -> None:
        subject, source = self._subject, self._job.source
        changes = [change.detail for change in engine_changes(self._stored.engine, subject.engine)]
        named = "; ".join(changes[:_MOST_NAMED]) + " and more" * (len(changes) > _MOST_NAMED)
        if subject.is_edited:
            subject.warnings.append(
                f"{source}: has changed{f' ({named})' * bool(named)}, though not in any frame that "
                "was compared; --update records that, and stores any frame that a new part needs"
            )
        elif changes:
            subject.warnings.append(
                one_line(
                    f"{source}: has changed in a part that fxreel does not draw, so it may look "
                    f"different in its engine ({named}); --update records that"
                )
            )

    def _scope(self) -> str:
        """Say what the remembered options leave out."""
        options, count = self._subject.options, self._subject.effect.frame_count
        limits = []
        if options.frames and len(self._subject.span) < count:
            limits.append(f"--frames {options.frames[0]}-{options.frames[1]}, of {count}")
        if options.duration is not None and self._subject.given.duration is None:
            limits.append(f"--duration {options.duration}")
        return f"; it was stored with {' and '.join(limits)}" if limits else ""

    def result(self) -> JobResult:
        """Raises Incomplete."""
        stored, subject, numbers = self._stored, self._subject, self._numbers()
        verdict, diffs = self._against_stored(self._effect, numbers, hashing=True)
        if (count := subject.effect.frame_count) != stored.frame_count:
            verdict = verdict.failing(f"frame counts differ: {stored.frame_count} and {count}")
        if verdict.same:
            verdict, diffs = self._with_new_framing(numbers) or self._between() or (verdict, diffs)
        if verdict.same and (problem := self._sound_problem()):
            verdict = verdict.failing(problem)
        if (
            stored.source != goldens.IN_MEMORY
            and not goldens.source_file(stored, self._folder).exists()
        ):
            subject.warnings.append(
                f"{self._folder}: was stored from a file that has moved; --update records that"
            )
        result = JobResult(
            self._job.name,
            self._job.source,
            "same",
            message=verdict.message + self._scope(),
            frames=verdict.frames,
            comparison=asdict(verdict),
            diffs=diffs,
        )
        if verdict.same:
            self._warn_of_unseen_changes()
            return result
        causes = causes_of(stored, subject.record(numbers or [0]), subject.effect)
        message = "\n".join([verdict.message, *lines_of(causes)])
        return replace(result, status="different", exit_code=1, message=message, causes=causes)
