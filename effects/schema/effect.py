"""The whole effect."""

import math
import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from fxreel.effects import limits
from fxreel.effects.files.document import SECTIONS, Approximated, Dropped
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.fluid import Fluid, FluidSource
from fxreel.effects.schema.instance import Instance
from fxreel.effects.schema.looks.beam import Beam
from fxreel.effects.schema.looks.lights import DirectionalLight, Light
from fxreel.effects.schema.looks.mesh import SceneMesh
from fxreel.effects.schema.looks.overlay import ScreenSprite
from fxreel.effects.schema.looks.water import Water
from fxreel.effects.schema.motion.colliders import MeshCollider
from fxreel.effects.schema.motion.emission import Triggered
from fxreel.effects.schema.motion.forces import FluidDrag
from fxreel.effects.schema.motion.shapes import BeamShape, Mesh
from fxreel.effects.schema.placed import Anchor, Attachment, Carrier, Move, named_path
from fxreel.effects.schema.shot.background import Background, VideoBackground
from fxreel.effects.schema.shot.budget import Budget
from fxreel.effects.schema.shot.camera import Camera
from fxreel.effects.schema.shot.check import Check
from fxreel.effects.schema.shot.output import Output
from fxreel.effects.schema.shot.post import Post
from fxreel.effects.schema.shot.soundtrack import Sound
from fxreel.effects.validation.fields import AfterValidator, BeforeValidator, Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError, suggestion
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import evaluate
from fxreel.effects.values.sections import Section, by_type, parts_of

FORMAT_VERSION = 1
_FLUID_RUN_IN = 3.0  # seconds
_NAMING_ANOTHER = Attachment, Anchor, Mesh, MeshCollider, BeamShape, FluidSource, FluidDrag


