"""Turns an inner effect's parts into parts of the outer one: renamed, and later in time.

They keep their own coordinates. The simulation places them, by the instances that they are in.
"""

import math
from collections.abc import Iterator, Mapping
from functools import singledispatchmethod
from typing import Any, cast

from fxreel.core.exact import column, rotate, rotation_matrix
from fxreel.core.rng import key_of
from fxreel.effects.analysis import workload
from fxreel.effects.files.document import SECTIONS, Warn
from fxreel.effects.loading import triggering
from fxreel.effects.schema.animation import Cue
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.fluid import FluidSource
from fxreel.effects.schema.instance import Instance
from fxreel.effects.schema.looks import lights
from fxreel.effects.schema.looks.beam import Beam
from fxreel.effects.schema.looks.material import Material, Ribbon
from fxreel.effects.schema.looks.water import Water
from fxreel.effects.schema.motion.emission import Burst, Emit
from fxreel.effects.schema.motion.forces import Turbulence
from fxreel.effects.schema.placed import Orbit, Timed
from fxreel.effects.validation.problems import SchemaError, suggestion
from fxreel.effects.values.expressions import Expr
from fxreel.effects.values.forms import Keys, OverLife, evaluate, is_animated
from fxreel.effects.values.sections import Axis, Delayed, Section, axis_of, named_section, parts_of

_LENGTHS = "soft", "tile_length", "range"  # that are read in the world


class _Rewriter:
    """For the parts of one instance. Those that start at an inner event have `is_timed` off."""

    def __init__(self, name: str, instance: Instance, inner: Effect, is_timed: bool) -> None:
        self._name, self._instance = name, instance
        self._rotation = rotation_matrix(evaluate(instance.rotation, instance.start or 0.0))
        self._start = instance.start if is_timed else None
        self._stop = instance.stop if is_timed else None
        self._delay, self._period = self._start or 0.0, inner.period if is_timed else None
        run_in = -inner.start_time if inner.loop else inner.prewarm
        self._prewarm = run_in if is_timed else 0.0

    def rewritten(self, value: Any, axis: Axis = "time") -> Any:
        if isinstance(value, dict):
            return {key: self.rewritten(item, axis) for key, item in value.items()}
        if isinstance(value, tuple):
            return tuple(self.rewritten(item, axis) for item in value)
        if isinstance(value, Keys):
            return self._keys(value) if axis == "time" else value
        if not isinstance(value, Section):
            return value
        inside = {}
        for key, field in type(value).model_fields.items():
            if (part := getattr(value, key)) is None:
                continue
            if named_section(field):
                inside[key] = f"{self._name}/{part}"
            elif key in value.model_fields_set or isinstance(part, Emit):
                inside[key] = self.rewritten(part, axis_of(field, axis))
        value = value.model_copy(update=inside)
        if isinstance(value, Delayed) and self._start is not None:
            value = value.delayed(self._start)
        changes = self.changes(value)
        if isinstance(
            value, Material | Ribbon | lights.Light | lights.ParticleLight | lights.BeamLight
        ):
            changes |= self._scaled(value, *_LENGTHS)
        return value.model_copy(update=changes | self._turned(value))

    def _keys(self, keys: Keys) -> Keys:
        if self._period is not None:
            keys = keys.repeating_every(self._period)
        return keys.delayed(self._delay) if self._delay else keys

    def _scaled(self, part: Section, *keys: str) -> dict[str, float]:
        given = (key for key in keys if getattr(part, key, None))
        return {key: getattr(part, key) * self._instance.scale for key in given}

    def _turned(self, part: Section) -> dict[str, Any]:
        if not isinstance(part, Ribbon) or part.axis is None:
            return {}
        return {"axis": tuple(rotate(self._rotation, column(part.axis))[:, 0].tolist())}

    def _reseeded(self, seed: int) -> dict[str, int]:
        return {"seed": int(key_of(self._name, seed) >> 1)}

    def _window(self, start: float | None, stop: float | None) -> dict[str, float]:
        """Return a part's `start` and `stop`, within those of the instance."""
        if self._start is not None:
            start = self._start + max(start or 0.0, 0.0)
        stops = [] if stop is None else [stop + self._delay]
        stops += [] if self._stop is None else [self._stop]
        window = {} if start is None else {"start": start}
        return window | ({"stop": max(min(stops), window.get("start", -math.inf))} if stops else {})

    def _running(self, start: float | None, stop: float | None) -> dict[str, float]:
        """As `_window`, for what is under way during its file's prewarm."""
        return self._window(-self._prewarm if start is None and self._prewarm else start, stop)

    @singledispatchmethod
    def changes(self, section: Section) -> dict[str, Any]:
        return {}

    @changes.register
    def _timed(self, part: Timed) -> dict[str, Any]:
        return self._window(part.start, part.stop)

    @changes.register
    def _inner_instance(self, part: Instance) -> dict[str, Any]:
        return {} if part.parent is not None else self._window(part.start, part.stop)

    @changes.register
    def _source(self, source: FluidSource) -> dict[str, Any]:
        return self._running(source.start, source.stop)

    @changes.register
    def _beam(self, beam: Beam) -> dict[str, Any]:
        seed = {} if beam.seed is None else self._reseeded(beam.seed)
        return self._window(beam.start, beam.end) | seed | {"duration": None}

    @changes.register
    def _emit(self, emit: Emit) -> dict[str, Any]:
        start = emit.start or 0.0 if isinstance(emit.rate, OverLife) else emit.start
        if emit.parent is None:
            return self._running(start, emit.stop)
        times = {"start": start, "stop": emit.stop}  # it ends with its parents, not with `stop`
        return {key: time + self._delay for key, time in times.items() if time is not None}

    @changes.register
    def _burst(self, burst: Burst) -> dict[str, Any]:
        is_single = burst.interval is None and burst.onsets is None
        if self._period is not None and is_single:
            early = math.ceil(self._prewarm / self._period) if self._start is None else 0
            time = burst.time % self._period - early * self._period
            return {"time": time + self._delay, "interval": self._period}
        is_cut_off = is_single and self._start is not None and burst.time < 0
        return {"time": self._delay + (0.0 if is_cut_off else burst.time)}

    @changes.register
    def _cue(self, cue: Cue) -> dict[str, Any]:
        return {"time": cue.time + self._delay}

    @changes.register
    def _orbit(self, orbit: Orbit) -> dict[str, Any]:
        return {"phase": orbit.phase - orbit.speed * self._delay}

    @changes.register
    def _turbulence(self, force: Turbulence) -> dict[str, Any]:
        return self._reseeded(force.seed)

    @changes.register
    def _shadow(self, shadow: lights.Shadow) -> dict[str, Any]:
        return self._scaled(shadow, "softness")


