"""Compares all that two files or folders hold: frames, further tracks, sound and subfolders."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from fxreel.media.comparing.comparison import Finding, compare_frames
from fxreel.media.comparing.metrics import Tolerance
from fxreel.media.comparing.sound_comparison import compare_sound
from fxreel.media.reading.frames import (
    FORMATS,
    STILLS,
    files_of,
    gif_palette,
    is_lossy,
    read_frames,
    sequence_in,
)
from fxreel.media.reading.timing import Pairing, held, pairing
from fxreel.media.reading.tracks import VIDEOS, tracks_of

SIDES = "expected", "actual"


def _parts_of(folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield, by name, the sequence of a folder and of each below it, and the other media there."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        inside, frames = Path(parent).relative_to(folder), set(sequence_in(Path(parent)))
        if frames:
            yield f"{inside.as_posix()}/" if inside.parts else "", Path(parent)
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() in FORMATS and path not in frames and path.is_file():
                yield (inside / path.name).as_posix(), path


def _joined(whole: Finding, part: Finding, name: str) -> Finding:
    """The figures and the pictures are those of the first part that fails."""
    if part[0].same:
        if part[0].identical or not whole[0].identical:
            return whole
        return whole[0].remarking(f"{name} is not identical"), whole[1]
    if whole[0].same:
        return replace(part[0], message=f"{name}: {part[0].message}"), part[1]
    return replace(whole[0], message=f"{whole[0].message}; {name} differs too"), whole[1]


@dataclass(frozen=True)
class FileComparer:
    tolerance: Tolerance
    with_flip: bool
    with_diffs: bool

    def _frames(self, expected: Path, actual: Path, track: int = 0) -> Finding:
        tolerance = self.tolerance
        if not tolerance.exact:
            lossy = [is_lossy(expected), is_lossy(actual)]
            palette = gif_palette(actual) or gif_palette(expected)
            tolerance = replace(
                tolerance, lossy=any(lossy), are_both_lossy=all(lossy), palette=palette
            )
        with (
            closing(read_frames(expected, track)) as first,
            closing(read_frames(actual, track)) as second,
        ):
            holds, problem = Pairing() if track else pairing(expected, actual)
            streams = held(first, holds[0]), held(second, holds[1])
            verdict, diffs = compare_frames(*streams, tolerance, self.with_flip, self.with_diffs)
        return verdict.failing(problem) if problem else verdict, diffs

    def _videos(self, expected: Path, actual: Path) -> Finding:
        found, first, second = (
            self._frames(expected, actual),
            tracks_of(expected),
            tracks_of(actual),
        )
        for track in range(1, min(len(first.pictures), len(second.pictures))):
            found = _joined(
                found, self._frames(expected, actual, track), f"video track {track + 1}"
            )
        verdict = found[0]
        for kind, a, b in (
            ("video", first.pictures, second.pictures),
            ("sound", first.sounds, second.sounds),
        ):
            if len(a) != len(b):
                verdict = verdict.failing(f"they have {len(a)} and {len(b)} {kind} tracks")
        for one, other in zip(first.sounds, second.sounds, strict=False):
            sound = compare_sound((expected, one), (actual, other), self.tolerance.exact)
            if sound.problem:
                verdict = verdict.failing(sound.problem)
            elif verdict.same and not sound.is_identical:
                verdict = verdict.remarking("so is the sound")
        return verdict, found[1]

    def _folders(self, expected: Path, actual: Path) -> Finding:
        first, second = dict(_parts_of(expected)), dict(_parts_of(actual))
        shared = [name for name in first if name in second]
        if not shared:
            return self._frames(expected, actual)
        verdict, diffs = self._one(first[shared[0]], second[shared[0]])
        found = (
            replace(verdict, message=": ".join(filter(None, [shared[0], verdict.message]))),
            diffs,
        )
        for name in shared[1:]:
            found = _joined(found, self._one(first[name], second[name]), name)
        verdict = found[0]
        for side, own in zip(SIDES, (first, second), strict=True):
            if alone := [name or "frames" for name in own if name not in shared]:
                what = f"only the {side} folder has {', '.join(alone[:5])}"
                what += " and more" * (len(alone) > 5)
                is_stray = len(alone) == 1 and alone[0].lower().endswith(STILLS)  # such as a poster
                verdict = verdict.remarking(what) if is_stray else verdict.failing(what)
        return verdict, found[1]

    def _one(self, expected: Path, actual: Path) -> Finding:
        are_videos = [p.suffix.lower() in VIDEOS and p.is_file() for p in (expected, actual)]
        if all(are_videos):
            return self._videos(expected, actual)
        verdict, diffs = self._frames(expected, actual)
        for side, path, is_video in zip(SIDES, (expected, actual), are_videos, strict=True):
            if is_video and tracks_of(path).sounds:
                what = f"only the {side} file has sound"
                verdict = verdict.failing(what) if self.tolerance.exact else verdict.remarking(what)
        return verdict, diffs

    def compare(self, expected: Path, actual: Path) -> Finding:
        if os.path.isdir(expected) and os.path.isdir(actual):
            return self._folders(expected, actual)
        verdict, diffs = self._one(expected, actual)
        for folder in filter(os.path.isdir, (expected, actual)):
            if more := [name for name, _ in _parts_of(folder) if name.endswith("/")]:
                verdict = verdict.remarking(f"{folder / more[0]} has nothing to be compared with")
        return verdict, diffs


def files_in(source: Path) -> list[Path]:
    """Return all the files that a comparison of this file, pattern or folder may read."""
    parts = [path for _, path in _parts_of(source)] if os.path.isdir(source) else []
    return [file for part in parts or [source] for file in files_of(part)]
