"""Tells whether this machine can render, and if not, what to install."""

import platform
from collections.abc import Callable
from typing import Any

from msgspec.structs import asdict

from fxreel import __version__
from fxreel.errors import MachineError
from fxreel.headless_gl.gl.devices import find_devices
from fxreel.headless_gl.gl.driver import describe_driver
from fxreel.media.files import ffmpeg


def _examined(describe: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    try:
        return {"ok": True} | describe()
    except MachineError as error:
        return {"ok": False, "error": str(error)}


def examine() -> dict[str, Any]:
    parts = {"gl": _examined(describe_driver), "ffmpeg": _examined(ffmpeg.describe)}
    devices = {"devices": [*map(asdict, find_devices())]}
    versions = {"fxreel": __version__, "python": platform.python_version()}
    return {"ok": all(part["ok"] for part in parts.values())} | versions | parts | devices
