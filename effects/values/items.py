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
CLAMPS = {"Unit": (0.0, 1.0), "Color": (0.0, 1.0), "NonNegative": (0.0, limits.NUMBER)}
