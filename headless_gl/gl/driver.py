"""Asks for the OpenGL driver, also where moderngl is not installed."""

from importlib.util import find_spec
from typing import Any

from fxreel.headless_gl.gl.devices import NoOpenGL


def describe_driver() -> dict[str, Any]:
    if find_spec("moderngl") is None:
        raise NoOpenGL(
            "moderngl is not installed, as it has no wheel for Linux on ARM; to build it, "
            "install a C++ compiler and run pip install moderngl"
        )
    from fxreel.headless_gl.gl import context

    return context.describe()
