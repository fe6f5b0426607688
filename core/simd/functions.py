"""GLSL's built-in functions, for the types of tracing.py."""

import math
from functools import reduce
from typing import Any

from llvmlite import ir

from fxreel.core.simd.tracing import (
    FLOAT,
    FLOATS,
    INTS,
    LANES,
    LONG,
    Mask,
    Scalar,
    Traced,
    call,
    componentwise,
    f32x16,
    inline,
    parts_of,
    vec3,
    vectorized,
)


@vectorized
def vec(*values: Any) -> Any:
    """Join numbers and vectors. Of one number, it makes an f32x16."""
    builder = next(value.builder for value in values if isinstance(value, Traced))
    return Traced(builder, *(part for value in values for part in parts_of(value)))


@vectorized
def where(mask: Mask, a: Any, b: Any) -> Any:
    return componentwise(ir.IRBuilder.select, mask, a, b)


@vectorized
def minimum(a: Any, b: Any) -> Any:
    """Where `a` is NaN, this and `maximum` give `b`."""
    return where(a < b, a, b)


@vectorized
def maximum(a: Any, b: Any) -> Any:
    return where(a > b, a, b)


@vectorized
def limit(value: Any, low: Any, high: Any) -> Any:
    """GLSL's `clamp`."""
    return minimum(maximum(value, low), high)


@vectorized
def saturate(value: Any) -> Any:
    return limit(value, 0, 1)


def _intrinsic(name: str) -> Any:
    def function(value: Any) -> Any:
        return componentwise(lambda builder, x: call(builder, f"{name}.v16f32", FLOATS, x), value)

    return vectorized(function)


absolute, sqrt, floor = map(_intrinsic, ("fabs", "sqrt", "floor"))


@vectorized
def fract(value: Any) -> Any:
    return value - floor(value)


@vectorized
def mix(a: Any, b: Any, fraction: Any) -> Any:
    return a + (b - a) * fraction


@vectorized
def smoothstep(fraction: Any) -> Any:
    """From 0 to 1."""
    t = saturate(fraction)
    return t * t * (3 - 2 * t)


@vectorized
def total(vector: Any) -> f32x16:
    """Sum the components."""
    return Traced(vector.builder, reduce(vector.builder.fadd, vector.parts))


@vectorized
def dot(a: Any, b: Any) -> f32x16:
    return total(a * b)


@vectorized
def length(vector: Any) -> f32x16:
    return sqrt(dot(vector, vector))


@vectorized
def normalize(vector: Any) -> Any:
    return vector * (1 / sqrt(dot(vector, vector) + 1e-30))


@vectorized
def cross(a: vec3, b: vec3) -> vec3:
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


def polynomial(x: Any, *coefficients: float) -> Any:
    """The constant term comes first."""
    result = x * coefficients[-1] + coefficients[-2]
    for coefficient in coefficients[-3::-1]:
        result = result * x + coefficient
    return result


def _ints(number: int) -> Any:
    return ir.Constant(INTS, [number] * LANES)


@vectorized
def log2(value: Any) -> Any:
    """Of positive numbers, to within 2e-5."""

    def exponent(builder: Any, x: Any) -> Any:
        biased = builder.lshr(builder.bitcast(x, INTS), _ints(23))
        return builder.sitofp(builder.sub(biased, _ints(127)), FLOATS)

    def mantissa(builder: Any, x: Any) -> Any:
        bits = builder.and_(builder.bitcast(x, INTS), _ints(0x7FFFFF))
        return builder.bitcast(builder.or_(bits, _ints(0x3F800000)), FLOATS)

    m = componentwise(mantissa, value) - 1
    curve = polynomial(m, 1.4419656, -0.7096632, 0.4175970, -0.1962708, 0.0463860)
    return componentwise(exponent, value) + m * curve


@vectorized
def exp2(value: Any) -> Any:
    """To within 4e-6 of the result."""

    def power(builder: Any, whole: Any) -> Any:
        biased = builder.add(builder.fptosi(whole, INTS), _ints(127))
        return builder.bitcast(builder.shl(biased, _ints(23)), FLOATS)

    x = limit(value, -60, 126)  # denormal results would be slow
    whole = floor(x + 0.5)
    series = (math.log(2) ** n / math.factorial(n) for n in range(6))
    return componentwise(power, whole) * polynomial(x - whole, *series)


@vectorized
def power(base: Any, exponent: Any) -> Any:
    return exp2(log2(maximum(base, 1e-20)) * exponent)


@vectorized
def cosine(turns: Any) -> Any:
    """To within 2e-4."""
    x = (0.25 - absolute(turns - floor(turns + 0.5))) * math.tau
    return x * polynomial(x * x, 0.99969673, -0.16567307, 0.00751437)


@vectorized
def bits_of(mask: Mask) -> Any:
    """Return an integer with one bit for each lane."""
    builder = mask.builder
    return Scalar(builder, builder.zext(builder.bitcast(mask.parts[0], ir.IntType(LANES)), LONG))


@vectorized
def any_lane(mask: Mask) -> Any:
    return Scalar(mask.builder, mask.builder.icmp_unsigned("!=", bits_of(mask).value, LONG(0)))


@vectorized
def all_lanes(mask: Mask) -> Any:
    return Scalar(mask.builder, mask.builder.icmp_unsigned("==", bits_of(mask).value, LONG(0xFFFF)))


@vectorized
def lowest_bit(bits: int) -> Any:
    number: Any = bits
    return Scalar(
        number.builder, call(number.builder, "cttz.i64", LONG, number.value, ir.IntType(1)(0))
    )


def permuted(value: Any, lanes: list[int]) -> Any:
    """Lane n takes the value of lane `lanes[n]`."""
    order = ir.Constant(INTS, lanes)
    return componentwise(lambda builder, x: builder.shuffle_vector(x, x, order), value)


def _reduction(combine: Any) -> Any:
    def function(value: f32x16) -> Any:
        for distance in (8, 4, 2, 1):
            value = combine(value, permuted(value, [n ^ distance for n in range(LANES)]))
        return Scalar(value.builder, value.builder.extract_element(value.parts[0], LONG(0)))

    return vectorized(function)


lane_min, lane_max, lane_sum = map(_reduction, (minimum, maximum, lambda a, b: a + b))


@vectorized
def get_lane(value: f32x16, index: int) -> Any:
    at: Any = index
    return Scalar(value.builder, value.builder.extract_element(value.parts[0], at.value))


@vectorized
def set_lane(value: f32x16, index: int, number: f32x16) -> f32x16:
    at: Any = index
    builder = value.builder
    scalar = builder.extract_element(number.parts[0], LONG(0))
    return Traced(builder, builder.insert_element(value.parts[0], scalar, at.value))


def lane_constant(*columns: list[float]) -> Any:
    """Make a function that adds to its argument a constant with a number for each lane."""

    def function(origin: Any) -> Any:
        parts = (ir.Constant(FLOATS, [FLOAT(float(n)) for n in column]) for column in columns)
        return origin + Traced(origin.builder, *parts)

    return vectorized(function)


@inline
def clamp(value: float, low: float, high: float) -> float:
    """Of one number. A NaN gives `low`."""
    value = value if value > low else low
    return value if value < high else high
