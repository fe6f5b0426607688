"""Names for effect files whose own would clash, such as fire.pex and fire.plist."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path


def _candidates(path: Path) -> Iterator[tuple[str, str]]:
    """Yield ever longer names: without the file's extension, and with it."""
    ending, name = path.suffix[1:].lower() or "file", path.stem
    for folder in (None, *reversed(path.parts[1:-1])):
        name = name if folder is None else f"{folder}_{name}"
        yield name, f"{name}_{ending}"


def _told_apart(paths: list[Path]) -> Iterator[tuple[Path, str]]:
    """The names follow from the paths below the folder that all share, and from nothing else."""
    top = Path(os.path.commonpath([path.parent for path in paths]))
    options = {
        path: [name for pair in _candidates("/" / path.relative_to(top)) for name in pair]
        for path in paths
    }
    uses = Counter(name.casefold() for names in options.values() for name in names)
    for path, names in options.items():
        own = (name for name in names[1:] if uses[name.casefold()] == 1 and len(name) < 100)
        digest = hashlib.sha256(os.fsencode(path.relative_to(top).as_posix())).hexdigest()
        yield path, next(own, f"{path.stem}_{digest[:6]}")


def distinct_names(sources: Iterable[str]) -> dict[str, str]:
    """Return a name for each of the files that shares its stem with another."""
    by_stem: dict[str, dict[Path, str]] = {}
    for source in sources:
        # Some file systems do not tell letter cases apart.
        by_stem.setdefault(Path(source).stem.casefold(), {})[Path(os.path.abspath(source))] = source
    return {
        twins[path]: name
        for twins in by_stem.values()
        if len(twins) > 1
        for path, name in _told_apart(list(twins))
    }
