"""Fits an effect to its loop period: each cyclic rate is rounded to a whole number of cycles.

The simulation itself makes spawning, pools and noise periodic.
"""

import math
from collections.abc import Iterator
from functools import singledispatchmethod
from typing import Any

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.assets.models.model import Model
from fxreel.effects.files.document import KeyPath, Warn
from fxreel.effects.schema.animation import Animation, Playing
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.looks.beam import Beam, Jitter
from fxreel.effects.schema.looks.material import Layer, Ribbon
from fxreel.effects.schema.looks.mesh import SceneMesh
from fxreel.effects.schema.looks.water import Water
from fxreel.effects.schema.motion.emission import Burst
from fxreel.effects.schema.motion.shapes import Mesh, Round
from fxreel.effects.schema.placed import Orbit
from fxreel.effects.schema.shot.camera import CameraOrbit
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values.expressions import Expr
from fxreel.effects.values.forms import Form, bounds, evaluate, follows_life, is_animated
from fxreel.effects.values.sections import Section, keys_run_over, parts_of

PERMANENT_LIFETIME = 100.0  # seconds. A burst or a pool that lives this long counts as permanent.
_WRAP_PERIODS = {"rotation": 360, "angle": 360, "offset": 1}


class _LoopQuantizer:
    def __init__(self, effect: Effect, warn: Warn) -> None:
        self._period, self._warn, self._effect = effect.duration, warn, effect
        self._death_event_parents = {
            e.emit.parent for e in effect.emitters.values() if e.emit.when == "death"
        }

    def quantize(self, rate: float, cycle: float, path: KeyPath) -> float:
        """Return the nearest rate that completes whole cycles of this length, and at least one."""
        if not (rate and cycle):
            return rate
        cycles = max(round(abs(rate) * self._period / cycle), 1)
        fitted = math.copysign(cycles * cycle / self._period, rate)
        if fitted / rate > 1.5:
            self._warn(
                path,
                f"runs {fitted / rate:.1f} times as fast, to complete one cycle in the loop; "
                f"a duration of {cycle / abs(rate):.3g} s would suit it",
            )
        return fitted

    def fitted(self, value: Any, path: KeyPath) -> Any:
        if isinstance(value, dict):
            return {key: self.fitted(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, tuple):
            return tuple(self.fitted(item, (*path, index)) for index, item in enumerate(value))
        if (
            not isinstance(value, Section)
            or isinstance(value, Form)
            or _has_own_clock(self._effect, path)
        ):
            return value
        inner = {
            key: self.fitted(getattr(value, key), (*path, key))
            for key in sorted(value.model_fields_set)
        }
        value = value.model_copy(update=inner)
        return value.model_copy(update=self.changes(value, path))

    @singledispatchmethod
    def changes(self, section: Section, path: KeyPath) -> dict[str, Any]:
        return {}

    @changes.register
    def _orbit(self, orbit: Orbit | CameraOrbit, path: KeyPath) -> dict[str, Any]:
        return {"speed": self.quantize(orbit.speed, 360, (*path, "speed"))}

    @changes.register
    def _round(self, shape: Round, path: KeyPath) -> dict[str, Any]:
        passes = {"loop": 1, "ping_pong": 2}.get(shape.mode, 0)
        return {
            "arc_speed": self.quantize(shape.arc_speed, passes * shape.arc, (*path, "arc_speed"))
        }

    @changes.register
    def _burst(self, burst: Burst, path: KeyPath) -> dict[str, Any]:
        if burst.interval is None or burst.cycles is not None:
            return {}
        return {"interval": 1 / self.quantize(1 / burst.interval, 1, (*path, "interval"))}

    @changes.register
    def _jitter(self, jitter: Jitter, path: KeyPath) -> dict[str, Any]:
        return {"frequency": self.quantize(jitter.frequency, 1, (*path, "frequency"))}

    @changes.register
    def _ribbon(self, ribbon: Ribbon, path: KeyPath) -> dict[str, Any]:
        if isinstance(ribbon, Beam) and not _crosses_seam(ribbon, self._period):
            return {}
        scroll = (
            {"scroll": self.quantize(ribbon.scroll, 1, (*path, "scroll"))} if ribbon.scroll else {}
        )
        return scroll | ({"layers": self._scrolled(ribbon.layers, path)} if ribbon.layers else {})

    @changes.register
    def _water(self, water: Water, path: KeyPath) -> dict[str, Any]:
        return {
            "drift": tuple(
                self.quantize(v, water.texture_size, (*path, "drift")) for v in water.drift
            )
        }

    @changes.register
    def _emitter(self, emitter: Emitter, path: KeyPath) -> dict[str, Any]:
        emit = emitter.emit
        if emitter.on_touch != "none":
            message = "particles that touch each other cannot be periodic, so the loop may jump"
            self._warn((*path, "on_touch"), f"{message}; remove this")
        for index in (n for n, force in enumerate(emitter.forces) if force in emitter.flocks):
            message = "a flock cannot be periodic, so the loop may jump"
            self._warn((*path, "forces", index), f"{message}; remove this")
        if emit.min_alive:
            message = "the spawns that it adds may differ between periods, so the loop may jump"
            self._warn((*path, "emit", "min_alive"), f"{message}; use a pool instead")
        if emit.max_alive is not None:
            message = "the spawns that it drops may differ between periods, so the loop may jump"
            self._warn((*path, "emit", "max_alive"), f"{message}; lower the rate instead")
        for key_path, message in _emission_warnings(emitter, self._period):
            self._warn((*path, "emit", *key_path), message)
        is_continuous = emit.rate or emit.per_distance or emit.parent
        shortest = 0 if emitter.fade_rate else bounds(emitter.lifetime)[0]
        if is_continuous or shortest < max(PERMANENT_LIFETIME, self._period):
            return {}
        if emitter.may_die_early:
            return {}
        return self._permanent_emitter(emitter, path)

    def _permanent_emitter(self, emitter: Emitter, path: KeyPath) -> dict[str, Any]:
        material, flipbook = emitter.material, emitter.material.flipbook
        changes: dict[str, Any] = {"layers": self._scrolled(material.layers, (*path, "material"))}
        if flipbook is not None and flipbook.fps:
            cells = flipbook.frames or math.prod(flipbook.grid)
            fps = self.quantize(flipbook.fps, cells, (*path, "material", "flipbook", "fps"))
            changes["flipbook"] = flipbook.model_copy(update={"fps": fps})
        motion = emitter.speed, emitter.velocity, emitter.acceleration, emitter.spin
        ages = emitter.over_life.model_fields_set or follows_life(material.erosion)
        ages = ages or (flipbook and flipbook.fps is None) or path[1] in self._death_event_parents
        if ages or emitter.forces or any(any(bounds(value)) for value in motion):
            message = "permanent particles live for one period in a loop, and then restart"
            self._warn((*path, "lifetime"), f"{message}; give them a shorter lifetime that fades")
        return {"lifetime": self._period, "material": material.model_copy(update=changes)}

    def _scrolled(self, layers: tuple[Layer, ...], path: KeyPath) -> tuple[Layer, ...]:
        fitted = []
        for index, layer in enumerate(layers):
            key_path = *path, "layers", index, "scroll"
            if isinstance(layer.scroll, tuple):
                scroll = tuple(self.quantize(rate, 1, key_path) for rate in layer.scroll)
                layer = layer.model_copy(update={"scroll": scroll})
            else:
                self._warn(key_path, "only a constant can be fitted to the loop; give one")
            fitted.append(layer)
        return tuple(fitted)

    @changes.register
    def _scene_mesh(self, mesh: SceneMesh, path: KeyPath) -> dict[str, Any]:
        if not _crosses_seam(mesh, self._period):
            return {}
        layers = self._scrolled(mesh.layers, path)
        return {"layers": layers} | self._animated(mesh.animation, mesh.model, path)

    @changes.register
    def _mesh_shape(self, shape: Mesh, path: KeyPath) -> dict[str, Any]:
        return self._animated(shape.animation, shape.file, path) if shape.file else {}

    def _animated(self, animation: Animation | None, model: Model, path: KeyPath) -> dict[str, Any]:
        if animation is None:
            return {}
        path = *path, "animation"

        def with_fitted_speed(playing: Playing, key_path: KeyPath) -> Playing:
            clip = model.find_clip(playing.clip)
            assert clip is not None
            speed = self.quantize(playing.speed, clip.duration, (*key_path, "speed"))
            return playing.model_copy(update={"speed": speed})

        if animation.timeline or not all(each.loop for each in (animation, *animation.mix)):
            self._warn(path, "starts and ends in different poses, so the loop jumps; loop one clip")
            return {}
        if not animation.mix:
            return {"animation": with_fitted_speed(animation, path)}
        mix = tuple(
            with_fitted_speed(entry, (*path, "mix", i)) for i, entry in enumerate(animation.mix)
        )
        return {"animation": animation.model_copy(update={"mix": mix})}


def _emission_warnings(emitter: Emitter, period: float) -> Iterator[tuple[KeyPath, str]]:
    emit, outside = (
        emitter.emit,
        f"lies outside the loop, so it emits nothing; use 0 to {period:g} s",
    )
    start, stop = max(emit.start or 0, 0), period if emit.stop is None else min(emit.stop, period)
    if stop <= start and (stop <= 0 or start >= period) and (start or emit.start != stop):
        yield ("start" if start else "stop",), outside
    for index, burst in enumerate(emit.bursts):
        if burst.time >= period:
            yield ("bursts", index, "time"), outside
    if isinstance(emit.rate, float) and not emit.parent and 0 < emit.rate * (stop - start) < 2 / 3:
        yield ("rate",), f"is raised to one spawn in the loop; {1 / emit.rate:.3g} s would suit it"
    if emit.pool and emitter.may_die_early:
        yield ("pool",), "in a loop, what a collider kills is not replaced at once; use a rate"
    if emit.pool and 0 < stop - start < period < stop - start + emitter.max_lifetime:
        yield (
            ("pool",),
            "restarts while its last particles still live, so more are alive; stop it sooner",
        )


def _has_own_clock(effect: Effect, path: KeyPath) -> bool:
    """What starts at an event repeats whenever that does."""
    if len(path) < 2 or path[0] not in ("emitters", "effects"):
        return False
    return effect.trigger_of(f"{path[1]}/" if path[0] == "effects" else str(path[1])) is not None


def _crosses_seam(part: Any, period: float) -> bool:
    start, stop = getattr(part, "start", None), getattr(part, "end", None)
    return (start is None or start <= 0) and (stop is None or stop >= period)


def _gap(value: Form, period: float) -> Floats:
    if isinstance(value, Expr):
        return np.nan_to_num(value.probed(period) - value.probed(0.0))
    return np.diff(evaluate(value, [0, period]))


def _discontinuous_keys(effect: Effect) -> Iterator[KeyPath]:
    """Yield the paths of animated values that differ between the loop's start and its end."""
    for path, keys in parts_of(effect):
        if isinstance(keys, Expr):
            if "time" not in keys.names:
                continue
        elif not is_animated(keys) or keys_run_over(effect, path) != "time":
            continue
        if _has_own_clock(effect, path):
            continue
        if path[0] in ("beams", "meshes", "sprites", "emitters", "effects"):
            owner = getattr(effect, str(path[0]))[path[1]]
            if (
                path[0] == "emitters"
                and path[2] not in ("forces", "colliders")
                and owner.space == "world"
            ):
                owner = owner.emit  # its keys are only read at spawn
            if not _crosses_seam(owner, effect.duration):
                continue
        gap = _gap(keys, effect.duration)
        if wrap := _WRAP_PERIODS.get(str(path[-1])):
            gap -= wrap * np.rint(gap / wrap)
        if abs(gap).max() > 1e-6:
            yield path


def fitted(effect: Effect, warn: Warn) -> Effect:
    """Return the effect with its rates rounded to its loop, and warn of what cannot repeat."""
    if effect.is_open_ended:
        raise SchemaError("a loop has no last particle; give its length in seconds", "duration")
    frames, fps = effect.duration * effect.output.fps, effect.output.fps
    if abs(frames - round(frames)) > 1e-3 or round(frames) < 1:
        nearest = " or ".join(f"{n / fps:.7g}" for n in (int(frames), int(frames) + 1) if n)
        raise SchemaError(
            f"a loop must be a whole number of frames, and {effect.duration:g} s at {fps:g} fps "
            f"is {frames:.6g}; use {nearest}",
            "duration",
        )
    period = effect.frame_time(effect.frame_count)
    steps = max(round(period * effect.step_rate), 1)
    effect = effect.model_copy(update={"duration": period, "step_rate": steps / period})
    for path in _discontinuous_keys(effect):
        warn(
            path,
            f"starts and ends at different values, so the loop jumps; "
            f"repeat its value at {period:g} s",
        )
    result: Effect = _LoopQuantizer(effect, warn).fitted(effect, ())
    return result
