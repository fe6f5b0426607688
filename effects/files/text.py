"""Reads a text file however it was saved."""

import re
from pathlib import Path
from typing import NamedTuple

from fxreel.effects.files.stamps import note
from fxreel.errors import InputError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "cp1252"]
_ENCODINGS += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
# What other code pages look like in Windows-1252, and no Western European word does.
_MISREAD = (  # slow to compile, and seldom needed
    r"[\xc0-\xff]{3}|\b[\xc0-\xff]{2}\b|[^\0-\x7f\s]{4}|[\u0178\u0192\u02dc]"  # other alphabets
    r"|[a-z][\xc0-\xd6\xd8-\xde\u0152\u0160\u017d]"  # a capital inside a word
    # A sign inside a word.
    r"|[\xa2-\xa9\xac-\xaf\xb1\xb3\xb6\xb8\xb9\xbc-\xbe][a-z]|[a-z][\xb9\xbf\u2018\u02c6\u2020\u2021]"
    r"|[a-z]{2}[\xaa\xba][a-z]|[\u02c6\u2020\u2021\u2030][^\0-\x7f\s]|[aeiou]\xe8[aeiou]"
    r"|[\xd0\xdd\xde\xf0\xfd\xfe]|\xf5(?!e)|\xf8[\xe1\xed]"  # Turkish, Hungarian and Czech letters
)
_CONTROL_CODES = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")
_END_OF_FILE = "\x1a"  # DOS programs append it


class NotText(InputError):
    pass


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


class Decoded(NamedTuple):
    text: str  # with its own line ends
    encoding: str
    doubt: str = ""  # why its letters may be wrong


def decode(data: bytes, name: object) -> Decoded:
    """What is not Unicode is read as Windows-1252, since code pages cannot be told for sure."""
    if data.isascii() and not _CONTROL_CODES.search(text := data.decode()):
        return Decoded(text, "ascii")  # chardet takes 70 ms to load its models
    import chardet

    encoding = chardet.detect(
        data.rstrip(_END_OF_FILE.encode()),
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS,
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    text = data.decode(encoding or "cp1252", "replace")
    if _CONTROL_CODES.search(text):
        raise NotText(f"{name}: is a binary file, not text; give a text file, saved as UTF-8")
    doubt = "is not Unicode, and its encoding cannot be told"
    if encoding is None or text.count("\ufffd") != data.decode(encoding, "ignore").count("\ufffd"):
        raise InputError(f"{name}: {doubt}; save it as UTF-8")
    if encoding == "cp1252" and (found := re.search(_MISREAD, text)):
        return Decoded(text, encoding, f'{doubt} (in Windows-1252 it has "{found[0]}")')
    return Decoded(text, encoding)


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip(_END_OF_FILE)


def decode_text(data: bytes, name: object) -> str:
    return plain_newlines(decode(data, name).text)
