"""Writes a kernel as one LLVM function: its branches and loops, with a mask where lanes part.

It takes a pointer to its uniforms, and then its arguments. It returns null, or the name of the
line at which an index was out of range.
"""

from collections.abc import Callable, Mapping, Sequence

from fxreel.compiler.codegen.arithmetic import write_arithmetic
from fxreel.compiler.codegen.filtering import Filter
from fxreel.compiler.codegen.machine import Target
from fxreel.compiler.codegen.memory import Memory
from fxreel.compiler.codegen.writer import INTS, SCALARS, Writer, type_of
from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.nodes import ACTIONS, Block, Node, walk

_WORTH_SKIPPING = 16  # operations, from which a test for any active lane pays
_NEEDS_A_LANE = *ACTIONS, "load", "interpolate", "loop"


class FunctionWriter:
    def __init__(self, target: Target, place_of: Callable[[int], str] | None) -> None:
        self._out, self._target = Writer(), target
        self._memory = Memory(self._out, place_of)

    def _values(self, results: Sequence[Node], index: int) -> list[str]:
        return [self._out.operand(each.args[index], each.is_varying) for each in results]

    def _uniform_if(self, node: Node) -> None:
        out, sides = self._out, []
        labels, after = out.fork(out.operand(node.args[0])), out.fresh("b")
        for index, (label, block) in enumerate(zip(labels, node.blocks, strict=True), 1):
            out.begin(label)
            with out.region(out.mask):
                self._block(block)
                values = self._values(node.results, index)
            origin = out.jump(after)
            sides.append([(value, origin) for value in values])
        out.begin(after)
        for merge, *sources in zip(node.results, *sides, strict=True):
            out.names[merge] = out.emit(out.phi(type_of(merge.kind, merge.is_varying), *sources))

    def _masked_side(self, node: Node, index: int, condition: str) -> list[str]:
        out, block = self._out, node.blocks[index - 1]
        inner = list(walk(block))
        if len(inner) < _WORTH_SKIPPING and not any(each.op in _NEEDS_A_LANE for each in inner):
            with out.region(out.masked(condition)):
                self._block(block)
                return self._values(node.results, index)
        taken, after = out.fork(out.has_any(mask := out.masked(condition)))
        skipped = "zeroinitializer", out.label
        out.begin(taken)
        with out.region(mask):
            self._block(block)
            values = self._values(node.results, index)
        origin = out.jump(after)
        out.begin(after)
        types = (type_of(merge.kind, True) for merge in node.results)
        return [
            out.emit(out.phi(t, (v, origin), skipped)) for t, v in zip(types, values, strict=True)
        ]

    def _varying_if(self, node: Node) -> None:
        out, condition = self._out, self._out.operand(node.args[0])
        then = self._masked_side(node, 1, condition)
        otherwise = self._masked_side(node, 2, out.emit(f"xor {INTS} {condition}, splat (i32 -1)"))
        for merge, first, second in zip(node.results, then, otherwise, strict=True):
            out.names[merge] = out.select(condition, type_of(merge.kind, True), first, second)

    def _loop(self, node: Node) -> None:
        out = self._out
        carried, exits = ([r for r in node.results if r.op == op] for op in ("carried", "exit"))
        firsts, types = self._values(carried, 0), [type_of(c.kind, c.is_varying) for c in carried]
        if node.is_varying:  # it also carries its mask, and the values of the lanes that have left
            firsts += [out.mask or "splat (i32 -1)", *["zeroinitializer"] * len(exits)]
            types += [INTS, *(type_of(each.kind, True) for each in exits)]
        before = out.jump(turn := out.fresh("b"))
        out.begin(turn)
        head, names = len(out.lines), [out.fresh("%v") for _ in types]
        out.names |= zip(carried, names, strict=False)
        with out.region(names[len(carried)] if node.is_varying else out.mask):
            self._block(node.blocks[0])
            nexts, lasts = self._values(carried, 1), self._values(exits, 1)
            goes_on = out.operand(node.args[0])
            if node.is_varying and out.mask:
                kept = zip(types[len(carried) + 1 :], lasts, names[len(carried) + 1 :], strict=True)
                lasts = [out.select(out.mask, *each) for each in kept]
                nexts += [mask := out.masked(goes_on), *lasts]
                goes_on = out.has_any(mask)
        out.lines[head:head] = [
            f"{name} = {out.phi(type, (first, before), (following, out.label))}"
            for name, type, first, following in zip(names, types, firsts, nexts, strict=True)
        ]
        out.begin(out.fork(goes_on, turn)[1])
        out.names |= zip(exits, lasts, strict=True)

    def _invoke(self, node: Node) -> None:
        if node.is_varying:
            raise Mistake("invoke's arguments must be the same in all lanes")
        out, (function, *arguments) = self._out, node.args
        given = ", ".join(f"{SCALARS[each.kind]} {out.operand(each)}" for each in arguments)
        fault = out.emit(f"call {self._target.convention} ptr {out.operand(function)}({given})")
        failed, passed = out.fork(out.emit(f"icmp ne ptr {fault}, null"))
        out.begin(failed)
        out.lines.append(f"ret ptr {fault}")
        out.begin(passed)

    def _block(self, block: Block) -> None:
        for node in block.nodes:
            match node.op:
                case "if":
                    (self._varying_if if node.is_varying else self._uniform_if)(node)
                case "loop":
                    self._loop(node)
                case "invoke":
                    self._invoke(node)
                case "interpolate":
                    Filter(self._memory, node).write()
                case "load" | "store" | "prefetch":
                    getattr(self._memory, node.op)(node)
                case _:
                    self._out.names[node] = write_arithmetic(self._out, node, self._target.is_x86)

    def _inputs(self, root: Block, offsets: Mapping[Node, int]) -> None:
        out, memory = self._out, self._memory
        for node in dict.fromkeys(arg for each in walk(root) for arg in each.args):
            if node.op == "uniform":
                value = memory.read(
                    SCALARS[node.kind].replace("i1", "i32"), "%uniforms", offsets[node]
                )
                out.names[node] = (
                    out.emit(f"icmp ne i32 {value}, 0") if node.kind == "bool" else value
                )
            elif node.op == "table":
                out.names[node] = memory.moved("%uniforms", offsets[node.args[0]])
            elif node.op == "scratch":
                out.names[node] = out.fresh("%scratch")
                out.prologue.append(f"{out.names[node]} = alloca [{node.attr} x i8], align 64")

    def module(
        self, name: str, root: Block, offsets: Mapping[Node, int], arguments: Sequence[Node]
    ) -> str:
        """`offsets` says where each uniform is."""
        out = self._out
        out.names |= {node: f"%a{n}" for n, node in enumerate(arguments)}
        self._inputs(root, offsets)
        self._block(root)
        taken = "".join(f", {SCALARS[node.kind]} {out.names[node]}" for node in arguments)
        attributes = 'nounwind "prefer-vector-width"="512" "probe-stack"="inline-asm"'
        signature = f"ptr @{name}(ptr noalias readonly %uniforms{taken})"
        head = f"define {self._target.convention} {signature} {attributes} {{"
        return "\n".join(
            [*out.globals, head, "entry:", *out.prologue, *out.lines, "ret ptr null", "}"]
        )
