"""The `fxreel` command: it gathers the sub-commands and turns failures into exit codes."""

import atexit
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

import click

import fxreel
from fxreel.cli import authoring, comparing, console, inspecting, options, rendering
from fxreel.errors import OUT_OF_MEMORY, one_line
from fxreel.startup import STOP_SIGNALS, interrupt_on

INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(fxreel.__version__, prog_name="fxreel")
@options.debug
def cli() -> None:
    """Render particle effects to video: no engine, no GPU, the same frames every time.

    EFFECT is a YAML or JSON file, the name of a preset, or a particle file of Godot, Unity,
    Cocos2d, Starling or libGDX. Try: fxreel render campfire
    """


for module in (rendering, comparing, inspecting, authoring):
    for member in vars(module).values():
        if isinstance(member, click.Command):
            cli.add_command(member)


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
        return int(cli.main(arguments, "fxreel", standalone_mode=False) or 0)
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


def _exit_without_teardown(codes: list[int]) -> None:
    """Freeing every module one by one would take 20 ms."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    if codes:  # otherwise the command did not return
        os._exit(codes[0])


def main() -> None:
    ignored = {n for n in STOP_SIGNALS if signal.getsignal(n) == signal.SIG_IGN}  # as by nohup
    interrupt_on([n for n in STOP_SIGNALS if n == signal.SIGINT or n not in ignored])
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused, and its threads slow the start
    for stream in (sys.stdout, sys.stderr):  # a pipe on Windows has a code page with few letters
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(500_000)  # start-up makes many objects and no garbage
    codes: list[int] = []
    atexit.register(_exit_without_teardown, codes)  # after all later handlers
    codes.append(run(sys.argv[1:]))
    sys.exit(*codes)
