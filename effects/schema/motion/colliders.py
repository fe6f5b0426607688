"""Colliders."""

from typing import Annotated, ClassVar, Literal

from fxreel.effects.validation.fields import Field
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed
from fxreel.effects.values.sections import Section, naming


class Collider(Section):
    """An invisible obstacle in world space, which pushes particles if it is keyed. A particle born
    on its wrong side is moved to its surface."""

    position: Annotated[Value, keyed("Vector")] = Field(s.ORIGIN, description="Its centre.")
    bounce: s.Unit = Field(
        0.5, description="Restitution: the fraction of the normal speed that rebounds."
    )
    friction: s.NonNegative = Field(
        0.0, description="Coulomb friction: tangential speed lost per unit of normal speed change."
    )
    die: bool = Field(False, description="Particles die where they hit, in place of bouncing.")
    radius_scale: s.NonNegative = Field(
        0.0, description="0: a particle hits with its centre. 1: as a sphere of its size."
    )


class PlaneCollider(Collider):
    """An infinite plane."""

    type: Literal["plane"]
    position: Annotated[Value, keyed("Vector")] = Field(s.ORIGIN, description="A point on it.")
    normal: Annotated[Value, keyed("Direction")] = Field(
        s.UP, description="Points to the side that particles stay on."
    )


class SphereCollider(Collider):
    """A sphere."""

    type: Literal["sphere"]
    radius: Annotated[Value, keyed("Positive")] = Field(1.0, description="Radius of the sphere.")
    inside: bool = Field(False, description="Keep particles in rather than out.")


class BoxCollider(Collider):
    """A box."""

    type: Literal["box"]
    size: Annotated[Value, keyed("Scale")] = Field(
        s.UNSCALED, description="Full width, height and depth."
    )
    rotation: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN, description="Degrees about x, then y, then z."
    )
    inside: bool = Field(False, description="Keep particles in rather than out.")


class MeshCollider(Collider):
    """The triangles of a mesh, as it is posed and placed, while it shows. Both of their sides are
    solid, so a particle stays on the side where it is born."""

    example: ClassVar = {"mesh": "mesh"}

    type: Literal["mesh"]
    mesh: str = Field(description="A name under `meshes`.", json_schema_extra=naming("meshes"))
    position: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN, description="Its offset from that mesh."
    )
