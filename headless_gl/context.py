"""The process's one OpenGL context, its compiled programs, and the objects that a render owns."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any, Protocol, TypeVar

import moderngl

from fxreel import shaders
from fxreel.errors import MachineError
from fxreel.headless_gl.devices import candidates, find_devices

INSTALL_HINT = (
    "install Mesa's EGL driver; no GPU is needed. Debian, Ubuntu: apt-get install libegl1 libgl1 "
    "libgl1-mesa-dri. Fedora: dnf install mesa-libEGL mesa-libGL mesa-dri-drivers. "
    "Arch: pacman -S mesa"
)

Box = tuple[int, int, int, int]  # left, top, width and height, in pixels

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
    raise MachineError(f"cannot start OpenGL 3.3 ({failure}); {hint}") from failure


@cache
def _context() -> tuple[moderngl.Context, moderngl.Framebuffer, int]:
    if "LP_NATIVE_VECTOR_WIDTH" in os.environ and "MESA_SHADER_CACHE_DIR" not in os.environ:
        # Mesa 22 would take code of another width from its cache, and crash.
        os.environ.setdefault("MESA_SHADER_CACHE_DISABLE", "true")
    context = _create()
    idle = context.simple_framebuffer((1, 1))
    context.mglo.__exit__()  # let any thread take it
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


def is_software(context: moderngl.Context) -> bool:
    return bool(re.search("llvmpipe|softpipe|swrast|Software", context.info["GL_RENDERER"]))


def describe() -> dict[str, Any]:
    """Return what identifies the driver, and its limits."""
    with current() as context:
        info = context.info
        return {
            "renderer": info["GL_RENDERER"],
            "version": info["GL_VERSION"],
            "max_point_size": info["GL_POINT_SIZE_RANGE"][1],
            "max_frame_side": min(info["GL_MAX_TEXTURE_SIZE"], *info["GL_MAX_VIEWPORT_DIMS"]),
        }


@cache
def _program(stages: tuple[str, ...], features: frozenset[str]) -> moderngl.Program:
    kinds = {"vert": "vertex_shader", "geom": "geometry_shader", "frag": "fragment_shader"}
    if "softpipe" in _context()[0].info["GL_RENDERER"]:
        features |= {"SOFTPIPE"}
    sources: Any = {kinds[name[-4:]]: shaders.source(name, features) for name in stages}
    return _context()[0].program(**sources)


def program(stages: tuple[str, ...], features: Iterable[str], **uniforms: Any) -> moderngl.Program:
    """Return a program with its `u_` uniforms set. Those that it compiled out are passed over."""
    compiled = _program(stages, frozenset(features))
    for name, value in uniforms.items():
        if isinstance(uniform := compiled.get(f"u_{name}", None), moderngl.Uniform):
            uniform.value = value
    return compiled


def vertex_array(
    compiled: moderngl.Program,
    buffers: dict[str, tuple[moderngl.Buffer, str]],
    indices: moderngl.Buffer | None = None,
) -> moderngl.VertexArray:
    """Feed each `a_` attribute that the program has from its buffer, in the given layout."""
    content: list[Any] = [
        (buffer, layout, f"a_{name}")
        for name, (buffer, layout) in buffers.items()
        if compiled.get(f"a_{name}", None) is not None
    ]
    return compiled.ctx.vertex_array(compiled, content, indices)


class _Releasable(Protocol):
    def release(self) -> None: ...


Owned = TypeVar("Owned", bound=_Releasable)


class Resources:
    """GL objects that are released together: moderngl frees nothing by itself."""

    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self._owned: list[_Releasable] = []

    def own(self, thing: Owned) -> Owned:
        self._owned.append(thing)
        return thing

    def layer(self, size: tuple[int, int]) -> tuple[moderngl.Texture, moderngl.Framebuffer]:
        """Return a floating-point texture and the framebuffer that draws to it."""
        # Half floats are no faster on llvmpipe, and lose faint sprites that are added to bright.
        texture = self.own(self.context.texture(size, 4, dtype="f4"))
        texture.repeat_x = texture.repeat_y = False
        return texture, self.own(self.context.framebuffer(texture))

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()

    def __enter__(self) -> "Resources":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def fill(
    target: moderngl.Framebuffer,
    shader: str,
    features: Iterable[str] = (),
    *,
    over: bool | tuple[int, int] = False,
    box: Box | None = None,
    **uniforms: Any,
) -> None:
    """Run a fragment shader on every pixel, or on those in a box.

    It replaces them or, with `over`, covers them: as premultiplied, or by a given blend function.
    """
    context = target.ctx
    target.scissor = box  # type: ignore[assignment]
    target.use()
    context.enable_only(moderngl.BLEND if over else moderngl.NOTHING)
    context.blend_func = (
        over if isinstance(over, tuple) else (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA)
    )
    with Resources(context) as scratch:
        compiled = program(("screen.vert", shader), features, **uniforms)
        scratch.own(context.vertex_array(compiled, [])).render(vertices=3)
    # Left on, it would also clip the clearing of other framebuffers.
    target.scissor = None  # type: ignore[assignment]
