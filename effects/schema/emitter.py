"""An emitter: a source of particles, with the settings of their motion and appearance."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, ClassVar, Literal, Self

from fxreel.effects.schema.looks.lights import ParticleLight
from fxreel.effects.schema.looks.material import Links, Material, Trail
from fxreel.effects.schema.looks.mesh import ParticleMesh
from fxreel.effects.schema.motion.colliders import Collider
from fxreel.effects.schema.motion.emission import Emit, Triggered
from fxreel.effects.schema.motion.forces import (
    Drift,
    Flock,
    FluidDrag,
    Force,
    Gather,
    Seek,
    SpeedLimit,
    Turbulence,
    VectorField,
)
from fxreel.effects.schema.motion.shapes import Mesh, Shape
from fxreel.effects.schema.placed import Attachment, Turning
from fxreel.effects.validation.fields import Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import (
    Value,
    bounds,
    form_of,
    is_animated,
    keyed,
    names_read,
    random_keyed_or_tween,
    random_or_keyed,
)
from fxreel.effects.values.sections import Section, by_type, keys_over


class Multipliers(Section):
    """Multipliers whose keys run over the particle's speed, in units a second."""

    size: Annotated[Value | None, random_keyed_or_tween("NonNegative")] = Field(
        None, description="Of the size."
    )
    stretch: Annotated[Value | None, random_keyed_or_tween("Pair")] = Field(
        None, description="Of the sprite's width and height, each by itself."
    )
    color: Annotated[Value | None, random_keyed_or_tween("Color")] = Field(
        None, description="Of the colour."
    )
    alpha: Annotated[Value | None, random_keyed_or_tween("Unit")] = Field(
        None, description="Of the alpha."
    )


class LifeMultipliers(Multipliers):
    """Multipliers whose keys run over the particle's life, from 0 at birth to 1 at death."""

    speed: Annotated[Value | None, random_keyed_or_tween("NonNegative")] = Field(
        None, description="Of the velocity."
    )
    spin: Annotated[Value | None, random_keyed_or_tween("Number")] = Field(
        None, description="Of the spin."
    )
    angle: Annotated[Value | None, random_keyed_or_tween("Number")] = Field(
        None, description="Degrees that are added to the sprite's roll."
    )

    @model_validator(mode="after")
    def _within_a_life(self) -> Self:
        for name, curve in self.model_values().items():
            if curve is not None and max(form_of(curve).key_times, default=0) > 1:
                raise SchemaError("has a key after 1, which is death; give times from 0 to 1", name)
        return self


