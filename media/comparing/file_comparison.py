"""Compares all that two files or folders hold: frames, further tracks, sound and subfolders."""

import filecmp
import json
import os
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from fxreel.media.comparing.comparison import Comparison, Finding, compare_frames
from fxreel.media.comparing.metrics import Tolerance
from fxreel.media.comparing.sound_comparison import compare_sound
from fxreel.media.files.ownership import is_ours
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
from fxreel.media.reading.tracks import SOUNDS, VIDEOS, tracks_of

_RECORDS = "golden.json", "manifest.json", "index.html"  # they describe a run, not what it drew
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


def _other_files(folder: Path) -> Iterator[str]:
    """Yield the names of the files in and below a folder that hold no picture."""
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in inside.parts)
        if not is_hidden and path.suffix.lower() not in FORMATS and path.is_file():
            yield inside.as_posix()


def _cells_of(sheet: Path) -> object:
    """Return a sheet's JSON without `meta`, which names the program and the effect."""
    try:
        return json.loads(sheet.read_bytes()) | {"meta": None}
    except ValueError:
        return sheet.read_bytes()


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
        verdict, counts = found[0], (len(first.pictures), len(second.pictures))
        if counts[0] != counts[1]:
            verdict = verdict.failing(f"they have {counts[0]} and {counts[1]} video tracks")
        return self._with_sound(verdict, (expected, first.sounds), (actual, second.sounds)), found[
            1
        ]

    def _with_sound(self, verdict: Comparison, *files: tuple[Path, Collection[int]]) -> Comparison:
        (expected, first), (actual, second) = files
        if len(first) != len(second):
            verdict = verdict.failing(f"they have {len(first)} and {len(second)} sound tracks")
        for one, other in zip(first, second, strict=False):
            sound = compare_sound((expected, one), (actual, other), self.tolerance.exact)
            if sound.problem:
                verdict = verdict.failing(sound.problem)
            elif verdict.same and not sound.is_identical:
                verdict = verdict.remarking("so is the sound")
        return verdict

    def _with_other_files(self, verdict: Comparison, expected: Path, actual: Path) -> Comparison:
        """Sounds and sheets' cells count. Another file that differs is only named."""
        unlike = []
        for name in sorted({*_other_files(expected), *_other_files(actual)}):
            pair = expected / name, actual / name
            is_shared = all(path.is_file() for path in pair)
            if is_shared and filecmp.cmp(*pair, shallow=False):
                continue
            if name.lower().endswith(SOUNDS):
                if not is_shared:
                    verdict = verdict.failing(f"only one folder has {name}")
                    continue
                heard = self._with_sound(verdict, *((p, tracks_of(p).sounds) for p in pair))
                is_new = verdict.same and not heard.same
                verdict = replace(heard, message=f"{name}: {heard.message}") if is_new else heard
            elif all(is_ours(path, "sheet's JSON") for path in pair):
                if _cells_of(pair[0]) != _cells_of(pair[1]):
                    verdict = verdict.failing(f"{name} gives other cells")
            elif is_shared and pair[0].name not in _RECORDS:
                unlike.append(name)
        what = f"{', '.join(unlike[:3])}{' and more' * (len(unlike) > 3)}"
        return verdict.remarking(f"other files differ: {what}") if unlike else verdict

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
        return self._with_other_files(verdict, expected, actual), found[1]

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
