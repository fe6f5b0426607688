"""What a command can begin before the slow imports."""

from importlib import import_module

from fxreel.core.signals import STOP_SIGNALS, interrupt_on
from fxreel.headless_gl.gl import devices

__all__ = ["STOP_SIGNALS", "interrupt_on", "preload_driver"]


def preload_driver() -> None:
    # A process loads one shared library at a time, so these would wait for the driver's.
    for name in ("numpy", "binascii", "hashlib", "shutil"):
        import_module(name)
    devices.preload_driver()
