"""An effect as `check` draws it: with the options and the framing that its golden remembers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import cast

from msgspec.structs import asdict

from fxreel import __version__
from fxreel.changes import overrides_of
from fxreel.core.images import COLOR, Frame
from fxreel.core.toolchain import toolchain
from fxreel.costs.inspecting import Inspection, inspect
from fxreel.drawing.frames import draw, frame_numbers
from fxreel.effects.analysis.identity import asset_hashes
from fxreel.effects.importers import OwnValues
from fxreel.effects.loading.overrides import Override
from fxreel.effects.schema.effect import Effect
from fxreel.effects.validation.problems import SchemaError
from fxreel.errors import InputError
from fxreel.framing.fitting import resolve_auto, with_duration
from fxreel.headless_gl.renderer.choice import driver_for
from fxreel.jobs.job import Job
from fxreel.media.files import ffmpeg
from fxreel.options import Changes
from fxreel.regression import goldens, values
from fxreel.regression.choosing import representative_frames
from fxreel.regression.engine_files import engine_values
from fxreel.regression.goldens import Framing, Options, Record, State
from fxreel.regression.sounds import sound_of
from fxreel.sim.hashing import digest
from fxreel.sim.simulation import Simulation
from fxreel.sim.snapshot import Snapshot


def _state_of(snapshot: Snapshot) -> State:
    parts = {
        f"{key[0]}.{key[1]}": each.hash
        for key, each in snapshot.states.items()
        if key[0] != "emitters"
    }
    parts |= {
        f"meshes.{name}": digest("", [mesh.vertices]) for name, mesh in snapshot.meshes.items()
    }
    emitters = {name: emitter.hash for name, emitter in snapshot.emitters.items()}
    return State(hash=snapshot.hash, emitters=emitters, parts=parts)


def with_framing(effect: Effect, framing: Framing) -> Effect | None:
    """Return None if the camera's other keys no longer fit that framing."""
    if (effect.camera.ortho_height is None) == (framing.ortho_height is None):
        with suppress(SchemaError):
            (camera := effect.camera.model_copy(update=asdict(framing))).check_at([0.0])
            return effect.model_copy(update={"camera": camera})
    return None


class Subject:
    def __init__(self, job: Job, folder: Path, stored: Record | None) -> None:
        self.folder, self.stored = folder, stored
        self.given = Options.of(job.settings["options"])
        remembered = None if job.settings["forget"] else stored
        self.options = self.given.over(remembered.options if remembered else Options())
        self.unresolved = self._read(job)
        self.passes: list[str] = job.settings["passes"]
        self.effect = with_duration(self.unresolved)  # an automatic camera is not yet fitted
        self.warnings = list(self.effect.warnings)
        self.hashes: dict[int, str] = {}  # of the state in the frames drawn with `hashing`

    def _read(self, job: Job) -> Effect:
        changes = {k: v for k, v in self.options.given().items() if k in Changes.__annotations__}
        overrides = overrides_of(cast(Changes, changes))
        effect = job.read(*overrides)
        kept = [
            Override(key, value, str(self.folder), is_default=True)
            for key, value in self.options.defaults.items()
            if effect.camera.auto or not key.startswith("camera.")
        ]
        return job.read(*overrides, *kept) if kept else effect

    @cached_property
    def fitted(self) -> Effect:
        """The effect as `render` would frame it now."""
        return resolve_auto(self.effect)

    @cached_property
    def is_edited(self) -> bool:
        assert self.stored is not None
        is_alike = values.are_alike(self.stored.effect, values.values_of(self.unresolved))
        return not is_alike or self.stored.assets != asset_hashes(self.effect)

    @cached_property
    def old(self) -> Effect | None:
        """The effect that the golden was stored from, if its assets are still there."""
        stored, now = self.stored, self.unresolved
        assert stored is not None
        names = next(iter(stored.frames.values())).emitters
        if (old := values.rebuilt(stored.effect, stored.assets, names, now)) is None:
            return None
        output = old.output.model_copy(update={"rasterizer": now.output.rasterizer})
        return with_duration(old.model_copy(update={"output": output}))

    @cached_property
    def driver(self) -> str:
        described = driver_for(self.effect)
        return f"{described['renderer']}, {described['version']}" if described else "no driver"

    @cached_property
    def toolchain(self) -> dict[str, str]:
        tools = toolchain() | {"the rasterizer": self.effect.output.rasterizer}
        return tools | ({"ffmpeg": ffmpeg.describe()["version"]} if self.effect.footage else {})

    @property
    def is_drawn_otherwise(self) -> bool:
        """Tell whether anything but the effect has changed since the golden was stored."""
        stored = self.stored
        assert stored is not None
        is_alike = (stored.driver, stored.toolchain) == (self.driver, self.toolchain)
        states = (
            (state.hash, self.hashes.get(n, state.hash)) for n, state in stored.frames.items()
        )
        return not is_alike or any(was != now for was, now in states)

    @cached_property
    def cost(self) -> Inspection | None:
        """None for a pass, which costs what its picture does."""
        return (
            inspect(self.fitted, frames=self.span) if self.effect.output.show == "color" else None
        )

    @cached_property
    def engine(self) -> OwnValues | None:
        return engine_values(self.unresolved, self.stored.engine if self.stored else None)

    @property
    def span(self) -> range:
        """All the frames that the golden stands for."""
        span = self.options.frames
        if span and not self.given.frames and span[1] >= self.effect.frame_count:
            raise InputError(
                f"{self.folder}: was stored with --frames {span[0]}-{span[1]}, and the effect is "
                "shorter now; give other --frames, or --forget"
            )
        return frame_numbers(self.effect, span and range(span[0], span[1] + 1))

    def numbers_to_store(self) -> list[int]:
        if self.options.frames or self.options.every:
            return list(self.span[:: self.options.every])
        return representative_frames(self.effect, self.span)

    def drawn(
        self, effect: Effect, numbers: Iterable[int], hashing: bool = False
    ) -> Iterator[tuple[int, Frame]]:
        numbers = list(numbers)
        times = [effect.frame_time(number) for number in numbers]
        shown = defaultdict[float, list[int]](list)  # a retime may hold one instant
        for number, time in zip(numbers, times, strict=True):
            shown[effect.effect_time(time)].append(number)

        def note_state(time: float, snapshot: Snapshot) -> None:
            if hashing and time in shown:  # with motion blur, no sample need be at a frame's time
                self.hashes.update(dict.fromkeys(shown[time], snapshot.hash))

        warnings = self.warnings if hashing else []
        frames = draw(effect, times, self.options.transparent, warnings, on_state=note_state)
        with closing(frames) as drawn:
            for images, number in zip(drawn, numbers, strict=True):
                yield number, images[COLOR]

    def record(self, numbers: list[int]) -> Record:
        """Return all but the framing and the fingerprints."""
        effect, simulation = self.effect, Simulation(self.effect)
        return Record(
            fxreel=__version__,
            version=goldens.VERSION,
            driver=self.driver,
            source=goldens.source_of(self.unresolved, self.folder),
            options=self.options,
            frame_count=effect.frame_count,
            frames={
                n: _state_of(simulation.at(effect.effect_time(effect.frame_time(n))))
                for n in numbers
            },
            assets=asset_hashes(effect),
            effect=values.values_of(self.unresolved),
            written=values.written_of(self.unresolved),
            toolchain=self.toolchain,
            passes=self.passes,
            sound=sound_of(effect, self.stored.sound if self.stored else None),
            engine=self.engine,
        )
