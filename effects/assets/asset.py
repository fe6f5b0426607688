"""The base of what an effect reads from a file."""

from typing import Self


class Asset:
    """It never changes, so copies of a simulation share it. Hashes and goldens know it by name."""

    __slots__ = ()  # which a Struct asks of its bases
    name: str

    def __deepcopy__(self, _: object) -> Self:
        return self
