"""Reruns work whenever a file that it read is saved.

It polls: an effect has few files, and polling also sees atomic renames and network disks.
"""

import time
from collections.abc import Callable
from typing import NoReturn

from fxreel.effects.files.stamps import Stamps, current, recording
from fxreel.errors import FxreelError

POLL_SECONDS = 0.1

Work = Callable[[Callable[[], None]], None]  # it calls its argument regularly, which may cancel it


class _Outdated(Exception):
    pass


def _wait_for_save(stamps: Stamps) -> None:
    """Return once a file has changed and then stayed unchanged for one poll (debouncing)."""
    before = stamps
    while (now := current(stamps)) == stamps or now != before:
        before = now
        time.sleep(POLL_SECONDS)


def _attempt(work: Work, ended: Callable[[FxreelError | None], None], is_first: bool) -> Stamps:
    with recording() as stamps:

        def stop_if_outdated() -> None:
            if current(stamps) != stamps:
                raise _Outdated

        try:
            work(stop_if_outdated)
        except _Outdated:
            return dict.fromkeys(stamps, (0,))  # no file has this stamp
        except FxreelError as error:
            if is_first and not any(stamps.values()):  # a wrong name, which no save will fix
                raise
            ended(error)
        else:
            ended(None)
    return stamps


def on_every_save(work: Work, ended: Callable[[FxreelError | None], None]) -> NoReturn:
    """Repeat the work for ever, and report how each run ended. A save cuts a run short."""
    stamps = _attempt(work, ended, is_first=True)
    while True:
        _wait_for_save(stamps)
        stamps = _attempt(work, ended, is_first=False)
