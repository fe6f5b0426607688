"""Writes LLVM's text: instructions, labels, and the operands that stand for nodes.

A varying value is a vector of sixteen, and a varying bool is one of ints that are 0 or -1. Vectors
of single bits would be packed and unpacked all the time on CPUs without mask registers.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fxreel.compiler.ir.nodes import FLOATING, LANES, Node

SCALARS = {"float": "float", "double": "double", "int": "i32", "uint": "i32", "bool": "i1"}
SCALARS |= {"pointer": "ptr", "uint8_t": "i8", "int16_t": "i16"}
INTS, BITS = f"<{LANES} x i32>", f"<{LANES} x i1>"


def type_of(kind: str, is_varying: bool) -> str:
    if not is_varying:
        return SCALARS[kind]
    return INTS if kind == "bool" else f"<{LANES} x {SCALARS[kind]}>"


def _literal(kind: str, value: Any, is_varying: bool) -> str:
    if kind in FLOATING:
        return "0x" + struct.pack(">d", value).hex()
    return str(-value if kind == "bool" and is_varying else int(value))


class Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.prologue: list[str] = []  # of the function
        self.globals: dict[str, None] = {}
        self.names: dict[Node, str] = {}
        self.label = "entry"
        self.mask: str | None = None  # of the lanes that are active, unless all are
        self._splats: dict[Node, str] = {}
        self._count = 0

    def fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def emit(self, instruction: str) -> str:
        self.lines.append(f"{(name := self.fresh('%v'))} = {instruction}")
        return name

    def begin(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self.label = label

    def jump(self, label: str) -> str:
        """Return the label that it jumps from."""
        self.lines.append(f"br label %{label}")
        return self.label

    def fork(self, condition: str, then: str | None = None) -> tuple[str, str]:
        labels = then or self.fresh("b"), self.fresh("b")
        self.lines.append(f"br i1 {condition}, label %{labels[0]}, label %{labels[1]}")
        return labels

    def phi(self, type: str, *sources: tuple[str, str]) -> str:
        return f"phi {type} " + ", ".join(f"[{value}, %{label}]" for value, label in sources)

    @contextmanager
    def region(self, mask: str | None) -> Iterator[None]:
        """What is written within may not run, so nothing after can use it."""
        outer, self.mask, self._splats = (self.mask, self._splats), mask, dict(self._splats)
        yield
        self.mask, self._splats = outer

    def intrinsic(self, name: str, returns: str, *arguments: tuple[str, str]) -> str:
        types = ", ".join(type for type, _ in arguments)
        self.globals[f"declare {returns} @llvm.{name}({types})"] = None
        call = f"call {returns} @llvm.{name}({', '.join(map(' '.join, arguments))})"
        if returns != "void":
            return self.emit(call)
        self.lines.append(call)
        return ""

    def shuffle(self, type: str, first: str, second: str, lanes: Iterable[int]) -> str:
        order = [f"i32 {lane}" for lane in lanes]
        operands = f"{type} {first}, {type} {second}"
        return self.emit(f"shufflevector {operands}, <{len(order)} x i32> <{', '.join(order)}>")

    def joined(self, pieces: Sequence[str], width: int) -> str:
        """Join vectors of floats, each of this width, end to end."""
        while len(pieces) > 1:
            type, width = f"<{width} x float>", 2 * width
            pairs = zip(pieces[::2], pieces[1::2], strict=True)
            pieces = [self.shuffle(type, a, b, range(width)) for a, b in pairs]
        return pieces[0]

    def splat(self, scalar: str, value: str) -> str:
        type = f"<{LANES} x {scalar}>"
        first = self.emit(f"insertelement {type} poison, {scalar} {value}, i32 0")
        return self.emit(f"shufflevector {type} {first}, {type} poison, {INTS} zeroinitializer")

    def operand(self, node: Node, is_varying: bool = False) -> str:
        scalar = "i32" if node.kind == "bool" else SCALARS[node.kind]
        if node.op == "undefined":
            return "zeroinitializer"
        if node.op == "constant" and node.is_varying:
            lanes = (f"{scalar} {_literal(node.kind, each, True)}" for each in node.attr)
            return f"<{', '.join(lanes)}>"
        if node.op == "constant":
            literal = _literal(node.kind, node.attr, is_varying)
            return f"splat ({scalar} {literal})" if is_varying else literal
        if node.is_varying or not is_varying:
            return self.names[node]
        if node not in self._splats:
            name = self.names[node]
            widened = self.emit(f"sext i1 {name} to i32") if node.kind == "bool" else name
            self._splats[node] = self.splat(scalar, widened)
        return self._splats[node]

    def as_bits(self, mask: str) -> str:
        return self.emit(f"icmp slt {INTS} {mask}, zeroinitializer")

    def lane_bits(self, mask: str) -> str:
        return self.emit(
            f"zext i16 {self.emit(f'bitcast {BITS} {self.as_bits(mask)} to i16')} to i32"
        )

    def has_any(self, mask: str) -> str:
        return self.emit(f"icmp ne i32 {self.lane_bits(mask)}, 0")

    def masked(self, condition: str) -> str:
        return condition if self.mask is None else self.emit(f"and {INTS} {self.mask}, {condition}")

    def select(self, mask: str, type: str, then: str, otherwise: str) -> str:
        return self.emit(f"select {BITS} {self.as_bits(mask)}, {type} {then}, {type} {otherwise}")
