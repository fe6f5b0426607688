"""Forces."""

from typing import Annotated, ClassVar, Literal, Self

from fxreel.effects.schema.motion.shapes import Shape
from fxreel.effects.schema.placed import Place
from fxreel.effects.validation.fields import Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed, random_keyed_or_over_life, random_or_keyed
from fxreel.effects.values.sections import Section, by_type, naming

Strength = Annotated[Value, random_keyed_or_over_life("Number")]
Amount = Annotated[Value, random_keyed_or_over_life("NonNegative")]


class Force(Section):
    """Changes velocities at every step, in world space and in the order listed. Its `strength`
    may be random, keyed over the effect's time, or `{over_life: keys}`."""

    moves_air: ClassVar[bool] = False  # in a fluid, all of it and not only the smoke and fire
    needs_particles: ClassVar[bool] = False

    type: str
    strength: Value


class Gravity(Force):
    """Accelerates all particles the same way."""

    type: Literal["gravity"]
    strength: Strength = Field(9.81, description="Units a second squared.")
    direction: s.Direction = Field((0.0, -1.0, 0.0), description="Which way is down.")


class Drag(Force):
    """Slows particles in proportion to their speed."""

    moves_air: ClassVar = True

    type: Literal["drag"]
    strength: Amount = Field(1.0, description="Fraction of speed lost per second, at first.")
    quadratic: bool = Field(False, description="Multiply that fraction by the speed, as air does.")


class Thrust(Force):
    """Accelerates each particle in the direction in which it moves."""

    needs_particles: ClassVar = True

    type: Literal["thrust"]
    strength: Strength = Field(
        1.0, description="Units a second squared. Negative brakes to a stop."
    )


class Wind(Force):
    """Carries particles along: a drag towards the air's velocity."""

    moves_air: ClassVar = True

    type: Literal["wind"]
    strength: Amount = Field(
        1.0, description="Fraction of the difference in velocity lost per second, at first."
    )
    velocity: Annotated[Value, keyed("Vector")] = Field(
        (1.0, 0.0, 0.0), description="The air's velocity."
    )


class FluidDrag(Force):
    """Carries particles with a fluid: a drag towards its velocity."""

    needs_particles: ClassVar = True
    example: ClassVar = {"name": "fluid"}

    type: Literal["fluid"]
    name: str = Field(description="A name under `fluids`.", json_schema_extra=naming("fluids"))
    strength: Amount = Field(
        20.0, description="Fraction of the difference in velocity lost per second, at first."
    )


class Turbulence(Force):
    """Stirs particles with curl noise, which swirls without gathering them anywhere. Emitters
    with the same `size`, `frequency` and `seed` feel the same swirls."""

    type: Literal["turbulence"]
    strength: Strength = Field(
        1.0, description="Typical (root mean square) acceleration, in units a second squared."
    )
    mode: Literal["accelerate", "drift", "turn"] = Field(
        "accelerate",
        description="`accelerate` pushes particles. `drift` carries them, and `strength` is then "
        "a speed. `turn` steers them into the swirls at `strength` a second, without "
        "changing their speed.",
    )
    size: s.Positive = Field(1.0, description="Width of the largest swirls.")
    octaves: Annotated[int, *s.int_in(1, 8)] = Field(
        2, description="Layers of swirls, each half as wide as the last."
    )
    gain: s.Unit = Field(0.5, description="Each octave's strength, relative to the last.")
    frequency: s.NonNegative = Field(
        0.5, description="About how often a second the largest swirls turn round. 0 freezes them."
    )
    seed: Annotated[int, *s.int_in(0, 2**63 - 1)] = Field(
        0, description="Picks another pattern. It is combined with the effect's seed."
    )


class Centred(Force):
    """A force with a centre."""

    position: Annotated[Value | None, keyed("Vector")] = Field(
        None,
        description="The centre. By default the emitter's position; a sub-emitter's at spawn.",
    )


class Vortex(Centred):
    """Swirls particles round an axis, on circles unless it pulls. Motion along the axis is left
    alone."""

    moves_air: ClassVar = True

    type: Literal["vortex"]
    strength: Strength = Field(
        1.0, description="Tangential speed outside its core, anticlockwise about the axis."
    )
    axis: s.Direction = Field(s.UP, description="The direction of the axis.")
    radius: s.Positive = Field(0.5, description="Radius of the core, which turns like a solid.")
    pull: s.Number = Field(0.0, description="Speed towards the axis, outside the core.")
    grip: s.NonNegative = Field(
        4.0, description="How fast particles take on the vortex's velocity, per second."
    )


class Attractor(Centred):
    """Pulls particles to a point, with the inverse square of their distance."""

    type: Literal["attractor"]
    strength: Strength = Field(1.0, description="Acceleration at distance 1. Negative repels.")
    radius: s.Positive = Field(
        0.1, description="Within about this distance the pull fades, so nothing is flung away."
    )


class Radial(Centred):
    """Accelerates particles away from a point, equally at any distance."""

    type: Literal["radial"]
    strength: Strength = Field(1.0, description="Units a second squared. Negative pulls in.")


class Tangential(Centred):
    """Accelerates particles round an axis, equally at any distance."""

    type: Literal["tangential"]
    strength: Strength = Field(1.0, description="Units a second squared, anticlockwise.")
    axis: s.Direction = Field(s.UP, description="The direction of the axis.")


