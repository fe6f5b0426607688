"""Reads a text file however it was saved."""

import re
from pathlib import Path

from fxreel.effects.stamps import note
from fxreel.errors import InputError

_MARKED = "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"  # UTF-32's mark begins with UTF-16's
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")


def _encodings(data: bytes) -> tuple[str, ...]:
    for encoding in _MARKED:
        if data.startswith("\ufeff".encode(encoding)):
            return (encoding,)
    if 0 in data[:2]:  # UTF-16 without a mark: the first character is surely ASCII
        return ("utf-16-be" if data[0] == 0 else "utf-16-le",)
    return "utf-8", "cp1252"


def read_bytes(path: Path, limit: int) -> bytes:
    note(path)
    try:
        if path.stat().st_size <= limit:
            with path.open("rb") as file:
                data = file.read() if path.is_file() else file.read(limit + 1)  # a pipe has no size
            if len(data) <= limit:
                return data
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from error
    raise InputError(f"{path}: is larger than the limit of {limit // 10**6} MB; make it smaller")


def decode_verbatim(data: bytes, name: object) -> tuple[str, str]:
    """Return a file's text, with any byte-order mark, and the encoding that gives its bytes."""
    for encoding in _encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if not _NOT_TEXT.search(text):
            return text, encoding
    raise InputError(f"{name}: is a binary file, not text; give a text file, saved as UTF-8")


def decode_text(data: bytes, name: object) -> str:
    """Return a file's text with plain newlines."""
    text = decode_verbatim(data, name)[0].replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")
