"""GL objects that are released together: moderngl frees nothing by itself."""

from typing import Protocol, Self, TypeVar

import moderngl


class _Releasable(Protocol):
    def release(self) -> None: ...


Owned = TypeVar("Owned", bound=_Releasable)


class Resources:
    def __init__(self, gl: moderngl.Context) -> None:
        self.gl = gl
        self._owned: list[_Releasable] = []

    def own(self, thing: Owned) -> Owned:
        self._owned.append(thing)
        return thing

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
