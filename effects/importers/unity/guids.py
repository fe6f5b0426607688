"""Finds a project's assets by GUID, through their .meta files.

The index is kept on disk by folder, and a folder is read again only when it has changed. So a
batch's processes, and later runs, share one reading of a large project.
"""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from fxreel.core import cache
from fxreel.effects.files import roots
from fxreel.effects.files.document import Document
from fxreel.effects.importers import project_files

MAX_FOLDERS = 200_000
_MAX_CLIMB = 3  # without an Assets folder or a package, so many folders up are searched
_BUILT_IN = "0" * 16  # begins the GUIDs of what comes with Unity
_GUID = re.compile(rb"guid: *([0-9a-fA-F]{32})")

Listing = list[Any]  # a folder's time of change, its folders, and its assets' names by GUID
_remembered: dict[str, dict[str, Listing]] = {}


def guid_in(meta: Path | str) -> str | None:
    with suppress(OSError), open(meta, "rb") as file:
        if found := _GUID.search(file.read(400).replace(b"\0", b"")):
            return found[1].decode().lower()
    return None


def _listing(folder: str, changed: int) -> Listing:
    folders, names = [], {}
    with suppress(OSError):
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.is_dir(follow_symlinks=False):
                folders += [] if entry.name.startswith(".") else [entry.name]
            elif entry.name.endswith(".meta") and entry.is_file(follow_symlinks=False):
                names[guid_in(entry.path) or ""] = entry.name.removesuffix(".meta")
    return [changed, folders, names]


def _stored(file: Path) -> dict[str, Listing]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        entries = json.loads(file.read_bytes()).items()
        return {key: [int(a), list(map(str, b)), dict(c)] for key, (a, b, c) in entries}
    return {}


def _index(top: Path) -> dict[str, str]:
    """Return each asset's path from `top`."""
    whole = os.path.abspath(top)
    file = cache.folder("unity") / f"{hashlib.sha256(os.fsencode(whole)).hexdigest()}.json"
    known, pending = _remembered.get(whole) or _stored(file), [""]
    listings: dict[str, Listing] = {}
    while pending and len(listings) < MAX_FOLDERS:
        with suppress(OSError):
            folder = os.path.join(whole, inside := pending.pop())
            listing, changed = known.get(inside), os.stat(folder).st_mtime_ns
            listings[inside] = (
                listing if listing and listing[0] == changed else _listing(folder, changed)
            )
            pending += [os.path.join(inside, name) for name in listings[inside][1]]
    if listings != known:
        cache.store(file, json.dumps(listings).encode())
    _remembered[whole] = listings
    return {
        guid: f"{inside}/{name}" if inside else name
        for inside, listing in listings.items()
        for guid, name in listing[2].items()
    }


class Guids:
    def __init__(self, document: Document, folder: Path) -> None:
        around = list(project_files.around(folder, 64))
        tops = (each for each in around if os.path.isdir(each / "Assets"))
        self._document, self.project = document, next(tops, None)
        self._tops = [each for each in around if os.path.isfile(each / "package.json")][:1]
        if self.project is not None:
            parts = "Assets", "Packages", "Library/PackageCache"
            self._tops[:0] = filter(os.path.isdir, (self.project / part for part in parts))
        self._tops = self._tops or list(project_files.enclosing(folder, _MAX_CLIMB))
        self._indices: dict[Path, dict[str, str]] = {}

    def path_of(self, guid: str) -> Path | None:
        """Return None for an asset that is missing, but refuse one that may only be hidden."""
        try:
            return self._find(guid)
        except roots.OutsideRoot as error:
            raise self._document.fatal(0, str(error)) from error

    def _find(self, guid: str) -> Path | None:
        for top in filter(roots.is_readable, self._tops):
            if top not in self._indices:
                self._indices[top] = _index(top)
            if (name := self._indices[top].get(guid)) and os.path.isfile(path := top / name):
                roots.check_readable(path)
                return path
        hidden = [top for top in self._tops if not roots.is_readable(top)]
        if hidden and not guid.startswith(_BUILT_IN):
            raise roots.refusal(f"the asset with the GUID {guid} may lie", hidden[0])
        return None
