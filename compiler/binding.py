"""Gives a loaded kernel its uniforms, and calls it."""

import ctypes
import struct
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fxreel.compiler.jobs import Compiled, Slot

_C_TYPES: dict[str, Any] = {
    "f": ctypes.c_float,
    "d": ctypes.c_double,
    "i": ctypes.c_int,
    "I": ctypes.c_uint,
}


def _buffer(slot: Slot, array: NDArray[Any]) -> tuple[int, int]:
    flags = array.flags
    if not flags.c_contiguous or (slot.dtype and array.dtype.str[1:] != slot.dtype):
        raise TypeError(f"{slot.name} must be a contiguous array of {slot.dtype or 'bytes'}")
    if slot.is_written and not flags.writeable:
        raise TypeError(f"{slot.name} must be writeable")
    if flags.writeable and array.size:  # this is twice as fast
        return ctypes.addressof(ctypes.c_char.from_buffer(array.data)), array.nbytes // slot.stride
    return array.ctypes.data, array.nbytes // slot.stride


class Loaded:
    def __init__(self, compiled: Compiled, address: int) -> None:
        self.address, self.slots = address, {slot.name: slot for slot in compiled.slots}
        takes = (_C_TYPES.get(code, ctypes.c_void_p) for code in compiled.arguments)
        self.function = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p, *takes)(address)
        self._block = struct.Struct("".join(slot.codes for slot in compiled.slots))
        self._plan = [
            (slot, name, attrgetter(member) if member else None)
            for slot in compiled.slots
            for name, _, member in [slot.name.partition(".")]
        ]

    def bind(self, values: Mapping[str, Any]) -> "Bound":
        numbers, arrays = list[Any](), []
        for slot, name, member_of in self._plan:
            value = member_of(values[name]) if member_of else values[name]
            if slot.stride:
                numbers += _buffer(slot, value)
                arrays.append(value)
            elif len(slot.codes) == 1:
                numbers.append(value)
            else:
                numbers += (
                    list(value) if len(value) == len(slot.codes) else np.ravel(value).tolist()
                )
        return Bound(self, self._block.pack(*numbers), arrays)


class Bound:
    """A kernel with its uniforms. Any number of threads may call it at once."""

    def __init__(self, loaded: Loaded, uniforms: bytes, kept: list[Any]) -> None:
        self._loaded, self._uniforms, self._kept = loaded, uniforms, kept

    def keeping(self, others: Iterable["Bound"]) -> "Bound":
        """Keep alive the kernels whose handles it was given."""
        return Bound(self._loaded, self._uniforms, [*self._kept, *others])

    def __call__(self, *arguments: float) -> None:
        if place := self._loaded.function(self._uniforms, *arguments):
            raise IndexError(f"{place.decode()}: an index is out of range")

    @property
    def handle(self) -> tuple[int, int]:
        """What another kernel can `invoke`, for as long as this object is kept."""
        return self._loaded.address, ctypes.cast(self._uniforms, ctypes.c_void_p).value or 0  # type: ignore[arg-type]
