"""Plain numbers, vectors and colours."""

import math
import re
from typing import Annotated, Any

from fxreel.effects import limits
from fxreel.effects.validation.fields import (
    AfterValidator,
    BeforeValidator,
    PlainValidator,
    WithJsonSchema,
    limited,
)
from fxreel.effects.validation.problems import SchemaError, suggestion


def _plausible_number(raw: Any) -> Any:
    if isinstance(raw, bool):
        raise SchemaError(f"must be a number, not {str(raw).lower()}")
    if isinstance(raw, str) and re.fullmatch(r"-?\d+,\d+", raw):
        raise SchemaError(
            f'"{raw}" has a comma; write decimals with a point: {raw.replace(",", ".")}'
        )
    return raw


def number_in(**bounds: float) -> tuple[Any, Any]:
    """Return the annotations of a finite number with `ge`, `gt`, `le` or `lt`."""
    lower = {} if bounds.keys() & {"ge", "gt"} else {"ge": -limits.NUMBER}
    upper = {} if bounds.keys() & {"le", "lt"} else {"le": limits.NUMBER}
    return limited(**lower, **bounds, **upper), BeforeValidator(_plausible_number)


def int_in(low: int, high: int) -> tuple[Any, Any]:
    """Return the annotations of a whole number from `low` to `high`."""
    return limited(ge=low, le=high), BeforeValidator(_plausible_number)


def list_of(*names: str, single: Any = None) -> BeforeValidator:
    """Demand one number for each name. One number of the type `single` may stand for them all."""

    def check(raw: Any) -> Any:
        if single and isinstance(raw, int | float | str):
            return [raw] * len(names)
        if not isinstance(raw, list | tuple) or len(raw) != len(names):
            either = "one number or " if single else ""
            found = f", not {len(raw)}" if isinstance(raw, list) else ""
            raise SchemaError(f"must be {either}[{', '.join(names)}]: {len(names)} numbers{found}")
        return raw

    if not single:
        return BeforeValidator(check)
    numbers = Annotated[tuple[single, ...], limited(min_length=len(names), max_length=len(names))]
    return BeforeValidator(check, json_schema_input_type=single | numbers)


Number = Annotated[float, *number_in()]
NonNegative = Annotated[float, *number_in(ge=0)]
Positive = Annotated[float, *number_in(ge=1 / limits.NUMBER)]
Unit = Annotated[float, *number_in(ge=0, le=1)]
Count = Annotated[int, *int_in(0, limits.LIVE_PARTICLES)]

Vector = Annotated[tuple[Number, Number, Number], list_of("x", "y", "z")]
Scale = Annotated[tuple[Positive, Positive, Positive], list_of("x", "y", "z", single=Positive)]
Extent = Annotated[
    tuple[NonNegative, NonNegative, NonNegative], list_of("x", "y", "z", single=NonNegative)
]
Pair = Annotated[tuple[Number, Number], list_of("x", "y", single=Number)]

ORIGIN = (0.0, 0.0, 0.0)
UP = (0.0, 1.0, 0.0)
UNSCALED = (1.0, 1.0, 1.0)


def _normalised(vector: Vector) -> Vector:
    x, y, z = vector
    length = math.sqrt(x * x + y * y + z * z)
    if length < 1 / limits.NUMBER:
        raise SchemaError("is no direction; give a vector that is not zero, such as [0, 1, 0]")
    return x / length, y / length, z / length


Direction = Annotated[Vector, AfterValidator(_normalised)]

_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_COLOR_FORMS = 'write "#rrggbb", a CSS name, or [r, g, b] or [r, g, b, a] in 0..1'


def _hex_of_name(name: str) -> str:
    from PIL import ImageColor

    if name == "transparent":
        return "#00000000"
    if name in ImageColor.colormap:
        return "#" + bytes(ImageColor.getrgb(name)).hex()
    hint = suggestion(name, ImageColor.colormap)
    raise SchemaError(f'"{name}" is no colour; {hint if hint.endswith("?") else _COLOR_FORMS}')


def channels_of(raw: Any) -> list[float]:
    if isinstance(raw, str):
        text = raw.strip().lower()
        digits = (text if _HEX.fullmatch(text) else _hex_of_name(text))[1:]
        if len(digits) <= 4:
            digits = "".join(digit * 2 for digit in digits)
        return [byte / 255 for byte in bytes.fromhex(digits)]
    try:
        if isinstance(raw, list | tuple) and len(raw) in (3, 4):
            return [float(_plausible_number(channel)) for channel in raw]
    except (TypeError, ValueError, OverflowError):
        pass
    raise SchemaError(f"is no colour; {_COLOR_FORMS}")


def _color(raw: Any) -> tuple[float, ...]:
    channels = channels_of(raw)
    if not all(0 <= channel <= 1 for channel in channels):
        raise SchemaError(
            "channels run from 0 to 1, not to 255; divide by 255, "
            "or use material.intensity for light above 1"
        )
    return (*channels, 1.0)[:4]


def _color_schema(channel: dict[str, Any]) -> dict[str, Any]:
    channels = {"type": "array", "items": channel, "minItems": 3, "maxItems": 4}
    return {"title": "color", "anyOf": [{"type": "string"}, channels]}


Color = Annotated[
    tuple[float, float, float, float],
    PlainValidator(_color),
    WithJsonSchema(_color_schema({"type": "number", "minimum": 0, "maximum": 1})),
]
Channels = Annotated[  # a colour whose channels may lie outside 0..1
    tuple[Number, Number, Number, Number],
    BeforeValidator(lambda raw: (*channels_of(raw), 1.0)[:4]),
    WithJsonSchema(_color_schema({"type": "number"})),
]
WHITE = (1.0, 1.0, 1.0, 1.0)
