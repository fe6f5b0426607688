"""As maths.py, for doubles: good to about 1e-15, and NaN or infinite where a function is.

Each clamp changes nothing but rounding errors. It is there so that bounds can be worked out.
"""

import math
from functools import partial

from fxreel.compiler.ir.nodes import Node
from fxreel.compiler.lowering import maths
from fxreel.compiler.lowering.maths import polynomial

_LN2 = 0.6931471805599453
_EXPONENTIAL = tuple(1 / math.factorial(k) for k in range(14))
_LOGARITHM = tuple(2 / (2 * k + 1) for k in range(11))
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(11))
_ARCTANGENT = tuple((-1) ** k / (2 * k + 1) for k in range(11))
_PI_PARTS = 3.1415926218032837, 3.1786509424591713e-08, 1.2246467991473532e-16


def within(x: Node, low: Node | float, high: Node | float) -> Node:
    """A NaN stays one."""
    return x.like(high).apply("min", x.like(low).apply("max", x))


def exp2(x: Node) -> Node:
    whole = within(x, -1023, 1024).apply("rint")
    return polynomial(within(x - whole, -0.5, 0.5) * _LN2, _EXPONENTIAL) * whole.apply("two_to")


def exp(x: Node) -> Node:
    return exp2(x * (1 / _LN2))


def log2(x: Node) -> Node:
    twos = (x * math.sqrt(2)).apply("exponent")
    mantissa = within(x * (-twos).apply("two_to"), 0.7, 1.5)
    ratio = (mantissa - 1) / (mantissa + 1)
    found = twos + ratio * polynomial(ratio * ratio, _LOGARITHM) * (1 / _LN2)
    # These give minus infinity at 0, and NaN below.
    return found.where((x > 0) & (x < math.inf), x.where(x > 0, -1 / abs(x.apply("sqrt"))))


def log(x: Node) -> Node:
    return log2(x) * _LN2


def _is_odd(whole: Node) -> Node:
    return (whole * 0.5).apply("floor").compare("ne", whole * 0.5)


def power(base: Node, exponent: Node) -> Node:
    if exponent.number in range(1, 17):
        return maths.power(base, exponent)
    is_whole = exponent.apply("floor").compare("eq", exponent)
    size = exp2(log2(abs(base).where(is_whole, base)) * exponent)
    return (-size).where((base < 0) & _is_odd(exponent), size).where(exponent.compare("ne", 0), 1)


def _sine(x: Node, half_turns: Node, sign: Node) -> Node:
    for part in _PI_PARTS:
        x = x - half_turns * part
    x = within(x, -1.6, 1.6)
    sine = within(x * polynomial(x * x, _SINE), -1, 1)
    return (-sine).where(_is_odd(sign), sine)


sin, cos = partial(maths.sin, sine=_sine), partial(maths.cos, sine=_sine)


def atan(y: Node, x: Node | None = None) -> Node:
    x = x or y.like(1)
    is_steep = abs(y) > abs(x)
    larger = y.like(1e-300).apply("max", abs(y).where(is_steep, abs(x)))
    ratio = within(abs(x).where(is_steep, abs(y)) / larger, 0, 1)
    for _ in range(2):  # each halves the angle
        ratio = ratio / (1 + (1 + ratio * ratio).apply("sqrt"))
    angle = within(4 * ratio * polynomial(ratio * ratio, _ARCTANGENT), 0, math.pi / 4)
    return maths.in_quadrant(angle, y, x)


def asin(x: Node) -> Node:
    return atan(x, ((1 - x) * (1 + x)).apply("sqrt"))


def acos(x: Node) -> Node:
    return atan(((1 - x) * (1 + x)).apply("sqrt"), x)
