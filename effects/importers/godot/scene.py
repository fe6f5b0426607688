"""Puts a scene's emitters, meshes, lights, camera and environment together as an effect."""

import math
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from fxreel.effects.importers.godot.files.animations import Playing
from fxreel.effects.importers.godot.files.project import Project, Resource
from fxreel.effects.importers.godot.files.scene_tree import Node, Subject
from fxreel.effects.importers.godot.nodes import cameras, environment, lights
from fxreel.effects.importers.godot.nodes.canvas_items import CANVAS_ITEMS, canvas_meshes
from fxreel.effects.importers.godot.nodes.solids import SOLIDS, mesh_of
from fxreel.effects.importers.godot.particles.emitters import Emitters
from fxreel.effects.importers.godot.particles.parameters import NODE_TYPES, Particles
from fxreel.effects.importers.translation import (
    effect_2d,
    effect_3d,
    refusing_malformed,
    round_floats,
    unused_name,
    without_defaults,
)

_MOST_LIGHTS = 32
_LONGEST = 60.0  # seconds of an animation that are shown
_DEFAULTS = {
    "position": [0, 0, 0],
    "rotation": [0, 0, 0],
    "scale": [1, 1, 1],
    "order": 0,
    "intensity": 1,
}
_DEFAULTS |= {"color": [1, 1, 1, 1], "tiling": [1, 1], "offset": [0, 0]}


def _named(parts: Iterator[tuple[str, dict[str, Any] | None]]) -> dict[str, Any] | None:
    found: dict[str, Any] = {}
    for name, part in parts:
        if part is not None:
            found[unused_name(name, found)] = without_defaults(_DEFAULTS, round_floats(part))
    return found or None


def _meshes(drawn: dict[Node, int], project: Project) -> Iterator[tuple[str, dict[str, Any]]]:
    has_solids = any(node.type in SOLIDS and mesh_of(node) for node in drawn)
    for node, order in drawn.items():
        with refusing_malformed(project.document, node.line, node.name):
            if node.type in SOLIDS:
                yield from (
                    (node.name, m) for m in SOLIDS[node.type](Subject(node, project), has_solids)
                )
            elif node.type in CANVAS_ITEMS:
                yield from ((node.name, m) for m in canvas_meshes(Subject(node, project), order))


def _lights(
    nodes: list[Node], surroundings: tuple[Resource, Subject] | None, project: Project
) -> Iterator[tuple[str, dict[str, Any] | None]]:
    """With neither lights nor an environment, our own rig stands in for the editor's."""
    suns = [node for node in nodes if lights.LIGHTS[node.type] == "directional"]
    caster = next((node for node in suns if node.flag("shadow_enabled")), None)
    for node in nodes:
        yield node.name, lights.light(Subject(node, project), node is caster)
    if nodes or surroundings:
        yield (
            "ambient",
            environment.ambient_light(*surroundings) if surroundings else lights.PREVIEW_SKY,
        )
        yield "sun", None if suns or (nodes and surroundings) else lights.PREVIEW_SUN


def _surroundings(holders: list[Node], project: Project) -> tuple[Resource, Subject] | None:
    found = ((node.resource("environment"), Subject(node, project)) for node in holders)
    return next(((each, subject) for each, subject in found if each is not None), None)


def _fills_the_window(node: Node) -> bool:
    holders = [*takewhile(lambda each: each.is_2d, node.lineage())]
    if all(
        each.is_control and any(k.startswith("anchor_") for k in each.values) for each in holders
    ):
        return True
    return any(each.type in ("CanvasLayer", "ParallaxBackground") for each in node.lineage())


def _camera(camera: Node | None, drawn: list[Node], project: Project) -> dict[str, Any] | None:
    if drawn[0].is_2d and (camera or any(map(_fills_the_window, drawn))):
        return cameras.on_canvas(camera, project)
    if camera is not None:
        return cameras.in_space(Subject(camera, project), drawn)
    driven = (n for n in drawn if n.type in NODE_TYPES and Particles(n, project).process_shader)
    return next((cameras.round_the_bounds(node, project) for node in driven), None)


def _duration(emitters: Emitters, playing: list[Playing], has_meshes: bool) -> dict[str, Any]:
    """Return nothing if the particles alone decide it."""
    shown = [each for each in playing if any(track.is_carried for _, track in each.tracks)]
    if not shown and not (has_meshes and not emitters.found):
        return {}
    seconds = min(max((each.seconds for each in shown), default=0.0), _LONGEST)
    if shown and emitters.end < math.inf and not any(each.loops for each in shown):
        return {"duration": max(seconds, min(emitters.end, _LONGEST), 0.1)}
    return {"duration": min(max(math.ceil(max(seconds, emitters.seconds)), 3), 20)}


def effect_of(
    every: list[Node], drawn: dict[Node, int], playing: list[Playing], project: Project
) -> tuple[dict[str, Any], list[Node]]:
    """Return the effect, and all nodes that went into it."""
    is_2d = next(iter(drawn)).is_2d
    own = [n for n in every if not any(each.type.endswith("Viewport") for each in n.lineage())]
    camera = cameras.current(own, is_2d)
    view = _camera(camera, [*drawn], project)
    emitters = Emitters(project, drawn, every)
    holders = [node for node in own if node.type == "WorldEnvironment"]
    surroundings = _surroundings([*filter(None, [camera]), *holders], project)
    lamps = [node for node in own if node.type in lights.LIGHTS and not is_2d]
    for node in lamps[_MOST_LIGHTS:]:
        Subject(node, project).drop(f"is past the limit of {_MOST_LIGHTS} lights, and dropped")
    more = {
        "background": environment.clear_color(project),
        "meshes": _named(_meshes(drawn, project)),
    }
    more |= environment.look_of(*surroundings, is_2d) if surroundings else {}
    more |= {"camera": view} if view else {}
    if is_2d:
        more |= {"blending": None} if project.has_linear_canvas else {}
    else:
        more["lights"] = _named(_lights(lamps[:_MOST_LIGHTS], surroundings, project))
    more |= _duration(emitters, playing, bool(more["meshes"]))
    effect = (effect_2d if is_2d else effect_3d)(
        emitters.found, emitters.seconds, emitters.end < math.inf, **more
    )
    return effect, [*drawn, *lamps, *holders, *filter(None, [camera])]
