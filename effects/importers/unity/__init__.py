"""Unity's prefabs and scenes in text form, with their Shuriken particle systems."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from fxreel.effects import limits
from fxreel.effects.files.document import Document, Dropped
from fxreel.effects.importers.image_io import Assets
from fxreel.effects.importers.placement import euler_degrees
from fxreel.effects.importers.translation import (
    effect_3d,
    listing,
    no_effect,
    refusing_malformed,
    tidied,
    unused_name,
)
from fxreel.effects.importers.unity import emission, motion
from fxreel.effects.importers.unity.appearance import NOT_DRAWN, Appearance
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.hierarchy import Object, Project, with_components
from fxreel.effects.importers.unity.own_keys import own_values as own_values
from fxreel.effects.importers.unity.serialized import records_in
from fxreel.effects.importers.unity.shapes import shape
from fxreel.effects.importers.unity.system import System

BACKGROUND = "#303030"  # on which dark smoke and added light both show
_STAND_IN_BURST = 30
_EVENTS = "birth", "collision", "death"
_DROPPED_MODULES = "ExternalForces", "Trigger", "Lights", "CustomData", "LifetimeByEmitterSpeed"
_NEEDS_NO_WORD = re.compile(
    r"GameObject|\w*Transform|ParticleSystem(Renderer)?|Prefab\w*|\w+Settings|SceneRoots"
)


def _links(system: System) -> Iterator[tuple[Object, str | None, Fields]]:
    """Yield each sub-emitter, the event that fires it, and its settings."""
    module = system.module("Sub") or Fields({})
    links = [
        (each["emitter"], int(each.number("type")), each) for each in module.items("subEmitters")
    ]
    links += [
        (module[f"subEmitter{event.title()}{suffix}"], number, Fields({}))
        for number, event in enumerate(_EVENTS)
        for suffix in ("", "1")
    ]
    for reference, number, settings in links:
        child = system.component.referred(reference)
        if child is not None and child.kind == "ParticleSystem":
            yield child, dict(enumerate(_EVENTS)).get(number), settings


def _is_drawn(system: System) -> bool:
    renderer = system.renderer
    has_material = any(each.file_id for each in renderer.items("m_Materials"))
    has_look = renderer.number("m_RenderMode") < NOT_DRAWN or bool(system.module("Trail"))
    return bool(renderer.number("m_Enabled", 1) and has_material and has_look)


class _Translator:
    def __init__(self, project: Project, components: list[Object]) -> None:
        assets, self._project = Assets(), project
        self._systems = {each: System(each, project, assets) for each in components}
        self.emitters: dict[str, Any] = {}
        self.seconds, self.ends = 0.0, True
        ranks = {each: self._rank(system) for each, system in self._systems.items()}
        orders = {rank: order for order, rank in enumerate(sorted(set(ranks.values())))}
        self._orders = {each: min(orders[rank], 1000) for each, rank in ranks.items()}
        self._draws_all = not any(map(_is_drawn, self._systems.values()))

    @staticmethod
    def _rank(system: System) -> tuple[float, ...]:
        layer, order, fudge = (
            system.renderer.number(f"m_Sorting{k}") for k in ("Layer", "Order", "Fudge")
        )
        return layer, order, -fudge

    def _roots(self) -> list[System]:
        children = {child for system in self._systems.values() for child, _, _ in _links(system)}
        roots = [s for each, s in self._systems.items() if each not in children]
        roots = roots or list(self._systems.values())
        active = [system for system in roots if system.component.is_active]
        for system in (system for system in roots if system not in active):
            system.warn(f"is inactive, and is {'left out' if active else 'played all the same'}")
        shown = [s for s in active or roots if self._draws_all or _is_drawn(s) or any(_links(s))]
        return shown or active or roots

    def add_all(self) -> None:
        emits = {system: emission.emission(system) for system in self._roots()}
        is_scripted = not any(emits.values())
        for system, emit in emits.items():
            if is_scripted:
                system.warn(
                    f"emits only when a script says so; a burst of {_STAND_IN_BURST} is played"
                )
                emit = {"bursts": [{"count": _STAND_IN_BURST}]}
            elif emit is None and _is_drawn(system):
                system.drop("emits only when a script says so, and is left out")
            if emit is not None:
                self.ends &= is_scripted or not system.loops
                running = system.duration if system.loops or emit.get("stop") else 0
                with refusing_malformed(self._project.document, 0, f'"{system.component.name}"'):
                    self._add(system, {"emit": emit}, [], max(system.start, 0) + min(running, 5))

    def _add(self, system: System, keys: dict[str, Any], chain: list[Object], delay: float) -> None:
        component, placement = system.component, system.component.placement
        if len(self.emitters) >= limits.IMPORTED_EMITTERS:
            system.drop(f"is past the limit of {limits.IMPORTED_EMITTERS} emitters, and dropped")
            return
        is_visible = _is_drawn(system) or self._draws_all
        if is_visible and not _is_drawn(system):
            system.warn("its renderer is off or has no material; it is drawn all the same")
        for name in filter(system.module, _DROPPED_MODULES):
            system.drop(f"the module {name} is dropped")
        emitter: dict[str, Any] = keys | {
            "lifetime": system.over_duration(system.lifetime),
            "position": None if chain else placement.position,
            "rotation": euler_degrees(placement.rotation),
            "scale": system.shape_scale,
            "space": "local" if system.is_local and not chain else None,
            "shape": shape(system),
            **motion.forces(system),
            "colliders": motion.colliders(system),
        }
        emitter |= Appearance(system, is_visible).keys(self._orders.get(component, 0))
        emitter["over_life"]["speed"] = motion.speed_over_life(system)
        name = unused_name(component.name, self.emitters)
        self.emitters[name], delay = tidied(emitter), delay + system.lifetime.peak
        self.seconds = max(self.seconds, delay)
        for linked, when, settings in _links(system):
            child = replace(system, component=linked, is_child=True)
            if when is None or (when == "collision" and not emitter["colliders"]):
                child.drop("waits for a trigger, a script or a collision that never comes")
            elif linked not in (*chain, component):
                for own in self._as_child(child, system, name, when, settings):
                    self._add(child, own, [*chain, component], delay)

    @staticmethod
    def _as_child(
        child: System, parent: System, name: str, when: str, settings: Fields
    ) -> Iterator[dict[str, Any]]:
        inherits, chance = int(settings.number("properties")), settings.number("emitProbability", 1)
        if inherits > 3:
            child.approximate("inherits only its parent's colour and size")
        for emit in emission.child_emissions(child, parent, when):
            if chance < 1:
                emit |= {"rate": emit["rate"] * chance} if "rate" in emit else {"chance": chance}
            taken = {
                "inherit_color": bool(inherits & 1) or None,
                "inherit_size": bool(inherits & 2) or None,
            }
            yield {"emit": {"from": name} | emit} | taken


def translate(data: bytes, path: Path) -> Document:
    project = Project(document := Document(str(path)), path.parent)
    with refusing_malformed(document, 0, "it"):
        scope = project.objects(records_in(data, path), [path])
        if not any(each.kind == "ParticleSystem" for each in scope.values()):
            raise no_effect(path, "it has no particle system")
        every = with_components(scope)
        components = [each for each in every if each.kind == "ParticleSystem" and not each.is_gone]
        if not (components := [each for each in components if not each.record.is_stripped]):
            raise no_effect(path, "it has no particle system")
        others = Counter(each.kind for each in every if not _NEEDS_NO_WORD.fullmatch(each.kind))
        if others:
            kinds = sorted(others, key=lambda kind: not kind.startswith(("Mono", "Anim")))
            names = listing(kind.replace("MonoBehaviour", "scripts") for kind in kinds)
            project.notes.add(
                "", Dropped(f"only particles are drawn; these components are dropped: {names}")
            )
        translator = _Translator(project, components)
        translator.add_all()
        move = None
        if any("per_distance" in emitter["emit"] for emitter in translator.emitters.values()):
            project.notes.add("", "emits by distance, so it is moved along a circle")
            move = "circle"
        blending = None if project.blends_linearly else "srgb"
        timing = translator.emitters, translator.seconds, translator.ends
        document.data = effect_3d(*timing, background=BACKGROUND, blending=blending, move=move)
    project.notes.warn_in(document)
    return document