def _taken(name: str, instance: Instance, inner: Effect) -> Effect:
    """Return the inner effect without what `only` leaves out."""
    if not instance.only:
        return inner
    known = [*(part for section in SECTIONS for part in getattr(inner, section)), "water"]
    for index, wanted in enumerate(instance.only):
        if wanted not in known or (wanted == "water" and inner.water is None):
            hint = suggestion(wanted, known if inner.water else known[:-1])
            raise SchemaError(f'it has no part "{wanted}"; {hint}', "effects", name, "only", index)
    kept = {*inner.with_inner_parts(instance.only)}
    kept |= {each for part in kept for each in inner.instances_round(part)}
    sections = {
        section: {part: each for part, each in getattr(inner, section).items() if part in kept}
        for section in SECTIONS
    }
    return inner.model_copy(update=sections | ({} if "water" in kept else {"water": None}))


def _water(name: str, instance: Instance, water: Water, rewriter: _Rewriter) -> Water:
    height = evaluate(instance.position)[1, 0]
    is_level = evaluate(instance.rotation)[[0, 2]].tolist() == [[0.0], [0.0]]
    is_shifted = is_animated(water.height) and (height or instance.scale != 1)
    if instance.moves or not is_level or is_shifted or isinstance(water.height, Expr):
        raise SchemaError(
            "has water, which cannot be tilted or moved; leave that out with `only`",
            *("effects", name),
        )
    scale, water = instance.scale, cast(Water, rewriter.rewritten(water))
    waves = {"length": water.waves.length * scale, "speed": water.waves.speed * scale}
    changes = {
        "clarity": water.clarity * scale,
        "texture_size": water.texture_size * scale,
        "drift": tuple(speed * scale for speed in water.drift),
        "waves": water.waves.model_copy(update=waves),
    }
    if isinstance(water.height, float):
        changes["height"] = float(height + water.height * scale)
    return water.model_copy(update=changes)


