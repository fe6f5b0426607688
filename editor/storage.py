"""The edited file on disk. It is written back as it was encoded, never over another's change."""

import os
import re
import shutil
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from fxreel.effects import limits
from fxreel.effects.files.text import decode, decode_text, read_bytes
from fxreel.errors import InputError
from fxreel.media.files.staging import atomic_write


class Conflict(InputError):
    """Saving would overwrite something that the editor has not shown."""


class StoredFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._known = b""  # as last read or written

    def read(self) -> str:
        data = read_bytes(self.path, limits.FILE_BYTES)
        text, self._known = decode_text(data, self.path), data
        return text

    def has_changed(self) -> bool:
        """A file that is gone has not: nothing would be lost by writing it again."""
        if not os.path.exists(self.path):
            return False
        return read_bytes(self.path, limits.FILE_BYTES) != self._known

    def _encoded(self, text: str) -> bytes:
        before, encoding, _ = decode(self._known, self.path)
        lines = re.findall(r"([^\r\n]*)(\r\n|\r|\n)", before)
        usual = Counter([*(ending for _, ending in lines), "\n"]).most_common(1)[0][0]
        odd = {line: ending for line, ending in lines if ending != usual and line.strip()}
        text = re.sub("(.*)\n", lambda line: line[1] + odd.get(line[1], usual), text)
        if (
            encoding in ("utf-16", "utf-32") and self._known[0] != 0xFF
        ):  # Python would swap the bytes
            text, encoding = "\ufeff" + text, f"{encoding}-be"
        try:
            return text.encode(encoding)
        except UnicodeEncodeError:  # ASCII and Windows-1252 have few letters
            return text.encode(errors="replace")

    def write(self, text: str, overwrite: bool, copies: dict[Path, bytes] | None = None) -> None:
        """`copies` are assets that must appear with it."""
        data = self._encoded(text)
        with ExitStack() as stack:
            (draft := stack.enter_context(atomic_write(self.path, "anything"))).write_bytes(data)
            if not overwrite and self.has_changed():
                problem = (
                    "has changed on disk since it was read" if self._known else "already exists"
                )
                raise Conflict(f"{self.path}: {problem}; replace it, or save under another name")
            if os.path.exists(self.path):
                shutil.copymode(self.path, draft)
            for asset_path, content in (copies or {}).items():
                if not asset_path.exists():
                    stack.enter_context(atomic_write(asset_path, "nothing")).write_bytes(content)
        self._known = data
