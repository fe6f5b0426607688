"""Writes the IR as scalar GLSL, which a driver and this compiler both take.

Users' code runs only as this text. It holds none of their names, no array and no call of their
own, so whatever they wrote, it can only compute.
"""

import math

from fxreel.compiler.ir.nodes import FLOATING, Block, Node, walk

_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "shl": "<<", "shr": ">>"}
_OPERATORS |= {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "and": "&", "or": "|", "xor": "^"}
_LOGICAL = {"and": "&&", "or": "||", "xor": "!="}
_FUNCTIONS = {"rint": "roundEven", "neg": "-", "exponent": "exponent_of"}
_BITS_OF_FLOATS = {"int": "floatBitsToInt", "uint": "floatBitsToUint"}


def _literal(kind: str, value: float) -> str:
    if kind == "bool":
        return "true" if value else "false"
    if kind not in FLOATING:
        return f"{value}u" if kind == "uint" else f"int({int(value) % 2**32}u)"
    if math.isinf(value):
        return f"{kind}(uintBitsToFloat({0x7F800000 + (value < 0) * 2**31}u))"
    return f"({float(value)!r}{'lf' * (kind == 'double')})"


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[Node, str] = {}

    def _operand(self, node: Node) -> str:
        if node.op in ("constant", "undefined"):
            return _literal(node.kind, node.attr or 0 if node.op == "undefined" else node.attr)
        return self._names[node]

    def declare(self, node: Node, value: str | None = None, type: str | None = None) -> None:
        """`precise` forbids fusing, with which hashes made of floats would differ by the driver."""
        name = self._names[node] = f"t{len(self._names)}"
        head = f"{'precise ' * (node.kind == 'float')}{type or node.kind} {name}"
        self.lines.append(f"{head};" if value is None else f"{head}={value};")

    def _assign(self, results: list[Node], index: int) -> None:
        self.lines += (f"{self._names[e]}={self._operand(e.args[index])};" for e in results)

    def _value(self, node: Node) -> str:
        op, given, operands = node.op, node.args[0].kind, [*map(self._operand, node.args)]
        if op == "select":
            return "{}?{}:{}".format(*operands)
        if op in _OPERATORS:
            return ((given == "bool" and _LOGICAL.get(op)) or _OPERATORS[op]).join(operands)
        if op == "bitcast" and "float" in (given, node.kind):
            op = _BITS_OF_FLOATS[node.kind] if given == "float" else f"{given}BitsToFloat"
        elif op in ("bitcast", "convert"):
            op = node.kind
        return f"{_FUNCTIONS.get(op, op)}({','.join(operands)})"

    def _if(self, node: Node) -> None:
        for merge in node.results:
            self.declare(merge)
        heads = f"if({self._operand(node.args[0])}){{", "}else{"
        for index, (head, block) in enumerate(zip(heads, node.blocks, strict=True), 1):
            self.lines.append(head)
            self.block(block)
            self._assign(node.results, index)
        self.lines.append("}")

    def _loop(self, node: Node) -> None:
        carried, exits = ([r for r in node.results if r.op == op] for op in ("carried", "exit"))
        for each in node.results:
            self.declare(each, self._operand(each.args[0]) if each.op == "carried" else None)
        self.declare(node, type="bool")
        self.lines.append("do{")
        self.block(node.blocks[0])
        self._assign([node], 0)
        self._assign(exits, 1)
        # One carried value may be the next of another.
        self.lines += (f"{c.kind} n{self._names[c]}={self._operand(c.args[1])};" for c in carried)
        self.lines += (f"{self._names[each]}=n{self._names[each]};" for each in carried)
        self.lines.append(f"}}while({self._names[node]});")

    def block(self, block: Block) -> None:
        for node in block.nodes:
            if node.op in ("if", "loop"):
                (self._if if node.op == "if" else self._loop)(node)
            elif node.op == "output":
                self.lines.append(f"{node.attr}={self._operand(node.args[0])};")
            elif node.op == "call":
                text = node.attr.format(*map(self._operand, node.args))
                self.declare(node, text, "vec4" if node.kind == "void" else None)
                self._names |= {part: f"{self._names[node]}[{part.attr}]" for part in node.results}
            else:
                self.declare(node, self._value(node))


def inputs_of(root: Block) -> list[Node]:
    used = dict.fromkeys(arg for node in walk(root) for arg in node.args)
    return [node for node in used if node.op == "input"]


def glsl_of(root: Block) -> str:
    """Return statements that read every input first, since an output may be the same variable."""
    writer = _Writer()
    for node in inputs_of(root):
        writer.declare(node, node.attr)
    writer.block(root)
    return "\n".join(writer.lines)
