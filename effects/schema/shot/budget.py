"""The most that an effect may cost in a game."""

from fxreel.effects.validation.fields import Field
from fxreel.effects.values import scalars as s
from fxreel.effects.values.sections import Section


class Budget(Section):
    """The most that the effect may cost at any time. `inspect` and `check` fail if it costs more.
    It is no part of the effect's hash."""

    particles: s.Count | None = Field(None, description="Alive at once.", examples=[200])
    overdraw: s.NonNegative | None = Field(
        None, description="All fragments, clear or not, over the frame's pixels.", examples=[3]
    )
    triangles: s.Count | None = Field(None, description="A sprite has two.", examples=[5000])
    lights: s.Count | None = Field(None, description="That shine, but ambient ones.", examples=[2])
    texture_mb: s.NonNegative | None = Field(
        None, description="As RGBA8 with mipmaps, in units of 1,048,576 bytes.", examples=[4]
    )

    @property
    def limits(self) -> dict[str, float]:
        return {key: limit for key, limit in self.model_values().items() if limit is not None}