def _warnings(instance: Instance, inner: Effect) -> Iterator[str]:
    if instance.moves and inner.fluids:
        yield "moves, but its fluids stay where it starts; key their sources in its own file"
    timed = (part for _, part in parts_of(inner) if isinstance(part, Timed)) if inner.loop else ()
    if instance.parent is None and any(each.start or each.end for each in timed):
        yield "is a loop, but here its parts with a start or a stop play once; place it again"


def _parts(name: str, instance: Instance, inner: Effect) -> dict[str, Any]:
    """Return the inner effect's sections, as the outer one holds them."""
    if instance.parent is not None and instance.stop is None:
        seconds = workload.last_birth(inner) if inner.is_open_ended else inner.duration
        instance = instance.model_copy(update={"stop": (instance.start or 0.0) + seconds})
    if instance.parent is not None:
        instance = instance.model_copy(update={"start": instance.start or 0.0})
    timed, untimed = (_Rewriter(name, instance, inner, is_timed) for is_timed in (True, False))

    def rewritten(part: str, value: Any) -> Any:
        is_own_trigger = isinstance(value, Instance) and value.parent is not None
        rewriter = untimed if is_own_trigger or inner.trigger_of(part) else timed
        if isinstance(value, Instance) and value.carrier is not None:
            value = value.carrying(rewriter.rewritten(value.carrier))
        return rewriter.rewritten(value)

    parts: dict[str, Any] = {
        section: {
            f"{name}/{part}": rewritten(part, value)
            for part, value in getattr(inner, section).items()
        }
        for section in SECTIONS
    }
    carrier = None if instance.moves else timed.rewritten(inner.carrier)
    parts["effects"] = {name: instance.carrying(carrier)} | parts["effects"]
    if instance.parent is not None:
        return triggering.started_by_events(name, parts, inner)
    return parts | ({"water": _water(name, instance, inner.water, timed)} if inner.water else {})


def _check_names(effect: Effect) -> None:
    for section in SECTIONS:
        for name in getattr(effect, section):
            outer, slash, _ = name.partition("/")
            if section == "effects" and slash:
                raise SchemaError(
                    "a / parts an effect's name from its parts'; rename it", section, name
                )
            if slash and outer in effect.effects:
                raise SchemaError(
                    f"is named like a part of {outer}; rename it, or change that part through "
                    f"effects.{outer}.params",
                    *(section, name),
                )


def _with_one_shadow(all_lights: dict[str, lights.Light]) -> dict[str, lights.Light]:
    casting = [name for name, light in all_lights.items() if getattr(light, "shadow", None)]
    inner = (name for name in casting[1:] if "/" in name)
    return all_lights | {
        name: all_lights[name].model_copy(update={"shadow": None}) for name in inner
    }


def with_parts_of(effect: Effect, inner: Mapping[str, Effect], warn: Warn) -> Effect:
    """`inner` has the loaded file of each instance."""
    _check_names(effect)
    merged: dict[str, Any] = {section: dict(getattr(effect, section)) for section in SECTIONS}
    water = effect.water
    for name, instance in effect.effects.items():
        taken = _taken(name, instance, inner[name])
        taken = taken if water is None else taken.model_copy(update={"water": None})
        for message in _warnings(instance, taken):
            warn(("effects", name), message)
        parts = _parts(name, instance, taken)
        water = parts.get("water", water)
        for section in SECTIONS:
            merged[section] |= parts[section]
    merged |= {"water": water, "lights": _with_one_shadow(merged["lights"])}
    if "step_rate" not in effect.model_fields_set:
        merged["step_rate"] = max(each.step_rate for each in (effect, *inner.values()))
    whole = effect.model_copy(update=merged)
    if only := effect.output.only:
        drawn = whole.with_inner_parts(only, ("emitters", "meshes", "beams", "fluids", "sprites"))
        kept = tuple(name for name in drawn if name not in whole.effects) or only
        whole = whole.model_copy(update={"output": effect.output.model_copy(update={"only": kept})})
    triggering.check_parents(whole)
    return whole
