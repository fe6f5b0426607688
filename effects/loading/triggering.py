"""An instance with `from`: its emitters start anew at each event of another's particles.

All its occurrences share one set of emitters, and each particle knows when and where its own
began. So what would need a state or a clock for each occurrence is refused.
"""

from collections.abc import Iterator
from typing import Any

from fxreel.effects.files.document import KeyPath
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.instance import Instance
from fxreel.effects.schema.motion.emission import Triggered
from fxreel.effects.schema.motion.forces import Gather, Seek
from fxreel.effects.schema.motion.shapes import Mesh
from fxreel.effects.schema.placed import Anchor
from fxreel.effects.validation.problems import SchemaError, suggestion
from fxreel.effects.values.forms import is_animated, varies
from fxreel.effects.values.sections import parts_of

_COUNTED = "pool", "min_alive", "max_alive", "per_distance"
_SHARED_BY_PARTICLES = "uniforms", "tiling", "offset", "rim", "distance"


def _obstacles(emitter: Emitter, is_carried: bool) -> Iterator[KeyPath]:
    """Yield the keys that cannot run for each event by itself."""
    emit = emitter.emit
    yield from (("emit", key) for key in _COUNTED if getattr(emit, key) is not None)
    yield from (("emit", "bursts", n, "onsets") for n, e in enumerate(emit.bursts) if e.onsets)
    if emitter.on_touch != "none":
        yield ("on_touch",)
    turns = is_animated(emitter.rotation) or is_animated(emitter.scale)
    if emitter.space == "local" and (is_carried or emitter.moves or turns):
        yield ("space",)
    if emitter.trail and emitter.trail.span:
        yield "trail", "span"
    yield from (("colliders", n) for n, each in enumerate(emitter.colliders) if varies(each))
    for n, force in enumerate(emitter.forces):
        if isinstance(force, Seek | Gather):
            is_played = isinstance(force.target, Mesh) and force.target.animation
            if is_played or isinstance(force.target, Anchor) or varies(force.target):
                yield "forces", n, "target"
    for section in ("material", "trail", "links", "mesh"):
        shared = (
            (*_SHARED_BY_PARTICLES, "intensity") if section == "mesh" else ("uniforms", "distance")
        )
        for key in shared:
            for path, part in parts_of(getattr(getattr(emitter, section), key, None)):
                if is_animated(part) and "ramp" not in path:
                    yield section, key, *path


def _refusal(name: str, what: str, inner: Effect, key: str) -> SchemaError:
    return SchemaError(
        f"{what} ({inner.location_of(key)}) cannot start at an event; leave it out with `only`, "
        "change it there, or remove this",
        *("effects", name, "from"),
    )


def started_by_events(name: str, parts: dict[str, Any], inner: Effect) -> dict[str, Any]:
    """Return an instance's sections, with each emitter that has no parent waiting for events."""
    for section in ("beams", "fluids", "meshes", "lights", "sprites"):
        for part in getattr(inner, section):
            raise _refusal(name, f"{section}.{part}", inner, f"{section}.{part}")
    if inner.water is not None:
        raise _refusal(name, "water", inner, "water")
    instance: Instance = parts["effects"][name]
    emitters = dict(parts["emitters"])
    for part, original in inner.emitters.items():
        emitter = emitters[f"{name}/{part}"]
        is_carried = instance.moves or instance.carrier is not None or inner.is_moved(part)
        for path in _obstacles(original, is_carried):
            key = ".".join(map(str, ("emitters", part, *path)))
            raise _refusal(name, key, inner, key)
        if emitter.emit.parent is None:
            event = {"parent": instance.parent, "when": instance.when, "chance": instance.chance}
            emit = Triggered.model_construct(**vars(emitter.emit) | event)
            emitters[f"{name}/{part}"] = emitter.model_copy(update={"emit": emit, "space": "world"})
    return parts | {"emitters": emitters}


def check_parents(effect: Effect) -> None:
    """Raise a SchemaError if an instance's `from` names no emitter that has its event."""
    for name, instance in effect.effects.items():
        if (parent := instance.parent) is None:
            continue
        path = "effects", name, "from"
        if parent not in effect.emitters:
            hint = suggestion(parent, effect.emitters) if effect.emitters else "add one"
            raise SchemaError(f'there is no emitter "{parent}"; {hint}', *path)
        if name in effect.instances_round(parent):
            raise SchemaError("is its own part, so it would never start; name another", *path)
        if lack := effect.emitters[parent].lacks(instance.when):
            raise SchemaError(f'"{parent}" {lack}', *path)
    for name, emitter in effect.emitters.items():
        parent, trigger = emitter.emit.parent, effect.trigger_of(name)
        follows = trigger and parent and not isinstance(emitter.emit, Triggered)
        if follows and parent in effect.emitters and effect.trigger_of(parent) != trigger:
            raise SchemaError(
                f"starts at one event, and {parent} at another; move it into that one's file",
                *("emitters", name, "emit", "from"),
            )
