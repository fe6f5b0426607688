"""Transcendental functions, as minimax polynomials in plain arithmetic. A library's functions and
a CPU's approximations would give other bits on other machines."""

import math
from collections.abc import Callable

from fxreel.compiler.ir.nodes import Node

_EXP2 = 1, 0.693146978, 0.240222421, 0.0555073375, 0.00967151286, 0.00132647271
_LOG2 = 2.88539129, 0.961470598, 0.598981059
_SINE = 1, -0.166666571, 0.00833301729, -0.000198066151, 2.60005455e-06
_ATAN: tuple[float, ...] = 1, -0.33331659, 0.199627038, -0.139765809, 0.0979423111
_ATAN += -0.0577735382, 0.0230400975, -0.00435539454
_PI_PARTS = 3.140625, 9.67502593994140625e-4, 1.509957990978376e-7  # their multiples are exact
_ROOT_OF_HALF = 0x3F3504F3  # as a float's bits

Sine = Callable[[Node, Node, Node], Node]  # as `_sine`


def polynomial(x: Node, coefficients: tuple[float, ...]) -> Node:
    """The constant term comes first."""
    total = x.like(coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = total * x + coefficient
    return total


def clamp(x: Node, low: Node | float, high: Node | float) -> Node:
    """A NaN gives `low`."""
    return x.apply("max", low).apply("min", high)


def exp2(x: Node) -> Node:
    """What would be denormal, and so very slow, is 0."""
    x = clamp(x, -127, 128)
    whole = x.apply("rint")
    return polynomial(x - whole, _EXP2) * (whole.to("int") + 127 << 23).bits_as("float")


def exp(x: Node) -> Node:
    return exp2(x * (1 / math.log(2)))


def log2(x: Node) -> Node:
    """Of a positive number."""
    bits = x.bits_as("int")
    exponent = bits - _ROOT_OF_HALF >> 23
    mantissa = (bits - (exponent << 23)).bits_as("float")
    ratio = (mantissa - 1) / (mantissa + 1)
    return exponent.to("float") + ratio * polynomial(ratio * ratio, _LOG2)


def log(x: Node) -> Node:
    return log2(x) * math.log(2)


def power(base: Node, exponent: Node) -> Node:
    if exponent.number not in range(1, 17):
        return exp2(log2(base) * exponent).where(base > 0, 0)
    if exponent.number == 1:
        return base
    root = power(base, base.like(exponent.number // 2))
    return root * root * base if exponent.number % 2 else root * root


def _sine(x: Node, half_turns: Node, sign: Node) -> Node:
    """Cody and Waite's reduction. The lowest bit of `sign` negates the result."""
    for part in _PI_PARTS:
        x = x - half_turns * part
    x = clamp(x, -1.6, 1.6)  # a huge angle has no digits left, but must stay bounded
    sine = x * polynomial(x * x, _SINE)
    return (sine.bits_as("int") ^ sign.to("int") << 31).bits_as("float")


def sin(x: Node, sine: Sine = _sine) -> Node:
    half_turns = (x * (1 / math.pi)).apply("rint")
    return sine(x, half_turns, half_turns)


def cos(x: Node, sine: Sine = _sine) -> Node:
    following = (x * (1 / math.pi)).apply("floor") + 1
    return sine(x, following - 0.5, following)


def in_quadrant(angle: Node, y: Node, x: Node) -> Node:
    """From the angle whose tangent is the shorter side over the longer."""
    angle = (math.pi / 2 - angle).where(abs(y) > abs(x), angle)
    angle = (math.pi - angle).where(x < 0, angle)
    return (-angle).where(y < 0, angle)


def atan(y: Node, x: Node | None = None) -> Node:
    x = x or y.like(1)
    ratio = abs(y).apply("min", abs(x)) / abs(y).apply("max", abs(x)).apply("max", 1e-37)
    return in_quadrant(ratio * polynomial(ratio * ratio, _ATAN), y, x)


def _other_leg(x: Node) -> Node:
    return ((1 - x) * (1 + x)).apply("max", 0).apply("sqrt")


def asin(x: Node) -> Node:
    return atan(x, _other_leg(x))


def acos(x: Node) -> Node:
    return atan(_other_leg(x), x)


def half_bits(x: Node) -> Node:
    """Round to the nearest 16-bit float, and return its bits."""
    bits, size = x.bits_as("uint"), abs(x).apply("min", 65536)
    magnitude = size.bits_as("uint")
    normal = magnitude - (112 << 23) + 0xFFF + (magnitude >> 13 & 1) >> 13
    denormal = (size + 0.5).bits_as("uint") - (126 << 23)
    return denormal.where(size < 2**-14, normal) | bits >> 16 & 0x8000
