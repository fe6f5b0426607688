"""Says why an effect no longer gives its golden frames."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import count, takewhile
from typing import Any

from fxreel.effects.files.document import SECTIONS
from fxreel.effects.schema.effect import Effect
from fxreel.errors import one_line
from fxreel.regression.engine_files import engine_changes
from fxreel.regression.goldens import Record, State
from fxreel.regression.values import Values

MAX_LINES = 12
_SEEDED_BY_NAME = "emitters", "beams", "fluids"
_NOUNS = {"fluids": "fluid", "beams": "beam", "meshes": "mesh"}
_COLOR = re.compile(r"color|^background")
_ENTRY = re.compile(r"(.+\.(?:forces|colliders|bursts|layers|timeline|mix))\.\d+\.")

Cause = dict[str, str]  # its `kind`, `name` and `detail`


def _cause(kind: str, name: str, detail: str) -> Cause:
    return {"kind": kind, "name": name, "detail": one_line(detail)}


def _as_hex(value: Any) -> Any:
    """Word the colours in a value, for a record that does not hold what was written."""
    if not isinstance(value, list):
        return value
    if len(value) == 4 and all(
        isinstance(c, float) and abs(c * 255 - round(c * 255)) < 1e-6 for c in value
    ):
        return "#" + "".join(f"{round(c * 255):02x}" for c in value[: 3 if value[3] == 1 else 4])
    return [*map(_as_hex, value)]


def _worded(record: Record) -> Values:
    is_old, written = record.written is None, record.written or {}
    return {
        key: _as_hex(value) if is_old and _COLOR.search(key) else written.get(key, value)
        for key, value in record.effect.items()
    }


def _inside(values: Values, key: str) -> Values:
    return {k.removeprefix(f"{key}."): v for k, v in values.items() if k.startswith(f"{key}.")}


def _shown(values: Values, key: str) -> str:
    if key not in values and not _inside(values, key):
        return "the default"
    text = json.dumps(values.get(key, _inside(values, key)), ensure_ascii=False, default=str)
    text = re.sub(r"(\d\.\d{5})\d+|(\d)\.0\b", r"\1\2", text)
    return text if len(text) <= 70 else text[:67] + "..."


def _place(key: str, old: Record, new: Record, effect: Effect) -> str:
    """Return where a value was set: at the parameter that it refers to, if that has changed."""
    references = effect.loading.references.items()
    for path, name in ((path, name) for path, names in references for name in names):
        own = f"{key.removesuffix('.keys')}."
        if own.startswith(f"{path}.") or path.startswith(own):
            inner = f"params.{name}"
            written = old.written or {}, new.written or {}
            was, now = ([each.get(inner), _inside(each, inner)] for each in written)
            if was != now:
                place = _place(inner, old, new, effect)
                return place if ", the parameter " in place else f"{place}, the parameter {name}"
    return effect.location_of(key)


def _list_edits(
    old: Values, new: Values
) -> Iterator[tuple[str, list[int], list[int], dict[int, int]]]:
    """Yield each list that gained or lost entries: the lost, the gained, and where the rest are."""
    for name in dict.fromkeys(found[1] for key in old | new if (found := _ENTRY.match(key))):
        before, after = (
            [
                repr(entry)
                for entry in takewhile(bool, (_inside(side, f"{name}.{n}") for n in count()))
            ]
            for side in (old, new)
        )
        gone: list[int] = []
        added: list[int] = []
        kept: dict[int, int] = {}
        for _, a, a_end, b, b_end in SequenceMatcher(None, before, after, False).get_opcodes():
            common = min(a_end - a, b_end - b)
            kept |= {a + n: b + n for n in range(common)}
            gone += range(a + common, a_end)
            added += range(b + common, b_end)
        if gone or added:
            yield name, gone, added, kept


def _renumbered(values: Values, name: str, indices: dict[int, int]) -> Values:
    others = {key: value for key, value in values.items() if not key.startswith(f"{name}.")}
    return others | {
        f"{name}.{index}.{key}": value
        for was, index in indices.items()
        for key, value in _inside(values, f"{name}.{was}").items()
    }


def _parts_of(record: Record) -> dict[str, Values]:
    """Return the values of each emitter, mesh and so on, by its key."""
    keys = {".".join(key.split(".")[:2]) for key in record.effect}
    parts = sorted(key for key in keys if key.partition(".")[0] in SECTIONS and "." in key)
    return {part: _inside(record.effect, part) for part in parts}


def _part_edits(old: Record, new: Record) -> Iterator[tuple[list[str], str]]:
    """Yield what was renamed, removed or added, with the keys that this explains."""
    before, after = _parts_of(old), _parts_of(new)
    added = [part for part in after if part not in before]
    for part in (part for part in before if part not in after):
        section = part.partition(".")[0]
        twins = (each for each in added if each.startswith(section) and after[each] == before[part])
        if twin := next(twins, None):
            added.remove(twin)
            seeds = ", which gives it other random numbers" * (section in _SEEDED_BY_NAME)
            yield [part, twin], f"was renamed to {twin.partition('.')[2]}{seeds}"
        else:
            yield [part], "was removed"
    yield from (([part], "was added") for part in added)


def _edits(old: Record, new: Record, effect: Effect) -> Iterator[Cause]:
    if old.options.transparent != new.options.transparent:
        how = "with" if old.options.transparent else "without"
        yield _cause("effect", "--transparent", f"the goldens were stored {how} --transparent")
    whole: list[str] = []  # emitters, meshes and so on that came or went, with all their keys
    for parts, what in _part_edits(old, new):
        whole += (f"{part}." for part in parts)
        yield _cause("effect", parts[0], f"the effect changed: {parts[0]} {what}")
    values, was, now = old.effect, _worded(old), _worded(new)
    for name, gone, added, kept in _list_edits(old.effect, new.effect):
        if f"{name}.".startswith(tuple(whole)):
            continue
        for indices, side, verb in ((gone, was, "was removed"), (added, now, "was added")):
            for key in (f"{name}.{index}" for index in indices):
                place = effect.location_of(key if side is now else name)
                detail = f"the effect changed: {key} {verb}: {_shown(side, key)} ({place})"
                yield _cause("effect", key, detail)
        values, was = _renumbered(values, name, kept), _renumbered(was, name, kept)
        whole += (f"{name}.{index}." for index in added)
    for key in sorted(values | new.effect):
        if values.get(key) != new.effect.get(key) and not f"{key}.".startswith(tuple(whole)):
            whole.append(f"{key}.")  # a constant may have become a range
            change = f"was {_shown(was, key)} and is {_shown(now, key)}"
            place = _place(key, old, new, effect)
            yield _cause("effect", key, f"the effect changed: {key} {change} ({place})")
    for name, digest in old.assets.items():
        if new.assets.get(name, digest) != digest:
            files = [str(path) for path in effect.assets if path.name == name]
            # An importer's own images come from the files that it read.
            sources = " or ".join(files or map(str, effect.inputs))
            yield _cause("asset", name, f"the asset {name} changed ({sources})")


def _changed_parts(before: State, now: State, edited: Sequence[str]) -> list[str]:
    """Return the keys of the fluids, beams and meshes whose state differs."""
    if before.parts:
        return [key for key, digest in before.parts.items() if now.parts.get(key, digest) != digest]
    if before.hash == now.hash or before.emitters != now.emitters:
        return []
    # An older record has one hash for them all.
    return [
        key for key in now.parts if any(f"{name}.".startswith(f"{key}.") for name in edited)
    ] or ([*now.parts] if len(now.parts) == 1 else [""] * (not edited))


def _simulated(old: Record, new: Record, edited: Sequence[str]) -> Iterator[Cause]:
    first: dict[tuple[str, str], int] = {}
    for number in sorted(old.frames.keys() & new.frames.keys()):
        before, now = old.frames[number], new.frames[number]
        for name, digest in before.emitters.items():
            if now.emitters.get(name, digest) != digest:
                first.setdefault(("emitter", name), number)
        for section, _, name in (key.partition(".") for key in _changed_parts(before, now, edited)):
            first.setdefault((_NOUNS.get(section, "a fluid, beam or mesh"), name), number)
    for (noun, name), number in first.items():
        what = f"{noun} {name}".strip()
        yield _cause("simulation", name, f"the simulation of {what} differs at frame {number}")


def _tool_changes(old: Record, new: Record) -> Iterator[str]:
    was, now = ({"fxreel": e.fxreel, "the driver": e.driver, **e.toolchain} for e in (old, new))
    for label in (label for label in now if was.get(label, now[label]) != now[label]):
        yield f"{label} was {was[label]} and is {now[label]}"
    if not old.toolchain:
        yield "the golden is from an earlier build of fxreel"


def causes_of(old: Record, new: Record, effect: Effect) -> list[Cause]:
    edits = [*_edits(old, new, effect)]
    simulated = [*_simulated(old, new, [cause["name"] for cause in edits])]
    if edits:
        changes = engine_changes(old.engine, new.engine)
        own = [_cause("effect", *change) for change in changes if change.name]
        return own + edits + simulated
    setting = (
        "; ".join(_tool_changes(old, new)) or "fxreel, its libraries and the driver are the same"
    )
    if simulated:
        return [
            each | {"detail": f"{each['detail']}, though the effect is unchanged; {setting}"}
            for each in simulated
        ]
    return [_cause("drawing", "", f"only the drawing changed: {setting}")]


def lines_of(causes: list[Cause]) -> list[str]:
    more = [f"and {len(causes) - MAX_LINES} more"] if len(causes) > MAX_LINES else []
    return [cause["detail"] for cause in causes[:MAX_LINES]] + more
