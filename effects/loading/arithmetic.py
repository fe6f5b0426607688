"""Parameters inside expressions, and arithmetic on them."""

import math
import re
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np

from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values.expressions import compiled
from fxreel.effects.values.scalars import channels_of

NAME = r"[^\W\d]\w*"
REFERENCE = re.compile(rf"\$(?:(?P<name>{NAME})|\{{(?P<braced>{NAME})\}})")
_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# The commonest arithmetic. It needs no compiler, and takes lists of any shape.
LINEAR = re.compile(
    rf"{REFERENCE.pattern}"
    rf"(?: *(?P<times>[*/]) *(?P<factor>{_NUMBER}))?(?: *(?P<plus>[-+]) *(?P<term>{_NUMBER}))?"
)
_MOST_RANGES = 6
_NO_NUMBER = "only numbers, vectors and ranges can be calculated with"


def name_in(found: re.Match[str]) -> str:
    return found["name"] or found["braced"]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_range(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"min", "max"}


def _rounded(number: float) -> float:
    return float(f"{number:.15g}")  # so that 0.07 * 100 can be a count


def linear(value: Any, found: re.Match[str]) -> Any:
    if isinstance(value, list):
        return [linear(item, found) for item in value]
    factor, term = float(found["factor"] or 1), float(found["term"] or 0)
    if _is_range(value):
        ends = ("max", "min") if factor < 0 else ("min", "max")
        return {"min": linear(value[ends[0]], found), "max": linear(value[ends[1]], found)}
    if not _is_number(value):
        raise ArithmeticError(_NO_NUMBER)
    value = value / factor if found["times"] == "/" else value * factor
    return _rounded(value - term if found["plus"] == "-" else value + term)


def as_code(value: Any) -> str:
    """Return a parameter's value as an expression writes it. A colour's name is a vec4."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict) and isinstance(value.get("expr"), str | int | float):
        return f"({value['expr']}\n)" if "//" in str(value["expr"]) else f"({value['expr']})"
    try:
        value = [*channels_of(value), 1.0][:4] if isinstance(value, str) else value
    except SchemaError:
        raise ArithmeticError(f'"{value[:40]}" is text, and no number') from None
    if isinstance(value, list) and 2 <= len(value) <= 4 and all(map(_is_number, value)):
        return f"vec{len(value)}({', '.join(map(as_code, value))})"
    if not (_is_number(value) and math.isfinite(value)):
        raise ArithmeticError("only numbers, vectors, colours and expressions can stand in one")
    return f"({float(value)!r})" if value < 0 else repr(float(value))


def replaced(text: str, value_of: Callable[[str], str]) -> str:
    return REFERENCE.sub(lambda found: value_of(name_in(found)), text)


def _value(text: str, values: Mapping[str, Any]) -> np.ndarray:
    from fxreel.compiler.expressions.running import unchecked

    try:
        program = compiled(replaced(text, lambda name: as_code(values[name])))
    except SchemaError as error:
        raise ArithmeticError(str(error)) from None
    if program.names:
        raise ArithmeticError(f"{min(program.names)} has a value only inside {{expr: ...}}")
    if not np.isfinite(result := unchecked(program, {})[:, 0]).all():
        raise ArithmeticError("it gives a NaN or an infinity")
    return result


def calculated(text: str, values: Mapping[str, Any]) -> Any:
    """`values` are of the parameters in it. With ranges among them, the result is the range
    between what their ends give."""
    ranges = [name for name, value in values.items() if _is_range(value)]
    if len(ranges) > _MOST_RANGES:
        raise ArithmeticError(f"it has more than {_MOST_RANGES} ranges")
    results = np.array(
        [
            _value(text, {**values, **dict(zip(ranges, ends, strict=True))})
            for ends in product(*(values[name].values() for name in ranges))
        ]
    )

    def written(components: np.ndarray) -> Any:
        numbers = [*map(_rounded, components.tolist())]
        return numbers if len(numbers) > 1 else numbers[0]

    low, high = written(results.min(axis=0)), written(results.max(axis=0))
    return {"min": low, "max": high} if ranges else low
