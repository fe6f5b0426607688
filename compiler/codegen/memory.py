"""Writes loads and stores.

An index is uniform, consecutive (a uniform one plus `lane`) or scattered. Lanes read up to four
numbers of their elements at once, and those are then transposed; that beats a CPU's own gathers.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from fxreel.compiler.codegen.writer import BITS, INTS, SCALARS, Writer, type_of
from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.nodes import BYTES, LANES, Access, Node, transposed_quads

FLOATS = type_of("float", True)
Field = tuple[int, str]  # an offset and a kind


def _runs(fields: Sequence[Field], longest: int) -> Iterator[list[Field]]:
    """Group numbers of four bytes that follow each other."""
    run: list[Field] = []
    for field in sorted(fields):
        follows = run and BYTES[run[-1][1]] == BYTES[field[1]] == 4 and field[0] == run[-1][0] + 4
        if run and not (follows and len(run) < longest):
            yield run
            run = []
        run.append(field)
    yield run


class Memory:
    def __init__(self, out: Writer, place_of: Callable[[int], str] | None) -> None:
        """With `place_of`, which names a line of the source, all indices are checked."""
        self.out, self._place_of = out, place_of
        out.prologue.append(f"%indices = alloca {INTS}, align 64")

    def moved(self, pointer: str, offset: int) -> str:
        return (
            self.out.emit(f"getelementptr i8, ptr {pointer}, i64 {offset}") if offset else pointer
        )

    def element(self, pointer: str, index: str, stride: int) -> str:
        return self.out.emit(f"getelementptr [{stride} x i8], ptr {pointer}, i32 {index}")

    def read(self, type: str, pointer: str, offset: int = 0) -> str:
        return self.out.emit(f"load {type}, ptr {self.moved(pointer, offset)}, align 1")

    def write(self, type: str, value: str, pointer: str, offset: int = 0) -> None:
        self.out.lines.append(f"store {type} {value}, ptr {self.moved(pointer, offset)}, align 1")

    def transposed(self, vectors: Sequence[str]) -> list[str]:
        return transposed_quads(vectors, partial(self.out.shuffle, FLOATS))

    def _mask(self, node: Node) -> str | None:
        return self.out.mask if node.attr.is_masked else None

    def check(self, node: Node, beyond: str = "0") -> None:
        """Have the kernel return the line's name, if an index or one `beyond` is out of range."""
        if self._place_of is None:
            return
        out, (_, length, index) = self.out, node.args[:3]
        first, limit = out.operand(index, True), out.operand(length, True)
        last = out.emit(f"add {INTS} {first}, {out.splat('i32', beyond)}")
        low, high = (out.emit(f"icmp uge {INTS} {each}, {limit}") for each in (first, last))
        outside = out.emit(f"sext {BITS} {out.emit(f'or {BITS} {low}, {high}')} to {INTS}")
        failed, passed = out.fork(out.has_any(out.masked(outside) if self._mask(node) else outside))
        place = self._place_of(node.attr.line).encode() + b"\0"
        text, name = "".join(f"\\{byte:02x}" for byte in place), f"@line{node.attr.line}"
        out.globals[f'{name} = private constant [{len(place)} x i8] c"{text}"'] = None
        out.begin(failed)
        out.lines.append(f"ret ptr {name}")
        out.begin(passed)

    def _first_index(self, index: Node) -> str | None:
        """Return the first lane's, if the lanes' are consecutive."""
        if index.op == "constant" and index.is_varying:
            return (
                str(index.attr[0])
                if index.attr == (*range(index.attr[0], index.attr[0] + LANES),)
                else None
            )
        if index.op not in ("add", "sub") or not index.is_varying:
            return None
        counting, other = index.args
        if index.op == "add" and other.is_varying:
            counting, other = other, counting
        if other.is_varying or (first := self._first_index(counting)) is None:
            return None
        return self.out.emit(f"{index.op} i32 {first}, {self.out.operand(other)}")

    def lane_pointers(self, node: Node) -> list[str]:
        """A lane that is not active points to the first element."""
        out, (pointer, _, index), stride = self.out, node.args[:3], node.attr.stride
        base, mask = out.operand(pointer), self._mask(node)
        if mask is None and (first := self._first_index(index)) is not None:
            start = self.element(base, first, stride)
            return [self.moved(start, lane * stride) for lane in range(LANES)]
        indices, unit = out.operand(index, True), min(stride & -stride, 8)
        if mask is not None:
            indices = out.emit(f"and {INTS} {indices}, {mask}")
        # Through the stack, they reach the scalar registers sooner than by extraction.
        scaled = out.emit(f"mul {INTS} {indices}, splat (i32 {stride // unit})")
        # In halves: Intel's CPUs forward nothing small from the upper half of a 64-byte store.
        for lowest in (0, LANES // 2):
            half = out.shuffle(INTS, scaled, "poison", range(lowest, lowest + LANES // 2))
            place = self.moved("%indices", 4 * lowest)
            out.lines.append(f"store volatile <{LANES // 2} x i32> {half}, ptr {place}")
        pointers = []
        for lane in range(LANES):
            own = out.emit(f"load volatile i32, ptr {self.moved('%indices', 4 * lane)}")
            offset = out.emit(f"zext i32 {own} to i64")
            pointers.append(out.emit(f"getelementptr [{unit} x i8], ptr {base}, i64 {offset}"))
        return pointers

    def _staging(self, access: Access) -> str:
        name = self.out.fresh("%staging")
        self.out.prologue.append(f"{name} = alloca [{LANES * access.stride} x i8], align 64")
        return name

    def _copy_lanes(self, node: Node, bits: str, staging: str, stores: bool) -> None:
        """Copy the fields of some lanes' elements, at least one, between memory and `staging`."""
        out, access = self.out, node.attr
        indices = out.operand(node.args[2], True)
        out.lines.append(f"store {INTS} {indices}, ptr %indices")
        before, rest = out.jump(turn := out.fresh("b")), out.fresh("%v")
        out.begin(turn)
        waiting = out.emit(out.phi("i32", (bits, before), (rest, turn)))
        lane = out.intrinsic("cttz.i32", "i32", ("i32", waiting), ("i1", "true"))
        index = self.read("i32", self.element("%indices", lane, 4))
        own = self.element(staging, lane, access.stride)
        far = self.element(out.operand(node.args[0]), index, access.stride)
        source, target = (own, far) if stores else (far, own)
        for run in _runs(access.fields, LANES):
            (offset, kind), *_ = run
            type = f"<{len(run)} x i{8 * BYTES[kind]}>"
            self.write(type, self.read(type, source, offset), target, offset)
        out.lines.append(f"{rest} = and i32 {waiting}, {out.emit(f'sub i32 {waiting}, 1')}")
        out.begin(out.fork(out.emit(f"icmp ne i32 {rest}, 0"), turn)[1])

    def _unless(self, is_direct: str, node: Node, bits: str, staging: str, stores: bool) -> None:
        after, partly = self.out.fork(is_direct)
        self.out.begin(partly)
        with self.out.region(self.out.mask):
            self._copy_lanes(node, bits, staging, stores)
        self.out.jump(after)
        self.out.begin(after)

    def _direct_or(self, staging: str, start: str, bits: str) -> tuple[str, str]:
        """Return whether all lanes are active, and where their elements then are."""
        is_direct = self.out.emit(f"icmp eq i32 {bits}, {(1 << LANES) - 1}")
        return is_direct, self.out.emit(f"select i1 {is_direct}, ptr {start}, ptr {staging}")

    def _name(self, part: Node, kind: str, value: str) -> None:
        if "_t" in kind:
            extension = "zext" if kind[0] == "u" else "sext"
            narrow, wide = (type_of(each, part.is_varying) for each in (kind, "int"))
            value = self.out.emit(f"{extension} {narrow} {value} to {wide}")
        self.out.names[part] = value

    def _gather(self, node: Node) -> None:
        out, pointers, access = self.out, self.lane_pointers(node), node.attr
        waiting = sorted(node.results, key=lambda part: access.fields[part.attr])
        while waiting:
            offset, kind = access.fields[waiting[0].attr]
            near = [p for p in waiting[:4] if access.fields[p.attr][0] < offset + 16]
            if len(near) == 1 or any(BYTES[access.fields[p.attr][1]] != 4 for p in near):
                vector, scalar = "poison", SCALARS[kind]
                for lane, pointer in enumerate(pointers):
                    own = f"{scalar} {self.read(scalar, pointer, offset)}, i32 {lane}"
                    vector = out.emit(f"insertelement {type_of(kind, True)} {vector}, {own}")
                self._name(waiting.pop(0), kind, vector)
                continue
            size = max(access.stride, max(access.fields)[0] + 4)  # a pair reaches past its element
            width = min(size // 4, 4)
            first, type = min(offset, size - 4 * width), f"<{width} x float>"
            pieces = [self.read(type, pointer, first) for pointer in pointers]
            if width < 4:
                pieces = [out.shuffle(type, piece, "poison", range(4)) for piece in pieces]
            columns = self.transposed([out.joined(pieces[row::4], 4) for row in range(4)])
            for part in near:
                column = columns[(access.fields[part.attr][0] - first) // 4]
                out.names[part] = out.emit(
                    f"bitcast {FLOATS} {column} to {type_of(part.kind, True)}"
                )
            del waiting[: len(near)]

    def load(self, node: Node) -> None:
        out, (pointer, _, index), access = self.out, node.args, node.attr
        self.check(node)
        first = self._first_index(index) if index.is_varying else out.operand(index)
        if first is None or (index.is_varying and access.stride > BYTES[access.fields[0][1]]):
            self._gather(node)
            return
        start = self.element(out.operand(pointer), first, access.stride)
        if index.is_varying and (mask := self._mask(node)):
            bits, staging = out.lane_bits(mask), self._staging(access)
            is_direct, start = self._direct_or(staging, start, bits)
            self._unless(is_direct, node, bits, staging, stores=False)
        for part in node.results:
            offset, kind = access.fields[part.attr]
            self._name(part, kind, self.read(type_of(kind, index.is_varying), start, offset))

    def _write_lanes(self, values: dict[Field, str], stride: int, start: str) -> None:
        out = self.out
        for run in _runs([*values], 4):
            (offset, kind), *_ = run
            type, vector = type_of(kind, True), values[run[0]]
            if stride == BYTES[kind]:
                self.write(type, vector, start)
                continue
            if len(run) == 1:
                for lane in range(LANES):
                    own = out.emit(f"extractelement {type} {vector}, i32 {lane}")
                    self.write(SCALARS[kind], own, start, lane * stride + offset)
                continue
            columns = [
                out.emit(f"bitcast {type_of(field[1], True)} {values[field]} to {FLOATS}")
                for field in run
            ]
            rows = self.transposed([*columns, "poison", "poison"][:4])
            for lane in range(LANES):
                own = out.shuffle(
                    FLOATS, rows[lane % 4], "poison", range(lane & -4, LANES)[: len(run)]
                )
                self.write(f"<{len(run)} x float>", own, start, lane * stride + offset)

    def store(self, node: Node) -> None:
        out, (pointer, _, index, *nodes), access = self.out, node.args, node.attr
        self.check(node)
        values = {}
        for field, each in zip(access.fields, nodes, strict=True):
            values[field] = out.operand(each, node.is_varying)
            if "_t" in field[1]:
                wide, narrow = (type_of(kind, node.is_varying) for kind in ("int", field[1]))
                values[field] = out.emit(f"trunc {wide} {values[field]} to {narrow}")
        first, mask = (
            self._first_index(index) if node.is_varying else out.operand(index),
            self._mask(node),
        )
        start = self.element(out.operand(pointer), first or "0", access.stride)
        if not node.is_varying:
            for (offset, kind), value in values.items():
                self.write(SCALARS[kind], value, start, offset)
        elif first is not None and mask is None:
            self._write_lanes(values, access.stride, start)
        else:
            bits = out.lane_bits(mask) if mask else str((1 << LANES) - 1)
            staging = self._staging(access)
            is_direct, start = (
                self._direct_or(staging, start, bits) if first else ("false", staging)
            )
            self._write_lanes(values, access.stride, start)
            self._unless(is_direct, node, bits, staging, stores=True)

    def prefetch(self, node: Node) -> None:
        out, (pointer, _, index), stride = self.out, node.args, node.attr.stride
        if index.is_varying:
            raise Mistake("prefetch's index must be the same in all lanes")
        start = self.element(out.operand(pointer), out.operand(index), stride)
        flags = ("i32", "0"), ("i32", "3"), ("i32", "1")  # to read, into all caches, as data
        for offset in (*range(0, stride, 64), *[stride - 1] * (64 % stride > 0)):
            out.intrinsic("prefetch.p0", "void", ("ptr", self.moved(start, offset)), *flags)
