"""What a command can begin before the slow imports."""

from importlib import import_module

from fxreel.headless_gl.gl import devices


def preload_driver() -> None:
    for name in ("numpy", "pydantic_core"):  # a process loads one shared library at a time
        import_module(name)
    devices.preload_driver()
