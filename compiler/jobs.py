"""What is asked of the compiler, what it gives, and both as bytes."""

import hashlib
import json
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from fxreel.compiler.codegen.machine import Target
from fxreel.compiler.sources import Source, own_digest

KIND = "kernels"  # their folder in the cache


class Job(Struct, frozen=True, dict=True):
    """All that the code depends on."""

    source: Source
    entry: str
    defines: tuple[str, ...]
    constants: tuple[tuple[str, Any], ...]
    is_relaxed: bool
    checks_bounds: bool
    target: Target

    def encoded(self) -> bytes:
        return json.dumps(astuple(self), default=astuple).encode()

    @classmethod
    def decoded(cls, data: bytes) -> "Job":
        (text, origins), entry, defines, constants, is_relaxed, checks, target = json.loads(data)
        source = Source(text, tuple(map(tuple, origins)))
        return cls(source, entry, tuple(defines), constants, is_relaxed, checks, Target(*target))

    @cached_property
    def symbol(self) -> str:
        return f"{self.entry}_{hashlib.sha256(own_digest() + self.encoded()).hexdigest()[:32]}"


class Slot(NamedTuple):
    """A uniform that a kernel reads."""

    name: str
    codes: str  # `struct`'s, one for each of its numbers
    stride: int  # of a buffer: an element's size in bytes
    dtype: str  # of a buffer whose numbers are all of one kind
    is_written: bool


class Compiled(NamedTuple):
    slots: list[Slot]
    arguments: str  # as `struct`'s codes
    code: bytes

    def encoded(self) -> bytes:
        return json.dumps(self[:2]).encode() + b"\n" + self.code

    @classmethod
    def decoded(cls, data: bytes) -> "Compiled":
        head, _, code = data.partition(b"\n")
        slots, arguments = json.loads(head)
        return cls([Slot(*slot) for slot in slots], arguments, code)
