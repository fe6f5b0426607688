"""The base of what an effect reads from a file."""

from typing import Self


class Asset:
    """It never changes, so copies of a simulation share it. Hashes and goldens know it by name."""

    name: str

    def __deepcopy__(self, _: object) -> Self:
        return self
