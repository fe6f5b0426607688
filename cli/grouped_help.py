"""Lists a command's options under headings."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import click

_headings: WeakKeyDictionary[click.Parameter, str] = WeakKeyDictionary()


def under(heading: str, decorate: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Return a decorator that adds the same options, under a heading unless they have one."""

    def grouped(function: Any) -> Any:
        count = len(getattr(function, "__click_params__", ()))
        for option in decorate(function).__click_params__[count:]:
            _headings.setdefault(option, heading)
        return function

    return grouped


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                groups.setdefault(_headings.get(option, "Options"), []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)
