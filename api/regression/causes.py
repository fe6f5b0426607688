"""Says why an effect no longer gives its golden frames."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fxreel.effects.document import SECTIONS
from fxreel.effects.schema.effect import Effect
from fxreel.regression.goldens import Record

MAX_LINES = 12

Cause = dict[str, str]  # its `kind`, `name` and `detail`


def _cause(kind: str, name: str, detail: str) -> Cause:
    return {"kind": kind, "name": name, "detail": detail}


def _shown(values: dict[str, Any], key: str) -> str:
    inside = {k.removeprefix(f"{key}."): v for k, v in values.items() if k.startswith(f"{key}.")}
    if key not in values and not inside:
        return "the default"
    text = json.dumps(values.get(key, inside), ensure_ascii=False, default=str)
    text = re.sub(r"(\d\.\d{5})\d+|(\d)\.0\b", r"\1\2", text)
    return text if len(text) <= 70 else text[:67] + "..."


def _edits(old: Record, new: Record, effect: Effect) -> Iterator[Cause]:
    if old.options.transparent != new.options.transparent:
        how = "with" if old.options.transparent else "without"
        yield _cause("effect", "--transparent", f"the goldens were stored {how} --transparent")
    whole = []  # emitters, meshes and so on that came or went, with all their keys
    for first, second, verb in ((old, new, "was removed"), (new, old, "was added")):
        parts = [{".".join(key.split(".")[:2]) for key in each.effect} for each in (first, second)]
        for part in sorted(parts[0] - parts[1]):
            if part.startswith(tuple(f"{section}." for section in SECTIONS)):
                whole.append(f"{part}.")
                yield _cause("effect", part, f"the effect changed: {part} {verb}")
    for key in sorted(old.effect | new.effect):
        if old.effect.get(key) != new.effect.get(key) and not f"{key}.".startswith(tuple(whole)):
            whole.append(f"{key}.")  # a constant may have become a range
            change = f"was {_shown(old.effect, key)} and is {_shown(new.effect, key)}"
            yield _cause(
                "effect", key, f"the effect changed: {key} {change} ({effect.location_of(key)})"
            )
    for name, digest in old.assets.items():
        if new.assets.get(name, digest) != digest:
            files = [str(path) for path in effect.assets if path.name == name]
            # An importer's own images come from the files that it read.
            sources = " or ".join(files or map(str, effect.inputs))
            yield _cause("asset", name, f"the asset {name} changed ({sources})")


def _simulated(old: Record, new: Record) -> Iterator[Cause]:
    first: dict[str, int] = {}
    for number in sorted(old.frames.keys() & new.frames.keys()):
        before, now = old.frames[number], new.frames[number]
        for name, digest in before.emitters.items():
            if now.emitters.get(name, digest) != digest:
                first.setdefault(name, number)
        if before.hash != now.hash and before.emitters == now.emitters:
            first.setdefault("", number)
    for name, number in first.items():
        what = f"emitter {name}" if name else "the meshes"
        yield _cause("simulation", name, f"the simulation of {what} differs at frame {number}")


def causes_of(old: Record, new: Record, effect: Effect) -> list[Cause]:
    edits, simulated = [*_edits(old, new, effect)], [*_simulated(old, new)]
    if edits:
        return edits + simulated
    tools = [
        f"{label} was {before} and is {now}"
        for label, before, now in (
            ("fxreel", old.fxreel, new.fxreel),
            ("the driver", old.driver, new.driver),
        )
        if before != now
    ]
    setting = "; ".join(tools) or "fxreel's version and the driver are the same"
    if simulated:
        return [
            each | {"detail": f"{each['detail']}, though the effect is unchanged; {setting}"}
            for each in simulated
        ]
    return [_cause("drawing", "", f"only the drawing changed: {setting}")]


def lines_of(causes: list[Cause]) -> list[str]:
    more = [f"and {len(causes) - MAX_LINES} more"] if len(causes) > MAX_LINES else []
    return [cause["detail"] for cause in causes[:MAX_LINES]] + more