@dataclass
class LoadContext:
    """The validation context: an effect's source and files. Validators add the assets they read."""

    origin: str = "effect"
    folder: Path = Path()
    files: list[Path] = field(default_factory=list)  # its own first; then any that it extends
    assets: list[Path] = field(default_factory=list)
    embedded: dict[str, bytes] = field(default_factory=dict)  # an importer's files, by name
    warnings: list[str] = field(default_factory=list)
    # Of keys, by dotted path.
    locations: dict[str, str] = field(default_factory=dict, compare=False)
    written: Any = field(default=None, compare=False)  # the data, with parameters replaced
    with_references: Any = field(default=None, compare=False)  # and before that
    # The parameters that each dotted key refers to.
    references: dict[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    recipe: Any = field(default=None, compare=False)  # the source and the overrides of its load
    roots: tuple[Path, ...] = field(default=(), compare=False)  # what it may read, by default
    named: set[str] = field(default_factory=set, compare=False)  # text given by the user directly
    # What each of its own instances loaded.
    inner: dict[str, "Effect"] = field(default_factory=dict, compare=False)
    open_ended: bool = False  # `duration: auto`, which only a simulation can resolve


def _usable_as_file_name(name: str) -> str:
    if name.strip(". ") == "" or re.search(r"[/\\\x00-\x1f\x7f]", name):
        raise SchemaError("is used as a file name; leave out slashes and control characters")
    if os.name == "nt" and ":" in name:  # what is before it would be a drive
        raise SchemaError("is used as a file name, and Windows allows no file a colon; remove it")
    if len(name.encode(errors="replace")) > 200:
        raise SchemaError("is used as a file name; keep it under 200 bytes")
    return name


def _without_default(schema: dict[str, Any]) -> None:
    del schema["default"]


class Effect(Section):
    """An effect file, in YAML or JSON."""

    schema_url: str | None = Field(
        None, alias="$schema", description="For editors that check JSON. fxreel never opens it."
    )
    version: Annotated[int, *s.int_in(1, FORMAT_VERSION)] = Field(
        FORMAT_VERSION, description="The version of this format."
    )
    name: Annotated[str, AfterValidator(_usable_as_file_name)] = Field(
        "effect",
        description="Names its outputs. By default the file's name without its extension.",
        json_schema_extra=_without_default,
    )
    description: str = Field("", description="One line, which `fxreel list` shows for presets.")
    extend: str | None = Field(
        None,
        description="An effect file or a preset to start from. Mappings are merged key by key, and "
        "`null` removes a key.",
    )
    params: dict[str, Any] = Field(
        {},
        description="Named values, for others to use: `$name`, `$a * $b + 1` or `Hi ${name}`.",
    )
    duration: Annotated[
        s.Positive,
        BeforeValidator(
            lambda raw: 1.0 if str(raw).lower() == "auto" else raw,
            json_schema_input_type=s.Positive | Literal["auto"],
        ),
    ] = Field(
        4.0,
        description="Seconds of output, or `auto`: until all has died or stopped. "
        "With a background video, `audio` or a camera's file, by default as long as that.",
    )
    loop: bool = Field(False, description="Repeat exactly: the frame after the last is the first.")
    seed: Annotated[int, *s.int_in(-(2**63), 2**64 - 1)] = Field(0, description="The random seed.")
    step_rate: Annotated[float, *s.number_in(ge=1, le=100_000)] = Field(
        120.0, description="Simulation steps a second, whatever the frame rate."
    )
    prewarm: s.NonNegative = Field(0.0, description="Seconds simulated before frame 0.")
    background: Background = Field(
        (0.0, 0.0, 0.0, 1.0), description="A colour, a gradient, an image or a video."
    )
    audio: Sound = Field(
        None,
        description="The sound of MP4, WebM and MOV: a file, or `false`. By default the "
        "background video's.",
    )
    blending: Literal["linear", "srgb"] = Field(
        "linear", description="Blend in linear light, or in sRGB values as 8-bit game engines do."
    )
    output: Output = Field({}, validate_default=True, description="Frame size and rate.")
    camera: Annotated[
        Camera,
        BeforeValidator(
            lambda raw: {"auto": True} if str(raw).lower() == "auto" else raw,
            json_schema_input_type=Camera | Literal["auto"],
        ),
    ] = Field(
        {},
        validate_default=True,
        description="The point of view. `auto` is short for `{auto: true}`.",
    )
    move: Move = Field(
        None,
        description="Carries the emitters along a path, to show an effect that is meant to trail "
        "behind something. `circle` and `side_to_side` are sized to its particles.",
    )
    emitters: dict[str, Emitter] = Field({}, description="The sources of particles, by name.")
    beams: dict[str, Beam] = Field({}, description="Lasers and lightning, by name.")
    fluids: dict[str, Fluid] = Field({}, description="Smoke and fire on a grid, by name.")
    meshes: dict[str, SceneMesh] = Field({}, description="Models in the scene, by name.")
    lights: dict[str, Annotated[Light, by_type(Light)]] = Field({}, description="Lights, by name.")
    water: Water | None = Field(None, description="An infinite plane of water.")
    sprites: dict[str, ScreenSprite] = Field({}, description="Screen-space sprites, by name.")
    effects: dict[str, Instance] = Field(
        {}, description="Other effects, placed in this one, by name."
    )
    post: Post = Field({}, validate_default=True, description="Bloom, exposure and more.")
    check: Check | None = Field(None, description="Tolerances for `fxreel check`.")
    budget: Budget | None = Field(None, description="The most that it may cost.")

    _loading: LoadContext

    def model_post_init(self, context: Any) -> None:
        self._loading = context or LoadContext()

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if not self.effects:  # or else not before their parts have been added
            self.check_references()
        return self

    def check_references(self) -> None:
        """Raise a SchemaError if a part names another that is missing or does not suit."""
        self._check_parents()
        self._check_scene()

    def _check_parents(self) -> None:
        for name in self.emitters:
            chain = [name]
            while (parent := self.emitters[chain[-1]].emit.parent) is not None:
                key_path = "emitters", chain[-1], "emit", "from"
                if parent not in self.emitters:
                    hint = suggestion(parent, self.emitters)
                    raise SchemaError(f'there is no emitter "{parent}"; {hint}', *key_path)
                if lack := self.emitters[parent].lacks(self.emitters[chain[-1]].emit.when):
                    raise SchemaError(f'"{parent}" {lack}', *key_path)
                if parent in chain:
                    cycle = " <- ".join([*chain[chain.index(parent) :], parent])
                    raise SchemaError(f"emitters form a cycle ({cycle}); break it", *key_path)
                if len(chain) > limits.SUB_EMITTERS:
                    raise SchemaError(
                        f"passes the limit of {limits.SUB_EMITTERS} sub-emitters in a chain; "
                        "shorten it",
                        *("emitters", name, "emit", "from"),
                    )
                chain.append(parent)

    def _check_scene(self) -> None:
        for path, part in parts_of(
            {
                "emitters": self.emitters,
                "lights": self.lights,
                "beams": self.beams,
                "fluids": self.fluids,
            }
        ):
            if isinstance(part, _NAMING_ANOTHER):
                self._check_reference(part, path)
        drawn = [*self.emitters, *self.meshes, *self.beams, *self.fluids, *self.sprites]
        for name in sorted({*self.output.only} - {*drawn, self.water and "water"}):
            raise SchemaError(
                f'there is no "{name}"; use one of: {", ".join(drawn)}', "output", "only"
            )
        for name in self.fluids.keys() & self.emitters.keys():
            raise SchemaError("is also an emitter's name; rename one of them", "fluids", name)
        lights = self.lights.items()
        casting = [n for n, each in lights if isinstance(each, DirectionalLight) and each.shadow]
        if len(casting) > 1:
            message = f'only one light casts shadows, and "{casting[0]}" does; remove this'
            raise SchemaError(message, "lights", casting[1], "shadow")

    def check_motion(self) -> None:
        """An inner effect is left to the outer, which may move it."""
        for name, emitter in self.emitters.items():
            if emitter.emit.per_distance and not (emitter.moves or self.is_moved(name)):
                raise SchemaError(
                    "emits nothing while it stands still; key its position, give it an orbit, or "
                    "add --move circle",
                    *("emitters", name, "emit", "per_distance"),
                )

    def instances_round(self, part: str) -> list[str]:
        """Return the names of the instances that a part is in, outermost first."""
        ends = (n for n, letter in enumerate(part) if letter == "/") if self.effects else ()
        return [part[:end] for end in ends if part[:end] in self.effects]

    def owner_of(self, part: str) -> str:
        """Return the innermost of those, or "" for a part of the effect's own."""
        return "".join(self.instances_round(part)[-1:])

    def trigger_of(self, part: str) -> str | None:
        """Return the innermost of those that starts at an event."""
        names = reversed(self.instances_round(part))
        return next((name for name in names if self.effects[name].parent is not None), None)

    def _instances(self, part: str) -> list[Instance]:
        return [self.effects[name] for name in self.instances_round(part)]

    def is_moved(self, emitter: str) -> bool:
        """Tell whether a `move` or an instance carries an emitter."""
        return bool(self.move) or any(e.moves or e.carrier for e in self._instances(emitter))

    def is_fixed(self, part: str) -> bool:
        """Tell whether the instances round a part leave it in one place, and on, at all times."""
        instances = self._instances(part)
        return not any(e.moves or e.start is not None or e.stop is not None for e in instances)

    def is_running(self, part: str, time: float) -> bool:
        return all(each.is_visible_at(time) for each in self._instances(part))

    def with_inner_parts(
        self, names: Collection[str], sections: Iterable[str] = SECTIONS
    ) -> list[str]:
        """Return the names, and those of the parts of each that is an instance."""
        parts = (part for section in sections for part in getattr(self, section))
        inner = (part for part in parts if not {*self.instances_round(part)}.isdisjoint(names))
        return [*dict.fromkeys([*names, *inner])]

    def completed(self) -> Self:
        """Return the effect with what follows from its keys spelled out."""
        effect = self._with_beam_times()
        if isinstance(self.move, str):
            largest = max((each.max_size for each in self.emitters.values()), default=1.0)
            effect = effect.model_copy(update={"move": named_path(self.move, 4 * largest)})
        if lights := {
            f"{name}.{key}": light
            for name, mesh in self.meshes.items()
            for key, light in mesh.model_lights(name).items()
        }:
            effect = effect.model_copy(update={"lights": lights | self.lights})
        return effect

    @property
    def carrier(self) -> Carrier | None:
        return self.move if isinstance(self.move, Carrier) else None

    def _with_beam_times(self) -> Self:
        """Return the effect in which emitters on a beam run only while that shows."""
        emitters = dict(self.emitters)
        for name, emitter in self.emitters.items():
            if isinstance(emitter.shape, BeamShape):
                beam, emit = self.beams[emitter.shape.beam], emitter.emit
                times = {
                    key: choose(given)
                    for key, choose, both in (
                        ("start", max, (beam.start, emit.start)),
                        ("stop", min, (beam.end, emit.stop)),
                    )
                    if (given := [time for time in both if time is not None])
                }
                emitters[name] = emitter.model_copy(update={"emit": emit.model_copy(update=times)})
        return self.model_copy(update={"emitters": emitters}) if self.beams and emitters else self

    def _check_reference(self, part: Section, path: tuple[str | int, ...]) -> None:
        for key, section in (
            ("mesh", "meshes"),
            ("emitter", "emitters"),
            ("beam", "beams"),
            ("name", "fluids"),
        ):
            name, known = getattr(part, key, None), getattr(self, section)
            if name is not None and name not in known:
                hint = suggestion(name, known) if known else f"add it under {section}"
                raise SchemaError(
                    f'there is no {"fluid" if key == "name" else key} "{name}"; {hint}', *path, key
                )
        if isinstance(part, Anchor) and part.emitter and self.emitters[part.emitter].emit.parent:
            raise SchemaError("a sub-emitter has no one place; name another", *path, "emitter")
        if isinstance(part, Attachment | Anchor) and part.bone is not None:
            model = self.meshes[str(part.mesh)].model
            if part.bone not in model.node_names:
                known = ", ".join(model.node_names)
                raise SchemaError(
                    f'{model.name} has no bone "{part.bone}"; it has {known}', *path, "bone"
                )

    @property
    def has_solids(self) -> bool:
        """Whether anything can hide particles: a mesh of either kind, or water."""
        return bool(self.water or self.meshes or any(e.mesh for e in self.emitters.values()))

    @property
    def footage(self) -> VideoBackground | None:
        return self.background if isinstance(self.background, VideoBackground) else None

    @property
    def origin(self) -> str:
        """The file or preset that the effect came from, as messages name it."""
        return self._loading.origin

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The effect's file, those that it extends, and every asset that it reads."""
        return (*self._loading.files, *self.assets)

    @property
    def assets(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(self._loading.assets))

    @property
    def embedded(self) -> dict[str, bytes]:
        """The assets that an importer made or found inside the file, by name."""
        return self._loading.embedded

    @property
    def warnings(self) -> tuple[str, ...]:
        """Warnings from loading: what is valid, but may not be what was meant."""
        return tuple(self._loading.warnings)

    @property
    def dropped(self) -> tuple[str, ...]:
        """Those warnings that name what an import left out, and so what `check` cannot guard."""
        return tuple(each for each in self.warnings if isinstance(each, Dropped))

    @property
    def approximated(self) -> tuple[str, ...]:
        """Those that name what is drawn otherwise than in its own engine."""
        return tuple(each for each in self.warnings if isinstance(each, Approximated))

    @property
    def loading(self) -> LoadContext:
        return self._loading

    def location_of(self, key: str) -> str:
        """Return the file and line, or the option, that gave a dotted key or what holds it."""
        while key and key not in self._loading.locations:
            key = key.rpartition(".")[0]
        return self._loading.locations[key] if key else self.origin

    @property
    def is_open_ended(self) -> bool:
        return self._loading.open_ended

    def ending_at(self, duration: float) -> Self:
        effect = self.model_copy(update={"duration": duration})
        effect._loading = replace(self._loading, open_ended=False)
        return effect

    @property
    def period(self) -> float | None:
        """The seconds after which a loop repeats."""
        return self.duration if self.loop else None

    @property
    def loop_steps(self) -> int:
        """The steps in a loop's period, or 0."""
        return round((self.period or 0) * self.step_rate)

    @property
    def frame_count(self) -> int:
        return round(self.duration * self.output.fps)

    @property
    def start_time(self) -> float:
        """When the simulation begins: at -prewarm, or at an earlier burst or `start`. A loop
        begins early enough for all that shows at time 0 to be born."""
        if self.loop:
            history = max(map(self.history_seconds, self.emitters), default=0.0)
            if self.fluids:  # one must be under way, and then repeat for as long as its embers live
                history += self.carried_periods * self.duration + max(self.duration, _FLUID_RUN_IN)
            return -self.prewarm - history
        times = [-self.prewarm]
        for emitter in self.emitters.values():
            times += [burst.time for burst in emitter.emit.bursts]
            times.append(emitter.emit.start or 0.0)
        times += [source.start or 0.0 for fluid in self.fluids.values() for source in fluid.sources]
        return min(times)

    @property
    def carried_periods(self) -> int:
        """In a loop, for how many periods before time 0 a fluid may have carried what shows."""

        def is_carried(name: str | None) -> bool:
            return name is not None and bool(
                self.emitters[name].fluids or is_carried(self.emitters[name].emit.parent)
            )

        seconds = max(map(self.history_seconds, filter(is_carried, self.emitters)), default=0.0)
        return math.ceil(seconds / self.duration) if self.loop else 0

    def history_seconds(self, name: str | None) -> float:
        """Return for how many seconds a spawn can affect an emitter's particles."""
        seconds = 0.0
        while name is not None:
            emitter = self.emitters[name]
            seconds += emitter.max_lifetime + (emitter.trail.length if emitter.trail else 0)
            seconds += emitter.emit.seconds if isinstance(emitter.emit, Triggered) else 0.0
            if self.loop and emitter.emit.pool:  # its lifetimes are scaled, or counted from `start`
                seconds += emitter.max_lifetime + self.duration
            if self.loop and (emitter.emit.max_alive or emitter.uses_spawn_order):
                seconds += self.duration
            name = emitter.emit.parent
        return seconds

    def frame_time(self, frame: int) -> float:
        rate = self.output.rate
        return float(frame * rate.denominator / rate.numerator)

    def effect_time(self, time: float) -> float:
        """Return the effect's time that the output shows at a time of its own."""
        if (retime := self.output.retime) is None:
            return time
        start = math.floor(time / self.duration) * self.duration if self.loop else 0.0
        return start + float(evaluate(retime, time - start).item())

    @property
    def end_time(self) -> float:
        """The effect's time at the end of the clip."""
        return self.effect_time(self.duration)

    def parents_first(self) -> list[str]:
        """Return the emitters' names, each after that of its parent."""

        def ancestors(name: str | None) -> int:
            count = 0
            while name is not None:
                name, count = self.emitters[name].emit.parent, count + 1
            return count

        return sorted(self.emitters, key=lambda name: (ancestors(name), name))
