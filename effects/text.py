"""Reads a text file however it was saved."""

import re
from contextlib import suppress
from pathlib import Path

from fxreel.effects.stamps import note
from fxreel.errors import InputError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "cp1252"]
_ENCODINGS += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
_CONTROL_CODES = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")
_END_OF_FILE = "\x1a"  # DOS programs append it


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
    """Return a file's text, with its own line ends, and its encoding."""
    if data.isascii() and not _CONTROL_CODES.search(text := data.decode()):
        return text, "ascii"  # chardet takes 70 ms to load its models
    import chardet

    encoding = chardet.detect(
        data.rstrip(_END_OF_FILE.encode()),
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS,
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    with suppress(UnicodeDecodeError):
        if encoding is not None and not _CONTROL_CODES.search(text := data.decode(encoding)):
            return text, encoding
    raise InputError(f"{name}: is a binary file, not text; give a text file, saved as UTF-8")


def decode_text(data: bytes, name: object) -> str:
    """Return a file's text with plain newlines."""
    text = decode_verbatim(data, name)[0].replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip(_END_OF_FILE)
