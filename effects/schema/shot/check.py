"""How `fxreel check` judges an effect's frames."""

from typing import Annotated

from fxreel.effects.validation.fields import AfterValidator, Field
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.sections import Section

Levels = Annotated[float, *s.number_in(ge=0, le=255)]
Region = Annotated[
    tuple[s.Unit, s.Unit, s.Unit, s.Unit], s.list_of("left", "top", "width", "height")
]


def _leaves_something(regions: tuple[Region, ...]) -> tuple[Region, ...]:
    if (0, 0, 1, 1) in regions:
        raise SchemaError("covers the whole frame, so nothing could fail; make it smaller")
    return regions


class Check(Section):
    """How `fxreel check` judges the frames. It is no part of the effect's hash."""

    tolerance: Levels | None = Field(
        None,
        description="The mean error allowed in any 3x3 pixels, in levels of 255. By default 2.",
    )
    bias: Levels | None = Field(
        None, description="The shift of colour allowed over any 16x16 pixels. By default 1.25."
    )
    ignore: Annotated[tuple[Region, ...], AfterValidator(_leaves_something)] = Field(
        (),
        description="Regions to leave out: [left, top, width, height] in fractions of the frame.",
    )