class Emitter(Turning):
    """A source of particles. What a particle is born with, from `offset` to `stretch`, may be
    random; keys there are read at its birth."""

    excludes: ClassVar = {"fade_rate": ("lifetime",)}
    example: ClassVar = {
        "emit": {"rate": 100},
        "shape": {"type": "cone"},
        "lifetime": 1,
        "speed": 1,
        "size": 0.1,
        "color": "#ffaa33",
        "over_life": {"alpha": [[0, 0], [0.1, 1], [1, 0]]},
    }

    position: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN, description="In the world; for a sub-emitter, from the parent particle."
    )
    rotation: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN, description="Degrees about x, then y, then z. Turns the shape and `velocity`."
    )
    scale: Annotated[Value, keyed("Scale")] = Field(
        s.UNSCALED, description="Scales where particles are born, not their sizes or speeds."
    )
    attach: Attachment | None = Field(None, description="Attaches it to a mesh or a bone.")
    space: Literal["world", "local"] = Field(
        "world", description="In `local` space, living particles move, turn and scale with it."
    )
    emit: Emit = Field(
        {"rate": 100},
        validate_default=True,
        description="When particles are born.",
    )
    shape: Annotated[Shape, by_type(Shape)] = Field(
        {"type": "point"},
        validate_default=True,
        description="Where they are born.",
    )

    offset: Annotated[Value, random_or_keyed("Vector")] = Field(
        s.ORIGIN, description="Added to the position that the shape gives."
    )
    heading: Annotated[Value | None, random_or_keyed("Number")] = Field(
        None,
        description="For 2D effects: degrees from +x towards +y. Replaces the shape's direction.",
    )
    lifetime: Annotated[Value, random_or_keyed("Lifetime")] = Field(1.0, description="Seconds.")
    fade_rate: Annotated[Value | None, random_or_keyed("FadeRate")] = Field(
        None, description="Life lost per second, from 1: the reciprocal of `lifetime`."
    )
    speed: Annotated[Value, random_or_keyed("Number")] = Field(
        1.0, description="Units a second, along the shape's direction."
    )
    velocity: Annotated[Value, random_or_keyed("Vector")] = Field(
        s.ORIGIN, description="Added to the velocity from `speed`."
    )
    inherit_velocity: Annotated[Value, random_or_keyed("Number")] = Field(
        0.0,
        description="Fraction of the emitter's or the parent particle's velocity that is added. "
        "-1 throws particles against its motion.",
    )
    acceleration: Annotated[Value, random_or_keyed("Vector")] = Field(
        s.ORIGIN, description="Units a second squared, in world space."
    )
    size: Annotated[Value, random_or_keyed("NonNegative")] = Field(
        0.1, description="The sprite's full width, in world units."
    )
    color: Annotated[Value, random_or_keyed("Color")] = Field(s.WHITE, description="In sRGB.")
    alpha: Annotated[Value, random_or_keyed("Unit")] = Field(
        1.0, description="Multiplies its alpha."
    )
    angle: Annotated[Value, random_or_keyed("Number")] = Field(
        0.0, description="The sprite's roll, in degrees anticlockwise."
    )
    spin: Annotated[Value, random_or_keyed("Number")] = Field(0.0, description="Degrees a second.")
    stretch: Annotated[Value, random_or_keyed("Pair")] = Field(
        (1.0, 1.0), description="Scales the sprite's width and height. Negative mirrors it."
    )
    inherit_color: bool = Field(False, description="Multiply by the parent particle's colour.")
    inherit_size: bool = Field(False, description="Multiply by the parent particle's size.")

    over_life: LifeMultipliers = Field(
        {},
        validate_default=True,
        description="Changes with age.",
        json_schema_extra=keys_over("life"),
    )
    by_speed: Multipliers | None = Field(
        None, description="Changes with speed.", json_schema_extra=keys_over("speed")
    )
    forces: tuple[Annotated[Force, by_type(Force)], ...] = Field((), description="Forces.")
    colliders: tuple[Annotated[Collider, by_type(Collider)], ...] = Field(
        (), description="What they collide with."
    )
    on_touch: Literal["none", "die", "bounce"] = Field(
        "none",
        description="What two of its particles do when they touch, as spheres of their size.",
    )
    material: Material = Field({}, validate_default=True, description="How they are drawn.")
    trail: Trail | None = Field(
        None, description="A ribbon behind each.", json_schema_extra=keys_over("trail")
    )
    links: Links | None = Field(None, description="Lines between near particles.")
    mesh: ParticleMesh | None = Field(None, description="Draws each as a model, not a sprite.")
    light: ParticleLight | None = Field(None, description="Makes each a point light.")

    @model_validator(mode="after")
    def _settings_fit_together(self) -> Self:
        for key in ("inherit_color", "inherit_size"):
            if getattr(self, key) and self.emit.parent is None:
                raise SchemaError("needs a parent; give emit.from or remove this", key)
        spins = self.spin or (self.mesh and self.mesh.tumble)
        if self.over_life.spin is not None and not spins:
            raise SchemaError(
                "multiplies a spin of 0; give spin, or mesh.tumble", "over_life", "spin"
            )
        for path in self._keys_for_sprites():
            raise SchemaError(
                "is for sprites; a mesh particle takes its appearance from mesh", *path
            )
        aiming = "angle", "random_direction", "direction", "scatter", "spread"
        for key in aiming if self.heading is not None else ():
            also_places = key == "angle" and bool(getattr(self.shape, "length", 0))
            if key in self.shape.model_fields_set and not also_places:
                raise SchemaError(
                    "heading replaces the shape's direction; remove one", "shape", key
                )
        if self.trail and self.trail.span and self.emit.parent is not None:
            raise SchemaError(
                "a sub-emitter has no one place to sweep; remove this", "trail", "span"
            )
        if self.space == "local" and self.emit.parent is not None:
            raise SchemaError("a sub-emitter's particles live in world space; remove this", "space")
        if self.anchor is not None and self.emit.parent is not None:
            raise SchemaError(
                "a sub-emitter is at its parent, not on a mesh; remove one", "emit", "from"
            )
        if self.attach and isinstance(self.shape, Mesh) and self.shape.mesh is not None:
            raise SchemaError("shape.mesh already attaches the emitter; remove this", "attach")
        return self

    def _keys_for_sprites(self) -> Iterator[tuple[str, ...]]:
        """Yield those that are given, and that its mesh has no use for."""
        if (mesh := self.mesh) is None:
            return
        for_trail = {"blend", "intensity", "order", "soft"} if self.trail or self.links else set()
        yield from (("material", key) for key in sorted(self.material.model_fields_set - for_trail))
        for key in ("stretch",) if mesh.angle_axis or mesh.shader else ("angle", "spin", "stretch"):
            yield from [(key,)] * (key in self.model_fields_set)
            for section in ("over_life", "by_speed") if key != "spin" else ():
                if getattr(getattr(self, section), key, None) is not None:
                    yield section, key

    @property
    def anchor(self) -> Attachment | None:
        """What the emitter is attached to: its `attach`, or the mesh that it emits from."""
        if isinstance(self.shape, Mesh) and self.shape.mesh is not None:
            return Attachment.model_validate({"mesh": self.shape.mesh})
        return self.attach

    @property
    def uses_spawn_order(self) -> bool:
        """Whether anything of a particle depends on how many came before it."""
        return self.shape.uses_spawn_order or bool(self.gathers) or "id" in self.names_read

    @cached_property
    def names_read(self) -> frozenset[str]:
        """By its expressions. A shader's INSTANCE_ID is `id` too."""
        shaded = (each.program for each in (self.material, self.trail, self.mesh) if each)
        has_id = any(program and "fxr_instance" in program.names for program in shaded)
        return names_read(self) | ({"id"} if has_id else set())

    def lacks(self, event: str) -> str | None:
        """Return why its particles never have this event, if they cannot."""
        if event == "collision" and not self.colliders:
            return "has no colliders, so it never collides; add one"
        if event == "arrival" and not self.seeks:
            return "seeks nothing, so it never arrives; add a seek force"
        return None

    @property
    def flocks(self) -> list[Flock]:
        return [force for force in self.forces if isinstance(force, Flock)]

    @property
    def moves(self) -> bool:
        return bool(is_animated(self.position) or self.orbit or self.anchor)

    @property
    def is_carried(self) -> bool:
        """Whether its effect's `move`, and the motion of its instance, act on it."""
        return self.anchor is None and (
            self.emit.parent is None or isinstance(self.emit, Triggered)
        )

    @property
    def drifts(self) -> bool:
        return any(
            isinstance(each, Drift)
            or (isinstance(each, Turbulence) and each.mode == "drift")
            or (isinstance(each, SpeedLimit) and each.temporary)
            or (isinstance(each, VectorField) and each.velocity is not None)
            for each in self.forces
        )

    @property
    def faces_velocity(self) -> bool:
        return self.mesh.follows_velocity if self.mesh else self.material.facing == "velocity"

    @property
    def max_size(self) -> float:
        """About the longest side that one of its particles can have."""
        factors = self.size, self.stretch, self.over_life.size, self.over_life.stretch
        return math.prod(max(map(abs, bounds(each))) for each in factors if each is not None)

    @property
    def has_sprites(self) -> bool:
        return self.mesh is None and self.material.visible

    @property
    def fluids(self) -> list[str]:
        """Those that carry its particles."""
        return [force.name for force in self.forces if isinstance(force, FluidDrag)]

    @property
    def seeks(self) -> list[Seek]:
        return [force for force in self.forces if isinstance(force, Seek)]

    @property
    def may_die_early(self) -> bool:
        return any(each.die for each in self.colliders) or any(each.die for each in self.seeks)

    @property
    def gathers(self) -> list[Gather]:
        return [force for force in self.forces if isinstance(force, Gather)]

    @property
    def max_lifetime(self) -> float:
        """The most seconds that one of its particles can live."""
        if self.fade_rate is None:
            return bounds(self.lifetime)[1]
        return 1 / max(bounds(self.fade_rate)[0], 1e-9)
