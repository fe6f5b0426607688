"""Names of numbered frames, such as `%04d.png`."""

import os
import re
from pathlib import Path

from msgspec import Struct

DEFAULT_NAME = "%04d.png"
_NUMBERED = re.compile(r"((?:[^%]|%%|%(?!(?:0\d)?d))*?)%(0\d)?d(.*)", re.DOTALL)


class Pattern(Struct, frozen=True):
    folder: Path
    prefix: str
    digits: int
    suffix: str

    @classmethod
    def parse(cls, path: Path) -> "Pattern | None":
        """Return the pattern in a path's last part, if it has one. There `%%` stands for `%`."""
        found = _NUMBERED.fullmatch(path.name)
        if found is None or (not found[2] and found[3][:1].isalpha()):  # as in 100%done.png
            return None
        if (len(found[1]) - len(found[1].rstrip("%"))) % 2:
            return None
        prefix, suffix = (part.replace("%%", "%") for part in (found[1], found[3]))
        return cls(path.parent, prefix, int(found[2] or 0), suffix)

    def path(self, number: int) -> Path:
        return self.folder / f"{self.prefix}{number:0{self.digits}d}{self.suffix}"

    def number(self, name: str) -> int | None:
        """Return the number of the frame that has exactly this file name, if any has."""
        digits = name.removeprefix(self.prefix).removesuffix(self.suffix)
        is_number = digits.isascii() and digits.isdecimal()
        return int(digits) if is_number and self.path(int(digits)).name == name else None

    def existing(self) -> list[int]:
        """Return the numbers of the frames that are on disk, in order."""
        try:
            with os.scandir(self.folder) as entries:
                numbers = [self.number(entry.name) for entry in entries if entry.is_file()]
        except OSError:
            return []
        return sorted(number for number in numbers if number is not None)
