"""Fits an effect to its loop: whatever cycles at a steady pace does so a whole number of times.

Births, pools and noise are made periodic by the simulation.
"""

import math
from collections.abc import Callable, Iterator
from functools import singledispatchmethod
from typing import Any

import numpy as np

from fxreel.effects.document import KeyPath
from fxreel.effects.models.model import Model
from fxreel.effects.schema.animation import Animation, Playing
from fxreel.effects.schema.base import SchemaError, Section, parts_of
from fxreel.effects.schema.camera import CameraOrbit
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.emission import Burst
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.material import Layer
from fxreel.effects.schema.mesh import SceneMesh
from fxreel.effects.schema.placed import Orbit
from fxreel.effects.schema.shapes import Mesh, Round
from fxreel.effects.schema.values import (
    Form,
    bounds,
    evaluate,
    form_of,
    is_animated,
    keys_run_over,
)
from fxreel.effects.schema.water import Water

Warn = Callable[[KeyPath, str], None]

FOR_EVER = 100.0  # seconds. A burst or a pool that lives this long is scenery, not a stream.
_REPEATS_AFTER = {"rotation": 360, "angle": 360, "offset": 1}


class _Fitter:
    def __init__(self, effect: Effect, warn: Warn) -> None:
        self._period, self._warn = effect.duration, warn
        self._mourned = {e.emit.parent for e in effect.emitters.values() if e.emit.when == "death"}

    def whole(self, pace: float, cycle: float, path: KeyPath) -> float:
        """Return the nearest pace that completes whole cycles of this length, and at least one."""
        if not (pace and cycle):
            return pace
        cycles = max(round(abs(pace) * self._period / cycle), 1)
        fitted = math.copysign(cycles * cycle / self._period, pace)
        if fitted / pace > 1.5:
            self._warn(
                path,
                f"runs {fitted / pace:.1f} times as fast, to come round once in the loop; "
                f"a duration of {cycle / abs(pace):.3g} s would suit it",
            )
        return fitted

    def fitted(self, value: Any, path: KeyPath) -> Any:
        if isinstance(value, dict):
            return {key: self.fitted(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, tuple):
            return tuple(self.fitted(item, (*path, index)) for index, item in enumerate(value))
        if not isinstance(value, Section) or isinstance(value, Form):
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
        return {"speed": self.whole(orbit.speed, 360, (*path, "speed"))}

    @changes.register
    def _round(self, shape: Round, path: KeyPath) -> dict[str, Any]:
        passes = {"loop": 1, "ping_pong": 2}.get(shape.mode, 0)
        return {"arc_speed": self.whole(shape.arc_speed, passes * shape.arc, (*path, "arc_speed"))}

    @changes.register
    def _burst(self, burst: Burst, path: KeyPath) -> dict[str, Any]:
        if burst.interval is None or burst.cycles is not None:
            return {}
        return {"interval": 1 / self.whole(1 / burst.interval, 1, (*path, "interval"))}

    @changes.register
    def _water(self, water: Water, path: KeyPath) -> dict[str, Any]:
        return {
            "drift": tuple(self.whole(v, water.texture_size, (*path, "drift")) for v in water.drift)
        }

    @changes.register
    def _emitter(self, emitter: Emitter, path: KeyPath) -> dict[str, Any]:
        emit = emitter.emit
        if emitter.on_touch != "none":
            message = "particles that touch each other cannot be periodic, so the loop may jump"
            self._warn((*path, "on_touch"), f"{message}; remove this")
        if emit.max_alive is not None:
            message = "which births it drops need not repeat, so the loop may jump"
            self._warn((*path, "emit", "max_alive"), f"{message}; lower the rate instead")
        for place, message in _emission_faults(emitter, self._period):
            self._warn((*path, "emit", *place), message)
        streams = emit.rate or emit.per_distance or emit.parent
        shortest = 0 if emitter.fade_rate else bounds(emitter.lifetime)[0]
        if streams or shortest < max(FOR_EVER, self._period):
            return {}
        if any(collider.die for collider in emitter.colliders):
            return {}
        return self._scenery(emitter, path)

    def _scenery(self, emitter: Emitter, path: KeyPath) -> dict[str, Any]:
        material, book = emitter.material, emitter.material.flipbook
        changes: dict[str, Any] = {"layers": self._scrolled(material.layers, (*path, "material"))}
        if book is not None and book.fps:
            cells = book.frames or math.prod(book.grid)
            fps = self.whole(book.fps, cells, (*path, "material", "flipbook", "fps"))
            changes["flipbook"] = book.model_copy(update={"fps": fps})
        motion = emitter.speed, emitter.velocity, emitter.acceleration, emitter.spin
        ages = emitter.over_life.model_fields_set or form_of(material.erosion or 0.0).follows_life
        ages = ages or (book and book.fps is None) or path[1] in self._mourned
        if ages or emitter.forces or any(any(bounds(value)) for value in motion):
            message = "particles that live for ever live one period in a loop, and then start anew"
            self._warn((*path, "lifetime"), f"{message}; give them a shorter life that fades")
        return {"lifetime": self._period, "material": material.model_copy(update=changes)}

    def _scrolled(self, layers: tuple[Layer, ...], path: KeyPath) -> tuple[Layer, ...]:
        fitted = []
        for index, layer in enumerate(layers):
            place = *path, "layers", index, "scroll"
            if isinstance(layer.scroll, tuple):
                scroll = tuple(self.whole(pace, 1, place) for pace in layer.scroll)
                layer = layer.model_copy(update={"scroll": scroll})
            else:
                self._warn(place, "only a constant can be fitted to the loop; give one")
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

        def paced(playing: Playing, place: KeyPath) -> Playing:
            clip = model.find_clip(playing.clip)
            assert clip is not None
            speed = self.whole(playing.speed, clip.duration, (*place, "speed"))
            return playing.model_copy(update={"speed": speed})

        if animation.timeline or not all(each.loop for each in (animation, *animation.mix)):
            self._warn(path, "ends in another pose than it began, so the loop jumps; loop one clip")
            return {}
        if not animation.mix:
            return {"animation": paced(animation, path)}
        mix = tuple(paced(share, (*path, "mix", i)) for i, share in enumerate(animation.mix))
        return {"animation": animation.model_copy(update={"mix": mix})}


def _emission_faults(emitter: Emitter, period: float) -> Iterator[tuple[KeyPath, str]]:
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
        yield ("rate",), f"is raised to one birth in the loop; {1 / emit.rate:.3g} s would suit it"
    if emit.pool and any(collider.die for collider in emitter.colliders):
        yield ("pool",), "in a loop, what a collider kills is not replaced at once; use a rate"
    if emit.pool and 0 < stop - start < period < stop - start + emitter.longest_life:
        yield ("pool",), "starts anew while its last lives run, so more are alive; stop it sooner"


def _crosses_seam(part: Any, period: float) -> bool:
    start, stop = getattr(part, "start", None), getattr(part, "stop", None)
    return (start is None or start <= 0) and (stop is None or stop >= period)


def _open_keys(effect: Effect) -> Iterator[KeyPath]:
    """Yield the places of keys over time that end the loop elsewhere than they begin it."""
    for path, keys in parts_of(effect):
        if not is_animated(keys) or keys_run_over(path) != "time":
            continue
        if path[0] in ("meshes", "sprites", "emitters"):
            owner = getattr(effect, str(path[0]))[path[1]]
            if path[0] == "emitters" and path[2] != "forces" and owner.space == "world":
                owner = owner.emit  # its keys matter at births only
            if not _crosses_seam(owner, effect.duration):
                continue
        gap = np.diff(evaluate(keys, [0, effect.duration]))
        if turn := _REPEATS_AFTER.get(str(path[-1])):
            gap -= turn * np.rint(gap / turn)
        if abs(gap).max() > 1e-6:
            yield path


def fitted(effect: Effect, warn: Warn) -> Effect:
    """Return the effect with its paces rounded to its loop, and warn of what cannot repeat."""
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
    for path in _open_keys(effect):
        warn(
            path,
            f"ends elsewhere than it began, so the loop jumps; repeat its value at {period:g} s",
        )
    result: Effect = _Fitter(effect, warn).fitted(effect, ())
    return result
