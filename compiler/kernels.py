"""A kernel: one function of a GLSL file. It is compiled, and LLVM loaded, when it is first used."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from fxreel.compiler.recipes import CHECK_BOUNDS, CPU, Recipe

if TYPE_CHECKING:
    from fxreel.compiler.binding import Bound, Loaded

WORTH_A_KERNEL = 8192  # particles; for fewer, loading LLVM costs more than it saves

_loaded: dict[tuple[Recipe, str | None, str | None], "Loaded"] = {}


class Kernel(Recipe, frozen=True):
    @property
    def loaded(self) -> "Loaded":
        key = self, os.environ.get(CPU), os.environ.get(CHECK_BOUNDS)
        if (found := _loaded.get(key)) is None:
            from fxreel.compiler.loading import load

            found = _loaded[key] = load(self)
        return found

    def bind(self, /, **uniforms: Any) -> "Bound":
        """Names go without their `u_`. Those that it does not read are ignored."""
        return self.loaded.bind(uniforms)


def compile_ahead(kernels: Iterable[Kernel]) -> None:
    """Begin to compile what the cache lacks, on all cores."""
    from fxreel.compiler.loading import request

    for kernel in kernels:
        request(kernel)
