"""Writes the operations that touch no memory. None is fused, reordered or approximate."""

from fxreel.compiler.codegen.writer import BITS, INTS, SCALARS, Writer, type_of
from fxreel.compiler.ir.nodes import BYTES, FLOATING, LANES, TWO_TO_BIAS, Node

# For floats, for ints, and for the rest.
_INSTRUCTIONS = {
    "add": ("fadd", "add", "add"),
    "sub": ("fsub", "sub", "sub"),
    "mul": ("fmul", "mul", "mul"),
    "div": ("fdiv", "sdiv", "udiv"),
    "shr": ("", "ashr", "lshr"),
    "lt": ("fcmp olt", "icmp slt", "icmp ult"),
    "le": ("fcmp ole", "icmp sle", "icmp ule"),
    "eq": ("fcmp oeq", "icmp eq", "icmp eq"),
    "ne": ("fcmp une", "icmp ne", "icmp ne"),
    "min": ("fcmp olt", "icmp slt", "icmp ult"),
    "max": ("fcmp ogt", "icmp sgt", "icmp ugt"),
    **{name: (name,) * 3 for name in ("and", "or", "xor", "shl")},
}


def _intrinsic(out: Writer, name: str, node: Node, *arguments: tuple[str, str]) -> str:
    scalar = f"{'f' if node.kind in FLOATING else 'i'}{8 * BYTES[node.kind]}"
    suffix = f"v{LANES}{scalar}" if node.is_varying else scalar
    return out.intrinsic(f"{name}.{suffix}", arguments[0][0], *arguments)


def _converted(out: Writer, node: Node, value: str, is_x86: bool) -> str:
    source, is_varying = node.args[0], node.is_varying
    given, type = type_of(source.kind, is_varying), type_of(node.kind, is_varying)
    if node.kind in FLOATING:
        names = {"int": "sitofp", "uint": "uitofp", "float": "fpext", "double": "fptrunc"}
        return out.emit(f"{names[source.kind]} {given} {value} to {type}")
    whole = out.emit(f"freeze {type} {out.emit(f'fptosi {given} {value} to {type}')}")
    if is_x86:
        return whole
    constants = (source.like(2**31), node.like(-(2**31)))
    limit, least = (out.operand(each, is_varying) for each in constants)
    fits = out.emit(f"fcmp olt {given} {_intrinsic(out, 'fabs', source, (given, value))}, {limit}")
    return out.emit(f"select {BITS if is_varying else 'i1'} {fits}, {type} {whole}, {type} {least}")


def _exponent_bits(out: Writer, node: Node, value: str) -> str:
    """Make a power of two from a whole double, or take a double's exponent."""
    type, is_varying = type_of("double", node.is_varying), node.is_varying
    bits, bias = type.replace("double", "i64"), out.operand(node.like(TWO_TO_BIAS), is_varying)

    def number(whole: int) -> str:
        return f"splat (i64 {whole})" if is_varying else str(whole)

    if node.op == "two_to":
        biased = out.emit(f"bitcast {type} {out.emit(f'fadd {type} {value}, {bias}')} to {bits}")
        return out.emit(
            f"bitcast {bits} {out.emit(f'shl {bits} {biased}, {number(52)}')} to {type}"
        )
    found = out.emit(f"bitcast {type} {value} to {bits}")
    for instruction, operand in (("lshr", 52), ("and", 2047), ("or", 1075 << 52)):
        found = out.emit(f"{instruction} {bits} {found}, {number(operand)}")
    return out.emit(f"fsub {type} {out.emit(f'bitcast {bits} {found} to {type}')}, {bias}")


def _across_lanes(out: Writer, node: Node) -> str:
    source = node.args[0]
    if node.op == "lane_bits":
        if source.is_varying:
            return out.lane_bits(out.masked(out.operand(source)))
        active = (1 << LANES) - 1 if out.mask is None else out.lane_bits(out.mask)
        return out.emit(f"select i1 {out.operand(source)}, i32 {active}, i32 0")
    if not source.is_varying:
        return out.operand(source)
    vector, index = f"{type_of(node.kind, True)} {out.operand(source)}", out.operand(node.args[1])
    lane = out.emit(f"extractelement {vector}, i32 {index}")
    return out.emit(f"icmp ne i32 {lane}, 0") if node.kind == "bool" else lane


def write_arithmetic(out: Writer, node: Node, is_x86: bool) -> str:
    """Return the operand that holds its value."""
    op, is_varying, first = node.op, node.is_varying, node.args[0]
    if op in ("read_lane", "lane_bits"):
        return _across_lanes(out, node)
    type, given = type_of(node.kind, is_varying), type_of(first.kind, is_varying)
    if op == "select":
        then, otherwise = (out.operand(arg, is_varying) for arg in node.args[1:])
        if first.is_varying:
            return out.select(out.operand(first), type, then, otherwise)
        return out.emit(f"select i1 {out.operand(first)}, {type} {then}, {type} {otherwise}")
    values = [out.operand(arg, is_varying) for arg in node.args]
    if op == "shuffle" and is_varying:
        return out.shuffle(type, values[0], values[1], node.attr)
    if op == "shuffle" or (op == "bitcast" and SCALARS[node.kind] == SCALARS[first.kind]):
        return values[0]
    if op == "bitcast":
        return out.emit(f"bitcast {given} {values[0]} to {type}")
    if op == "convert":
        return _converted(out, node, values[0], is_x86)
    if op in ("two_to", "exponent"):
        return _exponent_bits(out, node, values[0])
    if op == "neg":
        return out.emit(f"fneg {type} {values[0]}")
    if op not in _INSTRUCTIONS:
        more = [("i1", "false")] if op == "cttz" else []
        return _intrinsic(
            out, "fabs" if op == "abs" else op, node, *((type, v) for v in values), *more
        )
    instruction = _INSTRUCTIONS[op][
        0 if first.kind in FLOATING else 1 if first.kind == "int" else 2
    ]
    result = out.emit(f"{instruction} {given} {values[0]}, {values[1]}")
    if op in ("min", "max"):
        condition = f"{BITS if is_varying else 'i1'} {result}"
        return out.emit(f"select {condition}, {type} {values[0]}, {type} {values[1]}")
    is_mask = is_varying and instruction[1:4] == "cmp"
    return out.emit(f"sext {BITS} {result} to {INTS}") if is_mask else result
