"""Runs ffmpeg, and notices when it fails."""

import os
import re
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

from fxreel.core.signals import OWN_GROUP
from fxreel.errors import MachineError

_PIPE_BYTES = 1 << 20  # the most that Linux allows by default; small pipes cost many more switches
_HINT = "reinstall imageio-ffmpeg, or point IMAGEIO_FFMPEG_EXE at an ffmpeg with libx264"


def executable() -> str:
    """imageio-ffmpeg's search runs each program as a trial, which its own build does not need."""
    spec = None if os.environ.get("IMAGEIO_FFMPEG_EXE") else find_spec("imageio_ffmpeg")
    for own in Path(spec.origin).parent.glob("binaries/ffmpeg-*") if spec and spec.origin else ():
        if os.access(own, os.X_OK):
            return str(own)
    import imageio_ffmpeg

    try:
        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except RuntimeError as error:
        raise MachineError(f"ffmpeg was not found; {_HINT}") from error


def describe() -> dict[str, str]:
    with Ffmpeg(["-version"]) as process:
        words = process.stdout.read().decode(errors="replace").split()
        if process.wait() or len(words) < 3:
            raise MachineError(f"{executable()} does not run; {_HINT}")
    return {"path": executable(), "version": words[2]}


def _enlarge(pipe: int) -> None:
    with suppress(ImportError, AttributeError, OSError):  # only Linux can, and within a quota
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


class Ffmpeg:
    """One ffmpeg process."""

    def __init__(self, arguments: Sequence[str], log_lines: int = 3) -> None:
        program = executable()
        try:
            self._process: subprocess.Popen[bytes] = subprocess.Popen(
                [program, "-hide_banner", "-nostdin", "-loglevel", "error", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                **OWN_GROUP,
            )
        except OSError as error:
            raise MachineError(f"cannot start {program} ({error.strerror}); {_HINT}") from error
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self.stdin, self.stdout = self._process.stdin, self._process.stdout
        self._stderr = self._process.stderr
        for pipe in (self.stdin, self.stdout):
            _enlarge(pipe.fileno())
        self._stderr_tail: deque[bytes] = deque(maxlen=log_lines)
        self._listener = Thread(target=self._stderr_tail.extend, args=[self._stderr], daemon=True)
        self._listener.start()

    def yield_to_drawing(self) -> None:
        """Its threads keep their share of the CPU, but no longer interrupt ours as they wake."""
        if sys.platform == "linux":
            with suppress(OSError):
                if os.sched_getscheduler(0) == os.SCHED_OTHER:
                    os.sched_setscheduler(self._process.pid, os.SCHED_BATCH, os.sched_param(0))

    @property
    def log(self) -> list[str]:
        """Its last lines. They are complete after `wait`."""
        return [line.decode(errors="replace").strip() for line in self._stderr_tail]

    def wait(self) -> str | None:
        """End its input, let it finish, and return why it failed, if it did."""
        with suppress(OSError):
            self.stdin.close()
        code = self._process.wait()
        self._listener.join(5)
        if code == 0:
            return None
        message = " ".join(self.log[-3:])
        return message or (f"killed by signal {-code}" if code < 0 else f"exit code {code}")

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self.wait()
        self.stdout.close()
        if not self._listener.is_alive():
            self._stderr.close()

    def __enter__(self) -> "Ffmpeg":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def file_url(path: Path) -> str:
    """Name a file so that ffmpeg takes no part of the name for a protocol or an option."""
    return f"file:{path.absolute()}"


def ffmpeg_input(path: Path, options: str) -> list[str]:
    """Return the arguments that make ffmpeg read this file, and no URL."""
    return ["-protocol_whitelist", "file", *options.split(), "-i", file_url(path)]


def alpha_decoder(path: Path) -> str:
    """Return ffmpeg's option for a WebM, if it is one: its own decoders leave the alpha out."""
    with path.open("rb") as file:
        head, decoders = file.read(4096), {b"V_VP9": "libvpx-vp9", b"V_VP8": "libvpx"}
    return next((f"-c:v {decoder}" for codec, decoder in decoders.items() if codec in head), "")


def streams(log: str, kind: str) -> dict[int, str]:
    """Return the description of each `Video` or `Audio` stream of a log's input, but no cover."""
    inputs = re.split(r"(?m)^\[info\] (?:Stream mapping|Output #)", log)[0]
    found = re.findall(rf"(?m)^\[info\] +Stream #0:(\d+)\S*: {kind}: (.*)", inputs)
    return {int(index): text for index, text in found if "(attached pic)" not in text}
