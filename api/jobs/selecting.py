"""Loads effects in all the variations that `--seeds`, `--sweep` and `--data` ask for."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from fxreel.core.plain import plain
from fxreel.effects.loading.overrides import Override
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.jobs.data_rows import row_variations
from fxreel.jobs.finding import Note
from fxreel.jobs.job import Loaded, inputs_of, load_all, select_shard
from fxreel.jobs.variations import Sweeps, variations
from fxreel.media.files.staging import AnyPath


def load_variations(
    sources: Iterable[str | Mapping[str, Any] | Effect],
    overrides: list[Override],
    seeds: Sequence[int] | None,
    sweep: Sweeps | None,
    data: AnyPath | None,
    name_column: str | None,
    note: Note | None,
    shard: tuple[int, int] | None,
) -> tuple[Loaded, set[Path]]:
    """Return those of the shard, and all the files that they were read from."""
    if seeds is not None and any(each.label == "--seed" for each in overrides):
        raise InputError("--seeds replaces --seed; leave one out")
    if name_column is not None and data is None:
        raise InputError("--name-column names a column of a table; add --data FILE.csv")
    rows_of = (
        None
        if data is None
        else partial(row_variations, Path(data), name_column=name_column, note=note)
    )
    sweep = plain(sweep if isinstance(sweep, str | Mapping) else [*(sweep or ())])
    loaded = load_all(
        sources, overrides, lambda job: variations(seeds, sweep, job.takes_text), rows_of, shard
    )
    return select_shard(loaded, shard), inputs_of(loaded) | (
        set() if data is None else {Path(data)}
    )
