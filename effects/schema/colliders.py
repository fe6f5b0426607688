"""What particles run into."""

from typing import Literal

from pydantic import Field

from fxreel.effects.schema import scalars as s
from fxreel.effects.schema.base import Section


class Collider(Section):
    """An invisible obstacle, fixed in world space. A particle born on its wrong side is moved to
    its surface."""

    position: s.Vector = Field(s.ORIGIN, description="Its centre.")
    bounce: s.Unit = Field(0.5, description="Share of the speed into the surface that rebounds.")
    friction: s.NonNegative = Field(
        0.0, description="Speed lost along the surface for each unit of speed changed across it."
    )
    die: bool = Field(False, description="Particles die where they hit, in place of bouncing.")
    radius_scale: s.NonNegative = Field(
        0.0, description="0: a particle hits with its centre. 1: as a ball of its size."
    )


class PlaneCollider(Collider):
    """An endless plane."""

    type: Literal["plane"]
    position: s.Vector = Field(s.ORIGIN, description="A point on it.")
    normal: s.Direction = Field(s.UP, description="Points to the side that particles stay on.")


class SphereCollider(Collider):
    """A ball."""

    type: Literal["sphere"]
    radius: s.Positive = Field(1.0, description="Radius of the ball.")
    inside: bool = Field(False, description="Keep particles in rather than out.")


class BoxCollider(Collider):
    """A box."""

    type: Literal["box"]
    size: s.Scale = Field(s.UNSCALED, description="Full width, height and depth.")
    rotation: s.Vector = Field(s.ORIGIN, description="Degrees about x, then y, then z.")
    inside: bool = Field(False, description="Keep particles in rather than out.")
