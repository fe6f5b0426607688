"""The built-in functions that only kernels have. docs/kernels.md describes those of lanes."""

from collections.abc import Callable

from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.nodes import INTEGER, LANES, Node, transposed_quads
from fxreel.compiler.lowering import maths
from fxreel.compiler.lowering.builtins import ANY, BUILTINS, builtin, per_component
from fxreel.compiler.lowering.operators import NUMERIC
from fxreel.compiler.lowering.places import Stored, as_index
from fxreel.compiler.lowering.types import (
    BOOL,
    KERNEL,
    NOTHING,
    Basic,
    Value,
    converted,
    layout,
    vector,
)

__all__ = ["BUILTINS"]  # now with these

_EACH = range(LANES)


def _permuted(value: Node, lane_of: Callable[[int], int]) -> Node:
    return value.builder.shuffle(value, value, tuple(map(lane_of, _EACH)))


def _read_lane(value: Node, lane: Node) -> Node:
    if value.number is not None:
        return value
    return value.builder.pure("read_lane", value.kind, value, lane & LANES - 1)


def _reduced(value: Node, op: str) -> Node:
    for distance in (8, 4, 2, 1):  # a fixed order, so a sum has the same bits everywhere
        value = value.apply(op, _permuted(value, distance.__xor__))
    return _read_lane(value, value.builder.constant("int", 0))


def _derivative(value: Node, axis: int) -> Node:
    if steps := value.builder.derivative_steps:
        return value.builder.pure("derivative", "float", value, attr=axis) * steps[axis]
    bit = 1 if axis else 4  # the lanes are 4x4 pixels, column by column
    return _permuted(value, bit.__or__) - _permuted(value, (~bit).__and__)


per_component(
    NUMERIC,
    lane_min=lambda x: _reduced(x, "min"),
    lane_max=lambda x: _reduced(x, "max"),
    lane_sum=lambda x: _reduced(x, "add"),
)
per_component(
    ("float",),
    dFdx=lambda x: _derivative(x, 0),
    dFdy=lambda x: _derivative(x, 1),
    fwidth=lambda x: abs(_derivative(x, 0)) + abs(_derivative(x, 1)),
)


per_component(
    ("double",), two_to=lambda x: x.apply("two_to"), exponent_of=lambda x: x.apply("exponent")
)
per_component(INTEGER, findLSB=lambda x: x.to("int").apply("cttz").where(x.compare("ne", 0), -1))


@builtin("packHalf2x16")
def _pack_halves(value: Value) -> Value:
    low, high = map(maths.half_bits, converted(value, Basic("float", 2)).nodes)
    return vector(low | high << 16)


@builtin("derivative_origin")
def _derivative_origin(position: Value, step: Value) -> Value:
    builder = position.nodes[0].builder
    (x, y), steps = (converted(each, Basic("float", 2)).nodes for each in (position, step))
    builder.derivative_steps = steps
    return vector(
        *(builder.pure("origin", "float", v, steps[n], attr=n) for n, v in enumerate((x, y)))
    )


def _lane_bits(condition: Node) -> Node:
    if condition.number is False:
        return condition.to("int")
    return condition.builder.pinned("lane_bits", "int", condition)


def _any_lane(condition: Node) -> Node:
    return condition if condition.number is not None else _lane_bits(condition).compare("ne", 0)


builtin("lane_bits")(lambda value: vector(_lane_bits(*converted(value, BOOL).nodes)))
builtin("any_lane")(lambda value: vector(_any_lane(*converted(value, BOOL).nodes)))
builtin("all_lanes")(lambda value: vector(~_any_lane(~converted(value, BOOL).nodes[0])))


@builtin("read_lane")
def _read_lanes(value: Value, lane: Value) -> Value:
    return Value(value.type, tuple(_read_lane(node, as_index(lane)) for node in value.nodes))


@builtin("shuffle")
def _shuffle(first: Value, second: Value, index: Value | None = None) -> Value:
    second, lanes = (second, as_index(index)) if index else (first, as_index(second))
    if lanes.op != "constant" or first.basic.kind not in ANY:
        raise Mistake("shuffle's index must be made of lane and constants")
    order = lanes.attr if lanes.number is None else (lanes.number,) * LANES
    pairs = zip(first.nodes, converted(second, first.type).nodes, strict=True)
    wrapped = tuple(lane % (2 * LANES) for lane in order)
    return Value(first.type, tuple(lanes.builder.shuffle(a, b, wrapped) for a, b in pairs))


@builtin("transpose_quads")
def _transpose_quads(value: Value) -> Value:
    nodes = converted(value, Basic("float", 4)).nodes
    return vector(*transposed_quads(nodes, nodes[0].builder.shuffle))


def _row(buffer: Value, first: Value) -> Stored:
    index = as_index(first)
    return Stored.at(buffer, index + index.builder.constant("int", tuple(_EACH)), is_masked=False)


builtin("load_lanes")(lambda buffer, first: _row(buffer, first).read({}))


@builtin("store_lanes")
def _store_lanes(buffer: Value, first: Value, value: Value) -> Value:
    place = _row(buffer, first)
    place.write({}, converted(value, place.type).nodes)
    return NOTHING


def _clamped(buffer: Value, index: Value, count: int) -> Stored:
    last = Stored.at(buffer, as_index(index)).address[1].apply("max", count) - count
    clamped = as_index(index).to("uint").apply("min", last.to("uint")).to("int")
    (place := Stored.at(buffer, clamped, is_masked=False)).is_safe = True
    return place


builtin("load_clamped")(lambda buffer, index: _clamped(buffer, index, 1).read({}))


@builtin("load_pair")
def _load_pair(buffer: Value, index: Value) -> Value:
    place = _clamped(buffer, index, 2)
    if place.type != Basic("float", 2):
        raise Mistake("load_pair takes a vec2[]")
    place.type = Basic("float", 4)
    place.access = place.access._replace(fields=layout(place.type)[1])
    return place.read({})


@builtin("prefetch")
def _prefetch(buffer: Value, index: Value) -> Value:
    place = Stored.at(buffer, as_index(index))
    place.address[0].builder.pinned("prefetch", "void", *place.address, attr=place.access)
    return NOTHING


def _corners(combine: str, buffer: Value, index: Value, strides: Value, *weights: Node) -> Value:
    place = Stored.at(buffer, as_index(index))
    steps = converted(strides, strides.basic.of("int")).nodes
    if place.type not in (Basic("float", 4), Basic("float", 8)) or len(steps) > 2:
        raise Mistake("this takes a vec4[] or a vec8[], an index, and one or two strides")
    if weights and len(weights) != len(steps) + 1:
        raise Mistake("interpolate takes a weight along x, and one for each stride")
    access, builder = place.access._replace(combine=combine), steps[0].builder
    return vector(*builder.read("interpolate", access, *place.address, *steps, *weights))


@builtin("interpolate")
def _interpolate(buffer: Value, index: Value, strides: Value, weights: Value) -> Value:
    return _corners(
        "mix", buffer, index, strides, *converted(weights, weights.basic.of("float")).nodes
    )


builtin("corner_min")(lambda buffer, index, strides: _corners("min", buffer, index, strides))
builtin("corner_max")(lambda buffer, index, strides: _corners("max", buffer, index, strides))


def _invoke(kernel: Value, *arguments: Value) -> Value:
    nodes = [node for value in (converted(kernel, KERNEL), *arguments) for node in value.nodes]
    nodes[0].builder.pinned("invoke", "void", *nodes)
    return NOTHING


BUILTINS["invoke"] = _invoke, range(1, 16)
