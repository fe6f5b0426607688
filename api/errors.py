"""The errors that all parts share. This module imports nothing."""

_LINE_BREAKS = {
    code: ascii(chr(code))[1:-1] for code in (10, 11, 12, 13, 28, 29, 30, 133, 8232, 8233)
}


def one_line(text: str) -> str:
    """Escape line breaks, with which a key or a file's name could forge a line of a log."""
    return text.translate(_LINE_BREAKS)


class FxreelError(Exception):
    """A failure whose message is written for the user."""

    exit_code = 3

    def __str__(self) -> str:
        return one_line(super().__str__())


class InputError(FxreelError):
    """An effect, an asset or an option is wrong."""

    exit_code = 2


class EffectError(InputError):
    """An effect file is wrong. `problems` holds one line for each error."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(one_line, self.problems))


class MissingExtra(InputError):
    """A feature needs an optional package."""

    def __init__(self, feature: str, extra: str, package: str) -> None:
        super().__init__(feature, extra, package)

    def __str__(self) -> str:
        return "{} needs the extra fxreel[{}]; run: pip install '{}'".format(*self.args)


class MachineError(FxreelError):
    """The machine failed: a broken driver, a dead encoder, a full disk."""


OUT_OF_MEMORY = "out of memory; lower --size, --jobs or the number of particles"


class FxreelWarning(UserWarning):
    """The work was done, but the result may not be what was meant."""
