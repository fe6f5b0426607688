"""The constants that a value may be made of, by name."""

from typing import Annotated, Any

from fxreel.effects import limits
from fxreel.effects.values import scalars

Item = str
ITEMS: dict[Item, Any] = {
    "Number": scalars.Number,
    "NonNegative": scalars.NonNegative,
    "Unit": scalars.Unit,
    "Lifetime": Annotated[float, *scalars.number_in(ge=limits.MIN_LIFETIME)],
    "FadeRate": Annotated[float, *scalars.number_in(ge=1e-9, le=1 / limits.MIN_LIFETIME)],
    "Positive": scalars.Positive,
    "FieldOfView": Annotated[float, *scalars.number_in(ge=0.01, le=179)],
    "Count": scalars.Count,
    "Pair": scalars.Pair,
    "Vector": scalars.Vector,
    "Direction": scalars.Direction,
    "Scale": scalars.Scale,
    "Extent": scalars.Extent,
    "Rectangle": Annotated[
        tuple[scalars.Number, scalars.Number, scalars.Number, scalars.Number],
        scalars.list_of("u", "v", "width", "height"),
    ],
    "Color": scalars.Color,
    "Channels": scalars.Channels,
    "Shares": Annotated[
        tuple[scalars.Unit, scalars.Unit], scalars.list_of("x", "y", single=scalars.Unit)
    ],
}
SCALARS = "Number", "NonNegative", "Unit", "Lifetime", "FadeRate", "Positive", "Count"
_LEAST = {"Lifetime": limits.MIN_LIFETIME, "FieldOfView": 0.01}
_LEAST |= dict.fromkeys(("FadeRate", "Positive", "Scale"), 1 / limits.NUMBER)
_LEAST |= dict.fromkeys(("NonNegative", "Unit", "Count", "Extent", "Color", "Shares"), 0.0)
_MOST = {"FadeRate": 1 / limits.MIN_LIFETIME, "FieldOfView": 179.0, "Count": limits.LIVE_PARTICLES}
_MOST |= dict.fromkeys(("Unit", "Color", "Shares"), 1.0)
_SHAPES: dict[Item, tuple[tuple[int, ...], str]] = {
    **dict.fromkeys(("Pair", "Shares"), ((1, 2), "a number or a vec2")),
    **dict.fromkeys(("Vector", "Direction"), ((3,), "a vec3")),
    **dict.fromkeys(("Scale", "Extent"), ((1, 3), "a number or a vec3")),
    **dict.fromkeys(("Color", "Channels"), ((1, 3, 4), "a vec3, a vec4, or a number for grey")),
    "Rectangle": ((4,), "a vec4"),
}


def range_of(item: Item) -> tuple[float, float]:
    """Return the least and the greatest that a component may be."""
    return _LEAST.get(item, -limits.NUMBER), _MOST.get(item, limits.NUMBER)


def shape_of(item: Item) -> tuple[tuple[int, ...], str]:
    """Return the numbers of components that an expression may give for it, and those in words."""
    return _SHAPES.get(item, ((1,), "a number"))
