"""A block of text, which particles can be born on and a mesh can be made of."""

import math
import unicodedata
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from fxreel.effects import limits
from fxreel.effects.schema.assets import FontName
from fxreel.effects.validation.fields import Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.sections import Section

if TYPE_CHECKING:
    from fxreel.effects.assets.lettering import Lettering
    from fxreel.effects.assets.models.model import Model


class Lettered(Section):
    requires: ClassVar = {"wrap": "max_width"}
    example: ClassVar = {"text": "Hello"}

    text: str = Field(description="What it says. A line break begins a new line.")
    font: FontName = Field(
        "bold",
        validate_default=True,
        description="A TTF or OTF file; or `bold`, `regular`, `italic` or `bold_italic` of FiraGO.",
    )
    height: s.Positive = Field(1.0, description="Of a capital letter.")
    max_width: s.Positive | None = Field(None, description="Wider text shrinks to fit in this.")
    wrap: bool = Field(
        False, description="Break lines between words at `max_width`, before any shrinking."
    )
    depth: s.NonNegative = Field(0.0, description="Its thickness along z.")
    align: Literal["center", "left", "right"] = Field("center", description="Of several lines.")
    letter_spacing: Annotated[float, *s.number_in(ge=-1, le=10)] = Field(
        0.0, description="Added between letters that are not joined, in heights."
    )
    line_spacing: Annotated[float, *s.number_in(ge=0, le=100)] = Field(
        1.7, description="From one baseline to the next, in heights."
    )

    @model_validator(mode="after")
    def _can_be_written(self) -> Self:
        from fxreel.effects.assets.shaping import missing_characters

        if len(self.text) > limits.TEXT_LENGTH:
            raise SchemaError(
                f"passes the limit of {limits.TEXT_LENGTH:,} characters; shorten it", "text"
            )
        if missing := dict.fromkeys(
            c for line in self.lines for c in missing_characters(line, self.font)
        ):
            names = ", ".join(
                f"U+{ord(c):04X} {unicodedata.name(c, 'without a name')}"
                + f' "{c}"' * c.isprintable()
                for c in list(missing)[:5]
            )
            raise SchemaError(
                f'the font "{self.font.name}" cannot draw {names}; set font to a file that can',
                "text",
            )
        if not self.lettering.lines:
            raise SchemaError("has nothing that shows; give some letters", "text")
        return self

    @property
    def lines(self) -> tuple[str, ...]:
        text = self.text.encode(errors="replace").decode().replace("\t", " ")
        return tuple(line.strip() for line in text.strip().splitlines())

    @property
    def lettering(self) -> "Lettering":
        from fxreel.effects.assets.lettering import lay_out, wrapped

        align = {"left": 0.0, "center": 0.5, "right": 1.0}[self.align]
        lines = self.lines
        if self.wrap and self.max_width:
            lines = wrapped(lines, self.font, self.letter_spacing, self.max_width / self.height)
        return lay_out(lines, self.font, align, self.letter_spacing, self.line_spacing)

    @property
    def fitted_height(self) -> float:
        return min(self.height, (self.max_width or math.inf) / max(self.lettering.width, 1e-9))


class SolidText(Lettered):
    """Letters in the xy plane, centred, where the emitter shape of the same keys has them. Their
    uv runs from 0 to 1 over the whole block."""

    type: Literal["text"]

    @property
    def model(self) -> "Model":
        from fxreel.effects.assets.models.solid_text import solid_text

        return solid_text(self.lettering, self.fitted_height, self.depth)
