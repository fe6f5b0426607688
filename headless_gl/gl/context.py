"""The process's one OpenGL context."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

import moderngl

from fxreel.errors import MachineError
from fxreel.headless_gl.gl.devices import NoOpenGL, candidates, find_devices, prepare_environment

INSTALL_HINT = (
    "install Mesa's EGL driver; no GPU is needed. Debian, Ubuntu: apt-get install libegl1 libgl1 "
    "libgl1-mesa-dri. Fedora: dnf install mesa-libEGL mesa-libGL mesa-dri-drivers. "
    "Arch: pacman -S mesa"
)

_in_use = RLock()


def _create() -> moderngl.Context:
    attempts: list[dict[str, Any]] = [{}]
    if sys.platform not in ("darwin", "win32"):
        # The fall-back is the unversioned names, which only -dev packages install.
        egl = {"backend": "egl", "libegl": "libEGL.so.1", "libgl": "libGL.so.1"}
        attempts = [egl | {"device_index": index} for index in candidates(find_devices())]
    for settings in attempts:
        try:
            return moderngl.create_context(330, standalone=True, **settings)
        except Exception as error:  # glcontext raises the bare class
            failure = error
    hint = INSTALL_HINT if attempts[0] else "update the graphics driver"
    raise NoOpenGL(f"cannot start OpenGL 3.3 ({failure}); {hint}") from failure


def _let_go(context: moderngl.Context) -> None:
    """Make a new context not current, so that any thread can take it.

    Except with EGL, glcontext's `__exit__` restores what `__enter__` saved, which is unset as yet.
    """
    if sys.platform == "darwin":
        ctypes.CDLL("/System/Library/Frameworks/OpenGL.framework/OpenGL").CGLSetCurrentContext(None)
    elif sys.platform == "win32":
        ctypes.WinDLL("opengl32").wglMakeCurrent(None, None)
    else:
        context.mglo.__exit__()


@cache
def _context() -> tuple[moderngl.Context, moderngl.Framebuffer, int]:
    prepare_environment()
    context = _create()
    idle = context.simple_framebuffer((1, 1))
    _let_go(context)
    return context, idle, os.getpid()


@contextmanager
def current() -> Iterator[moderngl.Context]:
    """Make the context current in this thread, and keep other threads out meanwhile."""
    with _in_use:
        context, idle, owner = _context()
        if owner != os.getpid():
            raise MachineError('OpenGL does not survive a fork; start processes with "spawn"')
        with context:
            try:
                yield context
            except moderngl.Error as error:
                raise MachineError(f"the OpenGL driver failed: {error}") from error
            idle.use()  # moderngl binds its last framebuffer again later, even a released one
            if (fault := context.error) != "GL_NO_ERROR":
                raise MachineError(f"the OpenGL driver reported {fault}; try a smaller --size")


@cache
def _gl_library() -> ctypes.CDLL:
    return ctypes.CDLL("libGL.so.1")


def await_drawing() -> None:
    """Let other threads run while a software driver draws. moderngl would wait with the GIL."""
    if sys.platform == "linux":
        _gl_library().glFinish()


def is_software(context: moderngl.Context) -> bool:
    return bool(re.search("llvmpipe|softpipe|swrast|Software", context.info["GL_RENDERER"]))


def describe() -> dict[str, Any]:
    """Return what identifies the driver, and its limits."""
    with current() as context:
        info = context.info
        return {
            "renderer": info["GL_RENDERER"],
            "version": info["GL_VERSION"],
            "is_software": is_software(context),
            "max_point_size": info["GL_POINT_SIZE_RANGE"][1],
            "max_frame_side": min(info["GL_MAX_TEXTURE_SIZE"], *info["GL_MAX_VIEWPORT_DIMS"]),
        }