class Drift(Centred):
    """Adds a velocity that does not build up: Unity's velocity over lifetime. Only the forces that
    are listed after it act on that."""

    needs_particles: ClassVar = True
    example: ClassVar = {"velocity": [0, 1, 0]}

    type: Literal["drift"]
    strength: Strength = Field(1.0, description="Multiplies `velocity`, `orbital` and `radial`.")
    velocity: Annotated[Value, random_keyed_or_over_life("Vector")] = Field(
        s.ORIGIN, description="Units a second."
    )
    radial: Strength = Field(
        0.0, description="Speed away from the centre. Negative goes to it, and stays."
    )
    orbital: Strength = Field(0.0, description="Degrees a second, anticlockwise about the axis.")
    axis: s.Direction = Field(s.UP, description="The direction of the axis.")


class VectorField(Force):
    """Any force at all, as an expression of each particle's `position` and `velocity`."""

    excludes: ClassVar = {"velocity": ("acceleration",)}
    example: ClassVar = {"acceleration": {"expr": "-4 * position"}}

    type: Literal["field"]
    strength: Strength = Field(1.0, description="Multiplies the field.")
    acceleration: Annotated[Value | None, random_keyed_or_over_life("Vector")] = Field(
        None, description="Units a second squared."
    )
    velocity: Annotated[Value | None, random_keyed_or_over_life("Vector")] = Field(
        None, description="Or a velocity that carries particles along, as `drift` does."
    )

    @model_validator(mode="after")
    def _has_a_field(self) -> Self:
        if self.acceleration is None and self.velocity is None:
            raise SchemaError("does nothing; give an acceleration or a velocity")
        return self


class Flock(Force):
    """Steers each particle by the others of its emitter within `radius`, as Reynolds's boids.
    A neighbour counts the less, the farther it is."""

    needs_particles: ClassVar = True

    type: Literal["flock"]
    strength: Strength = Field(1.0, description="Multiplies the three urges.")
    radius: s.Positive = Field(1.0, description="How far a particle sees.")
    separation: Strength = Field(
        2.0, description="Acceleration away from each neighbour, when the two touch."
    )
    alignment: Strength = Field(
        1.0, description="Fraction of the difference to their mean velocity lost per second."
    )
    cohesion: Strength = Field(
        1.0, description="Acceleration towards their middle, for each unit of distance."
    )


class Steer(Centred):
    """Sets the velocity directly, in the xy plane, as 2D engines do. List it first."""

    needs_particles: ClassVar = True

    type: Literal["steer"]
    strength: Strength = Field(1.0, description="The speed.")
    heading: Annotated[Value | None, random_keyed_or_over_life("Number")] = Field(
        None, description="Degrees from +x towards +y. By default, away from the centre."
    )
    drift_x: Strength = Field(0.0, description="Added to the velocity.")
    drift_y: Strength = Field(0.0, description="Added to the velocity.")
    align: bool = Field(False, description="Add the heading to the sprite's roll.")
    keep_heading: bool = Field(
        False,
        description="Without `heading`: each particle keeps flying in the direction that it had "
        "from the centre at birth, even if the centre moves.",
    )

    requires: ClassVar = {"align": "heading"}
    excludes: ClassVar = {"position": ("heading",), "keep_heading": ("heading",)}


class Spiral(Centred):
    """Holds each particle on a circle that may grow or shrink, wherever it was born."""

    needs_particles: ClassVar = True

    type: Literal["spiral"]
    strength: Strength = Field(90.0, description="Degrees a second, anticlockwise about the axis.")
    radius: Strength = Field(1.0, description="The distance from the centre.")
    phase: Annotated[Value, random_or_keyed("Number")] = Field(0.0, description="Degrees at birth.")
    axis: s.Direction = Field((0.0, 0.0, 1.0), description="About +z, phase 0 is at +x.")


class Gather(Force):
    """Pulls each particle to a point of its own on a shape, by a critically damped spring. The
    points cover the shape evenly."""

    example: ClassVar = {"target": {"type": "sphere"}}

    needs_particles: ClassVar = True

    type: Literal["gather"]
    strength: Amount = Field(
        8.0,
        description="The spring's frequency, in radians a second: particles arrive in about "
        "6 / strength seconds. 0 lets them go.",
    )
    target: Annotated[Shape, by_type(Shape)] = Field(description="Any shape, in world space.")
    stagger: s.Number = Field(
        0.0,
        description="Sweeps across the target from left to right in this many seconds, by "
        "delaying the keys of `strength`. Negative sweeps from the right.",
    )
    use_target_color: bool = Field(
        True,
        description="As they arrive, `color` turns into the target's; back to their own, if the "
        "target has none.",
    )


class Seek(Force):
    """Turns the velocity towards a target, and keeps the speed. A particle that cannot turn
    tightly enough circles round it."""

    example: ClassVar = {"target": [0, 2, 0]}

    type: Literal["seek"]
    strength: Amount = Field(180.0, description="The fastest turn, in degrees a second.")
    target: Place = Field(description="A point, keys, or something that moves.")
    radius: s.Positive = Field(
        0.1, description="Coming within this distance is an `arrival`, for sub-emitters."
    )
    die: bool = Field(False, description="Particles die as they arrive.")


class SpeedLimit(Force):
    """Caps speed and keeps direction. List it last."""

    moves_air: ClassVar = True
    excludes: ClassVar = {"temporary": ("grip",)}

    type: Literal["speed_limit"]
    strength: Amount = Field(1.0, description="The highest speed.")
    grip: s.Positive | None = Field(
        None,
        description="Fraction of the excess lost per second, at first. By default all at once.",
    )
    temporary: bool = Field(
        False,
        description="Particles keep the excess, and regain it when the limit rises, as in Godot.",
    )
