"""The combinations of a batch's `--seeds` and `--sweep`, each under its own name."""

import itertools
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from fxreel.effects.files.yaml_reader import parse_yaml
from fxreel.effects.loading.overrides import Override, Typed, parse_value
from fxreel.errors import InputError

MAX_COMBINATIONS = 10_000

Sweeps = Mapping[str, Sequence[Any]] | Iterable[str]  # {PATH: values}, or "PATH=a,b,c" texts


class Variation(Struct, frozen=True):
    suffix: str = ""
    overrides: tuple[Override, ...] = ()
    place: str = ""  # its row of a table

    def __add__(self, other: "Variation") -> "Variation":
        return Variation(self.suffix + other.suffix, self.overrides + other.overrides, self.place)


def _parsed(sweep: str) -> tuple[str, Sequence[Any]]:
    path, _, values = (part.strip() for part in sweep.partition("="))
    if not (path and values):
        raise InputError(f"--sweep {sweep}: write PATH=a,b,c, such as emitters.flame.size=0.1,0.2")
    texts = values.split(",")
    if re.search(r"""(^|,) *[\[{"']""", values):  # a comma may stand inside a value
        listed = re.sub(r"([,\[]) *(#[0-9a-fA-F]+)", r'\1"\2"', f"[{values}]")  # colours
        spans = parse_yaml(listed, f"--sweep {sweep}").spans
        texts = [listed[span.start : span.end] for key, span in spans.items() if len(key) == 1]
    return path, [Typed(text.strip()) for text in texts if text.strip()]


def _word(path: str, value: Any, takes_text: Callable[[str], bool]) -> str:
    if not isinstance(value, Typed):
        return file_word(value)
    with suppress(InputError):  # the job says so, if it is no text
        word = file_word(parse_value(value, path))
        if word == file_word(value) or not takes_text(path):
            return word
    return file_word(value)


def file_word(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    # Many scripts write their vowels as marks, which `\w` does not match.
    text = unicodedata.normalize("NFC", text)
    marks = "".join(c for c in text if unicodedata.category(c) in ("Mn", "Mc"))
    return re.sub(rf"[^\w.+{marks}-]+", "_", text).strip("_")


def _label(path: str, paths: list[str]) -> str:
    """Return the shortest end of a path that tells it from the others."""
    parts = path.split(".")
    for start in reversed(range(len(parts))):
        end = ".".join(parts[start:])
        if not parts[start].isdecimal() and sum(f".{p}".endswith(f".{end}") for p in paths) == 1:
            return end
    return path


def variations(
    seeds: Sequence[int] | None, sweeps: Sweeps | None, takes_text: Callable[[str], bool]
) -> list[Variation]:
    """`takes_text` tells of a path whether the effect has text there, which names keep as typed."""
    sweeps = [sweeps] if isinstance(sweeps, str) else sweeps or ()
    axes = list(sweeps.items()) if isinstance(sweeps, Mapping) else [*map(_parsed, sweeps)]
    axes = axes if seeds is None else [("seed", seeds), *axes]
    paths = [path for path, _ in axes]
    if not 0 < (count := math.prod(len(values) for _, values in axes)) <= MAX_COMBINATIONS:
        raise InputError(
            f"--seeds and --sweep make {count:,} combinations; give 1 to {MAX_COMBINATIONS:,}"
        )
    choices = []
    for path, values in axes:
        label = file_word(_label(path, paths))
        words = [f"_{label}-{_word(path, value, takes_text)}" for value in values]
        if paths.count(path) > 1 or len({word.casefold() for word in words}) < len(words):
            raise InputError(
                f"--sweep or --seeds: two values of {path} would give one file name; "
                "give each once, and plainly"
            )
        changes = [Override(path, value, f"--sweep {path}", is_direct=True) for value in values]
        choices.append([*zip(words, changes, strict=True)])
    return [
        Variation("".join(word for word, _ in chosen), tuple(change for _, change in chosen))
        for chosen in itertools.product(*choices)
    ]
