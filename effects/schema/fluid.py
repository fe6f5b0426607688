"""Fluids: smoke and fire on a grid."""

import math
from typing import Annotated, ClassVar, Literal, Self

from fxreel.effects.schema.motion.colliders import Collider
from fxreel.effects.schema.motion.forces import Force, Turbulence, VectorField
from fxreel.effects.schema.motion.shapes import Shape
from fxreel.effects.schema.placed import Attachment, Placed, Timed
from fxreel.effects.validation.fields import Field, limited
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import (
    Between,
    OverLife,
    Random,
    Value,
    bounds,
    evaluate,
    form_of,
    keyed,
)
from fxreel.effects.values.sections import Section, by_type, keys_over, naming, parts_of

SIDES = ("left", "right"), ("bottom", "top"), ("back", "front")  # the low and the high x, y and z
Amount = Annotated[Value, keyed("NonNegative")]
_FEWEST_CELLS = 4  # along a side


def _fading_seconds(rate: Value) -> float:
    """After 12 time constants, any amount is below its threshold."""
    settled = form_of(rate).constant_from
    last = bounds(rate)[0] if math.isinf(settled) else evaluate(rate, settled).item()
    return (0.0 if math.isinf(settled) else settled) + 12 / last if last > 0 else math.inf


class SourceNoise(Section):
    """Makes a source uneven, which breaks a smooth column into billows."""

    strength: s.Unit = Field(0.7, description="The most that it takes from smoke, heat and fuel.")
    speed: s.NonNegative = Field(0.0, description="The typical random velocity that it adds.")
    size: s.Positive = Field(0.15, description="Width of its patches.")
    frequency: s.NonNegative = Field(4.0, description="About how often a second they change.")


class FluidSource(Timed, Placed):
    """While it runs, the fluid inside it has no less than its smoke, heat and fuel."""

    excludes: ClassVar = {"emitter": ("shape", "position", "orbit", "rotation", "scale", "attach")}
    example: ClassVar = {"shape": {"type": "sphere", "radius": 0.2}, "smoke": 4, "heat": 1}

    shape: Annotated[Shape | None, by_type(Shape)] = Field(
        None, description="Any shape, in world space. A flat one is about two cells thick."
    )
    emitter: str | None = Field(
        None,
        description="Or an emitter's particles, as balls of their size, weighted by their alpha.",
        json_schema_extra=naming("emitters"),
    )
    rotation: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN, description="Degrees about x, then y, then z."
    )
    scale: Annotated[Value, keyed("Scale")] = Field(s.UNSCALED, description="Scales the shape.")
    attach: Attachment | None = Field(None, description="Attaches it to a mesh or a bone.")
    start: s.Number | None = Field(None, description="It runs from this time on.")
    stop: s.Number | None = Field(None, description="It runs until this time.")
    smoke: Amount = Field(0.0, description="Extinction for each world unit.")
    heat: Amount = Field(0.0, description="About 1 in a flame.")
    fuel: Amount = Field(0.0, description="It burns where there is heat.")
    strength: Amount = Field(1.0, description="Multiplies its smoke, heat and fuel.")
    velocity: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN,
        description="Sets the flow inside it, along its own axes. By default that is left alone.",
    )
    speed: Annotated[Value, keyed("Number")] = Field(
        0.0, description="Adds to `velocity`, along the shape's direction."
    )
    inherit_velocity: s.Number = Field(
        0.0, description="Adds this fraction of its own velocity, or of each particle's."
    )
    noise: SourceNoise | None = Field(None, description="Makes it uneven.")

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if self.shape is None and self.emitter is None:
            raise SchemaError("is nowhere; give a shape or an emitter")
        if not (self.smoke or self.heat or self.fuel or self.sets_velocity):
            raise SchemaError("gives nothing; set smoke, heat, fuel or velocity")
        return self

    @property
    def sets_velocity(self) -> bool:
        is_given = self.velocity != s.ORIGIN or self.speed or self.inherit_velocity
        return bool(is_given or (self.noise and self.noise.speed))


class Combustion(Section):
    """How fuel burns. Yields are for each unit of it."""

    ignition: s.NonNegative = Field(0.2, description="The heat at which it is fully alight.")
    rate: s.NonNegative = Field(4.0, description="Fraction of it burned per second, at first.")
    heat: s.NonNegative = Field(0.6, description="The heat that it yields.")
    smoke: s.NonNegative = Field(2.0, description="The smoke that it yields.")
    expansion: s.NonNegative = Field(0.5, description="How many times its volume the gas gains.")


