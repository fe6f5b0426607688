"""What the shell offers for an argument. click writes the shell's own script."""

import glob
from collections.abc import Callable
from typing import Any

import click
from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def files(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def words(*known: str) -> Completer:
    return lambda _, __, typed: [CompletionItem(word) for word in known if word.startswith(typed)]


def one_of(*known: str) -> dict[str, Any]:
    """Return the settings of an option that takes one of these words."""
    return {"metavar": "|".join(known), "shell_complete": words(*known)}


def presets(context: click.Context, option: click.Parameter, typed: str) -> list[CompletionItem]:
    from fxreel.catalog import preset_names

    return words(*preset_names())(context, option, typed)


def effects(context: click.Context, option: click.Parameter, typed: str) -> list[CompletionItem]:
    # A shell completes either files or words, so beside presets the files go as words.
    if named := presets(context, option, typed):
        return [*map(CompletionItem, sorted(glob.glob(glob.escape(typed) + "*"))), *named]
    return files(context, option, typed)


def formats(context: click.Context, option: click.Parameter, typed: str) -> list[CompletionItem]:
    from fxreel.batches.batch_job import BATCH_FORMATS

    return words(*BATCH_FORMATS)(context, option, typed)
