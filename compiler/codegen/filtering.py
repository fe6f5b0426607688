"""Writes bilinear and trilinear reads of vec4 and vec8 elements.

Corners are combined as they lie in memory, several lanes' channels to a vector, and only the
result is transposed. The order is fixed: along the first stride, the second, and last along x.
"""

from collections.abc import Sequence

from fxreel.compiler.codegen.memory import FLOATS, Memory
from fxreel.compiler.codegen.writer import BITS
from fxreel.compiler.ir.nodes import LANES, Node


class Filter:
    def __init__(self, memory: Memory, node: Node) -> None:
        self._memory, self._node, out = memory, node, memory.out
        rest, self._channels = node.args[3:], node.attr.stride // 4
        self._weights = [out.operand(each, True) for each in rest if each.kind == "float"]
        steps = ["0"]
        for stride in (each for each in rest if each.kind == "int"):
            steps += [out.emit(f"add i32 {step}, {out.operand(stride)}") for step in steps]
        memory.check(node, out.emit(f"add i32 {steps[-1]}, 1"))
        self._steps, self._pointers = steps, memory.lane_pointers(node)

    def _combined(self, first: str, second: str, axis: int, lanes: Sequence[int]) -> str:
        """The vectors hold these lanes' channels, one lane after the other."""
        out, combine = self._memory.out, self._node.attr.combine
        if combine != "mix":
            test = out.emit(
                f"fcmp {'olt' if combine == 'min' else 'ogt'} {FLOATS} {first}, {second}"
            )
            return out.emit(f"select {BITS} {test}, {FLOATS} {first}, {FLOATS} {second}")
        spread = (lane for lane in lanes for _ in range(LANES // len(lanes)))
        weight = out.shuffle(FLOATS, self._weights[axis], "poison", spread)
        change = out.emit(f"fmul {FLOATS} {out.emit(f'fsub {FLOATS} {second}, {first}')}, {weight}")
        return out.emit(f"fadd {FLOATS} {first}, {change}")

    def _across_rows(self, lanes: Sequence[int], offset: int = 0) -> str:
        memory, width, stride = self._memory, LANES // len(lanes), self._node.attr.stride
        rows = []
        for step in self._steps:
            pointers = (memory.element(self._pointers[lane], step, stride) for lane in lanes)
            pieces = [memory.read(f"<{width} x float>", pointer, offset) for pointer in pointers]
            rows.append(memory.out.joined(pieces, width))
        for axis in range(1, len(rows).bit_length()):
            pairs = zip(rows[::2], rows[1::2], strict=True)
            rows = [self._combined(first, second, axis, lanes) for first, second in pairs]
        return rows[0]

    def _unzipped(self, first: str, second: str, width: int) -> list[str]:
        """Return every second group of so many numbers, and the groups between."""
        picks = ([n for n in range(2 * LANES) if n // width % 2 == side] for side in (0, 1))
        return [self._memory.out.shuffle(FLOATS, first, second, each) for each in picks]

    def _whole(self, lanes: Sequence[int]) -> str:
        """Each load takes an element and its neighbour along x."""
        halves = lanes[: len(lanes) // 2], lanes[len(lanes) // 2 :]
        first, second = map(self._across_rows, halves)
        left, right = self._unzipped(first, second, self._channels)
        return self._combined(left, right, 0, lanes)

    def _quads(self, lanes: Sequence[int], halves: set[int]) -> list[str]:
        """Return a vector of four lanes for each four channels that are needed."""
        if self._channels == 4:
            return [self._whole(lanes)]
        if len(halves) == 2:
            return self._unzipped(self._whole(lanes[:2]), self._whole(lanes[2:]), 4)
        left, right = (self._across_rows(lanes, 16 * min(halves) + side) for side in (0, 32))
        return [self._combined(left, right, 0, lanes)]

    def write(self) -> None:
        halves = {part.attr // 4 for part in self._node.results}
        quads = [self._quads(range(row, LANES, 4), halves) for row in range(4)]
        columns = dict(
            zip(sorted(halves), map(self._memory.transposed, zip(*quads, strict=True)), strict=True)
        )
        for part in self._node.results:
            self._memory.out.names[part] = columns[part.attr // 4][part.attr % 4]
