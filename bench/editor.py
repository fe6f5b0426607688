"""How long the editor takes from an edit to the new image, half way through each preset.

The edits are of the emitter with the most particles. It needs no window. Fluid presets are
timed only if they are named, and those with inner effects, whose parts cannot be edited, never.
"""

import statistics
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import fxreel
from fxreel.editor.document import EffectDocument
from fxreel.editor.session import Session
from fxreel.effects import presets

ROUNDS = 3
PANEL = 960, 540


def seconds_until_shown(session: Session) -> float:
    started = time.perf_counter()
    while not session.is_current:
        session.tick(0.05)
    assert not session.problem, session.problem
    return time.perf_counter() - started


def settle(session: Session) -> None:
    while not session.is_idle:
        session.tick(0.05)


def median_edit(session: Session, key: str, values: list[Any]) -> float:
    assert session.preview is not None
    alive, times = session.preview.alive, []
    place = "emitters", max(alive, key=alive.__getitem__), key
    for value in values:
        started = time.perf_counter()
        session.set(place, value)
        times.append(time.perf_counter() - started + seconds_until_shown(session))
        session.document.undo()
        settle(session)
    return statistics.median(times)


def median_step_back(session: Session) -> float:
    times = []
    for _ in range(ROUNDS):
        session.go_to(session.frame - 1)
        times.append(seconds_until_shown(session))
    return statistics.median(times)


def main() -> None:
    rows = []
    print("| preset | colour, ms | motion, ms | a frame back, ms |\n|---|---|---|---|")
    for name in sys.argv[1:] or presets.files():
        effect = fxreel.load(name)
        if effect.effects or (effect.fluids and not sys.argv[1:]):
            continue
        with closing(Session(EffectDocument.open(name, Path()))) as session:
            session.room = PANEL
            settle(session)
            if not (session.preview and session.preview.alive):
                continue
            color = median_edit(session, "color", [[0.5, 0.1 * n, 1] for n in range(ROUNDS)])
            motion = median_edit(session, "speed", [0.91 + 0.1 * n for n in range(ROUNDS)])
            rows.append(row := [color, motion, median_step_back(session)])
        print(f"| {name} | {' | '.join(f'{1000 * each:.0f}' for each in row)} |", flush=True)
    columns = list(zip(*rows, strict=True))
    print(f"| median | {' | '.join(f'{1000 * statistics.median(c):.0f}' for c in columns)} |")
    within = (f"{sum(each <= 0.25 for each in column)} of {len(rows)}" for column in columns)
    print(f"| within 250 ms | {' | '.join(within)} |")


if __name__ == "__main__":
    main()