class VolumeMaterial(Section):
    """How a fluid is drawn."""

    excludes: ClassVar = {"ramp": ("temperature",)}

    color: Annotated[Value, keyed("Color")] = Field(
        "#b4b4b4",
        validate_default=True,
        description="Of the smoke: the light that it scatters. Soot is dark.",
    )
    density: Amount = Field(1.0, description="Multiplies the smoke.")
    opacity: Annotated[Value, keyed("Unit")] = Field(
        1.0, description="Fades the finished picture of it, which keeps its shading as it goes."
    )
    cast_shadow: bool = Field(
        True, description="Its smoke shades what the light with `shadow` falls on."
    )
    temperature: Annotated[float, *s.number_in(ge=1000, le=40_000)] = Field(
        1700.0,
        description="Heat glows as a black body, and a heat of 1 has the colour of so many kelvin.",
    )
    ramp: Annotated[Value | None, keyed("Color")] = Field(
        None,
        description="Or its own colours: keys over heat, whose alpha scales the light.",
        examples=[[[0.2, "#ff200000"], [0.6, "#ff6010"], [1.5, "#fff0c0"]]],
        json_schema_extra=keys_over("heat"),
    )
    intensity: Amount = Field(1.0, description="Scales the glow.")
    light_scale: s.NonNegative = Field(
        1.0,
        description="Scales the light that fire sheds on its smoke, meshes and lit sprites.",
    )
    self_shadow: s.NonNegative = Field(1.0, description="Scales how much the smoke shades itself.")
    multiple_scattering: s.Unit = Field(
        0.35,
        description="Softens the smoke's own shadows: this share of the light reaches five times "
        "as deep into it.",
    )
    anisotropy: Annotated[float, *s.number_in(ge=-0.9, le=0.9)] = Field(
        0.0, description="Henyey-Greenstein's g: above 0, smoke is brighter against the light."
    )
    detail: Annotated[float, *s.number_in(ge=0, le=4)] = Field(
        1.0, description="Noise that moves with the flow and is finer than the grid, in cells."
    )
    fade_edges: Annotated[float, *s.number_in(ge=0, le=0.5)] = Field(
        0.1,
        description="The share of the box over which all fades before an open side; "
        "half that at the bottom.",
    )
    order: Annotated[int, *s.int_in(-1000, 1000)] = Field(0, description="Low is drawn first.")


class Fluid(Section):
    """A box of air in which smoke, heat and fuel flow."""

    example: ClassVar = {
        "size": [2, 3, 2],
        "resolution": 64,
        "sources": [FluidSource.example | {"position": [0, -1, 0]}],
    }

    position: s.Vector = Field(s.ORIGIN, description="The box's centre.")
    size: s.Scale = Field((2.0, 4.0, 2.0), description="Its full width, height and depth.")
    resolution: Annotated[int, *s.int_in(_FEWEST_CELLS, 2048)] = Field(
        64, description="Cells along its longest side."
    )
    step_rate: Annotated[float, *s.number_in(ge=1, le=10_000)] = Field(
        30.0, description="Its own steps a second."
    )
    closed: tuple[Literal["left", "right", "bottom", "top", "back", "front", "all"], ...] = Field(
        (), description="The sides that are walls. Through the others, the air comes and goes."
    )
    buoyancy: Annotated[Value, keyed("Number")] = Field(
        2.0, description="Upward acceleration for each unit of heat."
    )
    vorticity: Amount = Field(
        1.0, description="Vorticity confinement, which keeps smoke and fire curling."
    )
    cooling: Amount = Field(1.0, description="Fraction of the heat lost per second, at first.")
    dissipation: Amount = Field(0.0, description="Fraction of the smoke lost per second.")
    combustion: Combustion = Field({}, validate_default=True, description="How fuel burns.")
    sources: Annotated[tuple[FluidSource, ...], limited(min_length=1)] = Field(
        description="What feeds it."
    )
    forces: tuple[Annotated[Force, by_type(Force)], ...] = Field(
        (),
        description="`wind`, `drag`, `vortex` and `speed_limit` act on all the air, and the others "
        "on smoke and fire. Those that follow single particles, such as `gather`, are refused.",
    )
    colliders: tuple[Annotated[Collider, by_type(Collider)], ...] = Field(
        (), description="What it flows round."
    )
    material: VolumeMaterial = Field({}, validate_default=True, description="How it is drawn.")

    @model_validator(mode="after")
    def _has_no_particles(self) -> Self:
        for path, part in parts_of({"forces": self.forces, "colliders": self.colliders}):
            if isinstance(part, Random | Between | OverLife) or getattr(
                part, "needs_particles", False
            ):
                raise SchemaError("is for particles, and a fluid has none; remove it", *path)
            if isinstance(part, Turbulence) and part.mode == "drift":
                raise SchemaError(
                    "is for particles, and a fluid has none; remove it", *path, "mode"
                )
            if isinstance(part, VectorField) and part.velocity is not None:
                raise SchemaError(
                    "carries particles; give a fluid an acceleration", *path, "velocity"
                )
            given: set[str] = getattr(part, "model_fields_set", set())
            for key in sorted(given & {"bounce", "friction", "die", "radius_scale"}):
                raise SchemaError("is for particles, and a fluid has none; remove it", *path, key)
        return self

    def cells(self, detail: float = 1.0) -> tuple[tuple[int, int, int], float]:
        """Return how many it has along x, y and z, and their side."""
        cell = max(self.size) / max(round(self.resolution * detail), _FEWEST_CELLS)
        x, y, z = (max(round(side / cell), _FEWEST_CELLS) for side in self.size)
        return (x, y, z), cell

    @property
    def walls(self) -> set[str]:
        return {side for pair in SIDES for side in pair if {side, "all"} & {*self.closed}}

    @property
    def thresholds(self) -> tuple[float, float, float]:
        """The least smoke, heat and fuel that count. So much smoke hides 1% across the box."""
        return 0.01 / max(self.size), 0.01, 0.01

    @property
    def fading_seconds(self) -> float:
        """About the longest that anything stays once the sources have stopped."""
        fuel = max(bounds(source.fuel)[1] for source in self.sources)
        smoke = (
            max(bounds(source.smoke)[1] for source in self.sources) + fuel * self.combustion.smoke
        )
        heat = max(bounds(source.heat)[1] for source in self.sources) + fuel * self.combustion.heat
        lasting = ((smoke, self.dissipation), (heat, self.cooling), (fuel, self.combustion.rate))
        return math.fsum(_fading_seconds(rate) for amount, rate in lasting if amount)
