"""Looks for a file in the project round an effect: within bounds, and within the roots."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path

from fxreel.effects.files.roots import is_readable

MAX_CLIMB = 6  # folders
MAX_ENTRIES = 100_000
_MARKERS = {".git", "build.gradle", "build.gradle.kts", "pom.xml", "project.godot", "package.json"}
_ASSET_FOLDERS = "assets", "resources"
_SKIPPED = "build", "node_modules", "target"


def around(folder: Path, most: int = MAX_CLIMB) -> Iterator[Path]:
    """Yield a folder and those round it, up to a repository's top. A relative one stays so."""
    for _ in range(most + 1):
        whole = Path(os.path.abspath(folder))
        if whole == whole.parent or whole == Path(os.path.expanduser("~")):
            return
        yield folder
        if os.path.exists(folder / ".git"):
            return
        folder = Path(os.path.normpath(folder / ".."))


def enclosing(folder: Path, most: int = MAX_CLIMB) -> Iterator[Path]:
    """Yield those of the folders `around` one that may be read."""
    return takewhile(is_readable, around(folder, most))


def is_project_top(folder: Path) -> bool:
    is_marked = any(os.path.exists(folder / marker) for marker in _MARKERS)
    return is_marked or Path(os.path.abspath(folder)).name.lower() in _ASSET_FOLDERS


def project_of(folder: Path) -> Path:
    """Return the nearest folder that looks like a project's top; or else the parent."""
    folders = list(enclosing(folder))
    return next(filter(is_project_top, folders), folders[:2][-1] if folders else folder)


def files_in(top: Path, is_wanted: Callable[[str], bool]) -> list[Path]:
    """Return the files with a wanted name, in lower case. Links to folders are not followed."""
    found, pending, seen = [], deque([top] if is_readable(top) else []), 0
    while pending and seen < MAX_ENTRIES:
        try:
            entries = sorted(os.scandir(pending.popleft()), key=lambda entry: entry.name)
        except OSError:
            continue
        seen += len(entries)
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if not entry.name.startswith(".") and entry.name not in _SKIPPED:
                    pending.append(Path(entry.path))
            elif is_wanted(entry.name.lower()) and entry.is_file() and is_readable(Path(entry)):
                found.append(Path(entry))
    return found


def nearest_first(paths: list[Path], folder: Path, named: tuple[str, ...] = ()) -> list[Path]:
    """Order files by how much of the path `named` they end in, and then by their distance."""

    def rank(path: Path) -> tuple[int, int]:
        parts = [part.lower() for part in path.parts]
        shared = max(
            (n for n in range(1, len(named) + 1) if parts[-n:] == [p.lower() for p in named[-n:]]),
            default=0,
        )
        return -shared, len(Path(os.path.relpath(path, folder)).parts)

    return sorted(paths, key=rank)
