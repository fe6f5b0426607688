"""Notes about the machine, which a run gives once, however many workers it has."""

import logging
from functools import cache

LOGGER = logging.getLogger("fxreel.notes")


@cache
def note_once(text: str, level: int) -> None:
    LOGGER.log(level, "note: %s", text)
