"""What fxreel may replace or delete. Under a name that the user typed, anything. Under a name that
fxreel chose, only what it can show that it wrote, within the folder given."""

import mmap
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from fxreel.core.pass_names import PASS_IMAGES
from fxreel.errors import InputError

Kind = Literal["render", "sheet's JSON", "manifest", "gallery", "report", "packed model"]

# Binary data follows it, so the words that may end it are spelled out.
_NOTE = rf"alpha=(?:straight|premultiplied|coverage)|pass=(?:{'|'.join(PASS_IMAGES)})"
_NOTE += r"|\w+=-?\d+(?:\.\d+)?(?:e[-+]\d\d)?"
_PROVENANCE = re.compile(
    rf"fxreel [\w.+]+ seed=-?\d+ effect=[0-9a-f]{{32}}((?: (?:{_NOTE}))*)".encode()
)
_PNG_COMMENT = slice(37, 49)  # where fxreel's PNGs have it, after its length
_MUXER_VERSION = re.compile(rb"Lavf\d\d\.\d+\.\d+")
_HEAD_BYTES = 400
_BEGINNINGS: dict[Kind, bytes] = {
    "sheet's JSON": rb'\s*{\s*"meta":\s*{\s*"app":\s*"fxreel"',
    "manifest": rb'\s*{\s*"fxreel":',
    "gallery": rb'.*content="fxreel gallery"',
    "report": rb'.*content="fxreel report"',
    "packed model": rb"FXREELM\0",
}


def provenance_of(path: Path) -> dict[str, str] | None:
    """Return what follows the effect's hash in the comment that every render carries, or None."""
    with (
        suppress(OSError, ValueError),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        is_png = data[_PNG_COMMENT] == b"tEXtComment\0"
        found = _PROVENANCE.search(data[: 41 + int.from_bytes(data[33:37])] if is_png else data)
        words = found and found[1].decode().split()
        del found  # it holds the map open
        return None if words is None else dict(word.split("=") for word in words)
    return None


def _is_saved_again(path: Path) -> bool:
    """Editors keep the comment. But they move a PNG's, and ffmpeg adds its version to a clip."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data[:4] == b"\x89PNG":
            return data[_PNG_COMMENT] != b"tEXtComment\0"
        return _MUXER_VERSION.search(data) is not None


def is_ours(path: Path, kind: Kind) -> bool:
    if not os.path.isfile(path):
        return False
    if kind == "render":
        return provenance_of(path) is not None and not _is_saved_again(path)
    with suppress(OSError), path.open("rb") as file:
        return bool(re.match(_BEGINNINGS[kind], file.read(_HEAD_BYTES), re.DOTALL))
    return False


def is_fxreel_json(path: Path) -> bool:
    """Tell whether a file is JSON that fxreel wrote, rather than an effect."""
    return path.suffix == ".json" and (is_ours(path, "manifest") or is_ours(path, "sheet's JSON"))


def foreign(path: Path, kind: str = "") -> InputError:
    is_vague = kind in ("", "render", "manifest", "packed model")
    what = "was not written" if is_vague else f"is not a {kind}"
    return InputError(f"{path}: {what} by fxreel; move it, or write elsewhere")


def check_ours(path: Path, kind: Kind) -> None:
    """The one rule for a name that fxreel chose. An empty file may go."""
    check_inside(path, path.parent)
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path}: exists and is not a plain file; choose another name")
    if os.path.exists(path) and os.path.getsize(path) and not is_ours(path, kind):
        raise foreign(path, kind)


def check_outputs_ours(paths: Iterable[Path]) -> None:
    for path in paths:
        check_ours(path, "sheet's JSON" if path.suffix == ".json" else "render")


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def check_inside(path: Path, folder: Path) -> None:
    if not is_inside(path, folder):
        raise InputError(f"{path}: a link leads it out of {folder}; remove the link")
