"""The `fxreel` command: it gathers the sub-commands and turns failures into exit codes."""

import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

import click

import fxreel
from fxreel.cli import console, options
from fxreel.errors import OUT_OF_MEMORY, one_line

INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(fxreel.__version__, prog_name="fxreel")
@options.debug
def _group() -> None:
    """Render particle effects to video: no engine, no GPU, the same frames every time.

    EFFECT is a YAML or JSON file, the name of a preset, or a particle file of Godot, Unity,
    Cocos2d, Starling or libGDX. Try: fxreel render campfire
    """


def command_group(wanted: str | None = None) -> click.Group:
    """Return the command with all its sub-commands, or with enough of them to have one."""
    for name in ("rendering", "comparing", "inspecting", "authoring"):
        if wanted in _group.commands:
            break
        for member in vars(import_module(f"fxreel.cli.{name}")).values():
            if isinstance(member, click.Command):
                _group.add_command(member)
    return _group


def _exit_code_and_message(error: BaseException) -> tuple[int, str]:
    match error:
        case click.Abort(__cause__=EOFError() as cause):  # click takes that for Ctrl-D
            return _exit_code_and_message(cause)
        case click.exceptions.NoArgsIsHelpError():
            return fxreel.InputError.exit_code, error.format_message()
        case fxreel.FxreelError():
            return error.exit_code, str(error)
        case click.ClickException():
            return fxreel.InputError.exit_code, one_line(error.format_message())
        case KeyboardInterrupt() | click.Abort():
            return INTERRUPTED, "interrupted"
        case MemoryError():
            message = OUT_OF_MEMORY
        case OSError():
            message = f"the system failed: {error}"
        case _:
            message = f"internal error: {error!r}; please report it, with the output of --debug"
    return fxreel.MachineError.exit_code, one_line(message)


def run(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit code."""
    if not {"-q", "--quiet"} & set(arguments):
        console.show_status()
    try:
        return int(
            command_group(*arguments[:1]).main(arguments, "fxreel", standalone_mode=False) or 0
        )
    except (Exception, KeyboardInterrupt) as error:
        code, message = _exit_code_and_message(error)
        if "--debug" in arguments:
            traceback.print_exc()
        console.print_error(message)
        if isinstance(error, click.UsageError) and error.ctx is not None and arguments:
            console.print_err(f"See `{error.ctx.command_path} --help`.")
        if "--json" in arguments:
            with suppress(fxreel.MachineError):
                console.print_json({"ok": False, "error": message, "exit_code": code})
        return code
