"""Checks that each expression reads only what has a value where it stands."""

from collections.abc import Iterator, Sequence
from typing import Any

from fxreel.effects.files.document import KeyPath
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.motion.forces import Spiral
from fxreel.effects.validation.fields import OneOf
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values.expressions import OF_A_PARTICLE, Expr
from fxreel.effects.values.sections import fields_along, keys_run_over, parts_of

_AXES = {
    "time": {"time"},
    "life": {"time", "life"},
    "speed": {"time", "speed"},
    "trail": {"time", "along"},
    "beam": {"time", "along"},
    "way": {"along"},
    "frame": {"along"},
    "heat": {"heat"},
    "brightness": {"brightness"},
}
_FIXED = {"rand", "id", "lifetime"}  # over a particle's life
_MOVING = {"velocity", "speed"}
# What is not known yet when these are worked out, at a birth.
_UNBORN = dict.fromkeys(("offset", "lifetime", "fade_rate"), _MOVING | {"lifetime"})
_UNBORN |= dict.fromkeys(("heading", "speed", "velocity", "inherit_velocity"), _MOVING)


def expressions_in(part: Any) -> Iterator[tuple[KeyPath, Expr]]:
    return ((path, each) for path, each in parts_of(part) if isinstance(each, Expr))


def _sampled_per(effect: Effect, path: KeyPath) -> str:
    """The outermost field that says so decides."""
    marks = (each for field in fields_along(effect, path) for each in field.metadata)
    return next((each.per for each in marks if isinstance(each, OneOf) and each.per), "effect")


def _of_an_emitter(effect: Effect, path: KeyPath, axis: str, per: str) -> set[str]:
    emitter, keys = effect.emitters[str(path[1])], path[2:]
    own = {"life"} if axis == "life" else {"time"}
    if keys[0] == "emit":
        return own | ({"rand"} if per != "effect" else set())
    is_spiral = keys[0] == "forces" and isinstance(emitter.forces[int(keys[1])], Spiral)
    if keys[:2] == ("over_life", "spin") or (is_spiral and keys[2] == "strength"):
        return own | _FIXED  # these are integrated from birth
    if keys[0] in ("lifetime", "fade_rate") and effect.loop and emitter.emit.pool:
        return {"rand"}  # they are fitted to the loop before any is born
    if per == "birth":
        return {"time", "rand", *OF_A_PARTICLE} - {"age", "life"} - _UNBORN.get(str(keys[0]), set())
    is_per_particle = per == "particle" or axis == "trail"
    return _AXES[axis] | ({"rand", *OF_A_PARTICLE} if is_per_particle else set())


def _known_at(effect: Effect, path: KeyPath) -> set[str]:
    axis, per = keys_run_over(effect, path), _sampled_per(effect, path)
    if axis not in ("time", "life", "speed", "trail", "beam"):
        return _AXES[axis]
    if path[0] == "emitters":
        return _of_an_emitter(effect, path, axis, per)
    if path[0] == "fluids":
        return {"time", "position", *_MOVING} if path[-1] == "acceleration" else {"time"}
    has_life = per in ("life", "particle") and (path[0] == "meshes" or _has_an_end(effect, path))
    is_random = per in ("birth", "particle")
    return _AXES[axis] | {name for name, has in (("life", has_life), ("rand", is_random)) if has}


def _has_an_end(effect: Effect, path: KeyPath) -> bool:
    beam = effect.beams[str(path[1])]
    return beam.end is not None and beam.end > (beam.start or 0)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"{name}(n)" if name == "rand" else name for name in names)


def misplaced_names(effect: Effect) -> Iterator[SchemaError]:
    for path, expression in expressions_in(effect):
        if unknown := sorted(expression.names - (known := _known_at(effect, path))):
            hint = f"here there is {_listed(sorted(known))}"
            if {"age", "life"} & {*unknown} and _sampled_per(effect, path) == "birth":
                hint = "this is read once, at birth; for what changes, use over_life"
            verb = "has" if len(unknown) == 1 else "have"
            yield SchemaError(f"{_listed(unknown)} {verb} no value here; {hint}", *path)
