"""Which of a scene's nodes are its effect."""

import re
from collections import Counter
from collections.abc import Iterator

from fxreel.effects.files.document import Dropped
from fxreel.effects.importers.godot.files.project import Project, Resource
from fxreel.effects.importers.godot.files.scene_tree import Node, Subject
from fxreel.effects.importers.godot.nodes.cameras import CAMERAS
from fxreel.effects.importers.godot.nodes.canvas_items import CANVAS_ITEMS
from fxreel.effects.importers.godot.nodes.lights import LIGHTS
from fxreel.effects.importers.godot.nodes.solids import SOLIDS, mesh_of
from fxreel.effects.importers.godot.particles.forces import ATTRACTORS, COLLIDERS
from fxreel.effects.importers.godot.particles.parameters import NODE_TYPES
from fxreel.effects.importers.godot.resources.meshes import file_size
from fxreel.effects.importers.translation import listing

MOST_MESHES = 64  # nodes
_MOST_MODEL_BYTES = 16_000_000
_DRAWN = *NODE_TYPES, *SOLIDS, *CANVAS_ITEMS
_READ = *_DRAWN, *LIGHTS, *CAMERAS, *COLLIDERS, *ATTRACTORS, "WorldEnvironment", "AnimationPlayer"
_INVISIBLE = re.compile(
    r"Node(2D|3D)?$|Spatial|Position|Marker|Control$|.*(Container|Body|Layer$)|Area|Collision|Audio|Timer"
    r"|.*Cast|Visib|Multiplayer|Navigation|Path|Remote|Spring|Skeleton|Bone|RootMotion|.*Viewport|Parallax"
    r"|BackBuffer|CSGCombiner|Tween"
)
_OF_A_GAME = re.compile(r".*(Button|Container|Body)|AnimationTree|TileMap|GridMap|Navigation")


def _materials(node: Node) -> Iterator[Resource]:
    own = [
        node.resource(key)
        for key in node.values
        if "material" in key and key != "use_parent_material"
    ]
    mesh = node.resource("mesh")
    yield from filter(None, [*own, mesh and mesh.resource("material")])
    surfaces = mesh and mesh.raw("_surfaces")
    for surface in surfaces if isinstance(surfaces, list) else ():
        if isinstance(surface, dict) and isinstance(surface.get("material"), Resource):
            yield surface["material"]


def is_effect(node: Node) -> bool:
    """Tell particles, and what has a shader or is animated, from scenery."""
    if node.type in (*NODE_TYPES, "Decal") or any(each.tracks for each in node.lineage()):
        return True
    inner = node.walk() if node.path else [node]  # a model's own nodes may be given materials
    return any(
        each.type == "ShaderMaterial" or each.tracks for part in inner for each in _materials(part)
    )


def _is_on_screen(node: Node, shown_viewports: set[Node]) -> bool:
    """Containers lay their children out, and a viewport shows only where a texture has it."""
    for each in node.lineage():
        is_contained = each.parent is not None and each.parent.type.endswith("Container")
        if each.is_control and is_contained:
            return False
        if each.type.endswith("Viewport") and each not in shown_viewports:
            return False
    return True


def _visible(nodes: list[Node], project: Project) -> list[Node]:
    hidden = [node for node in nodes if not project.timeline.keyed(node.is_visible).values.any()]
    is_played = not any(is_effect(node) for node in nodes if node not in hidden)
    for node in filter(is_effect, hidden):
        fate = "is played all the same" if is_played else "is left out"
        project.notes.add(node.name, f"is hidden, and {fate}")
    return [node for node in nodes if node not in hidden or (is_played and is_effect(node))]


def _of_one_space(nodes: list[Node], project: Project) -> list[Node]:
    effects = [each for each in nodes if each.type in NODE_TYPES] or [*filter(is_effect, nodes)]
    is_2d = 2 * sum(node.is_2d for node in effects) > len(effects)
    for node in (node for node in nodes if node.is_2d != is_2d):
        project.notes.add(
            node.name, Dropped(f"is left out, since most of the scene is {3 - is_2d}D")
        )
    return [node for node in nodes if node.is_2d == is_2d]


def _affordable(nodes: list[Node], project: Project) -> list[Node]:
    """A level's scenery would take long to load, and hide its effects."""
    meshes = [node for node in nodes if node.type not in NODE_TYPES]

    def is_light(some: list[Node]) -> bool:
        if len(some) > MOST_MESHES:
            return False
        sizes = {mesh.path: file_size(mesh) for mesh in map(mesh_of, some) if mesh}
        return sum(sizes.values()) <= _MOST_MODEL_BYTES

    effects = [*filter(is_effect, meshes)]
    kept = {
        *next(
            filter(is_light, (meshes, effects, [n for n in effects if not n.path][:MOST_MESHES])),
            [],
        )
    }
    for node in (node for node in meshes if node not in kept):
        project.document.is_incidental = True
        Subject(node, project).drop("is left out, since the scene is as large as a level")
    return [node for node in nodes if node.type in NODE_TYPES or node in kept]


def _layer(node: Node) -> tuple[float, float]:
    layers = (each for each in node.lineage() if each.type in ("CanvasLayer", "ParallaxBackground"))
    layer = next(
        (each.number("layer", 1 if each.type == "CanvasLayer" else -100) for each in layers), 0
    )
    z_index = 0.0
    for each in node.lineage():
        z_index += each.number("z_index")
        if not each.flag("z_as_relative", default=True):
            break
    return layer, z_index


def _in_drawing_order(root: Node) -> Iterator[Node]:
    pending = [(root, False)]
    while pending:
        node, is_due = pending.pop()
        if is_due:
            yield node
            continue
        children = [*node.children.values()]
        behind = [each for each in children if each.flag("show_behind_parent")]
        after = [(each, False) for each in children if not each.flag("show_behind_parent")]
        pending += reversed([*((each, False) for each in behind), (node, True), *after])


def drawn_nodes(root: Node, project: Project) -> dict[Node, int]:
    """Return those that are translated, each with its place in a canvas's order."""
    every = [node for node in _in_drawing_order(root) if node.type in _DRAWN]
    round_particles = {each for node in every if node.type in NODE_TYPES for each in node.lineage()}
    shown = {
        node: None
        for node in every
        if node.type in NODE_TYPES or _is_on_screen(node, round_particles)
    }
    for node in (node for node in every if node not in shown and is_effect(node)):
        Subject(node, project).drop("is in a container or a viewport, and is left out")
    nodes = _affordable(_of_one_space(_visible([*shown], project), project), project)
    has_particles = any(node.type in NODE_TYPES for node in nodes)
    is_of_a_game = any(_OF_A_GAME.match(node.type) for node in root.walk())
    project.document.is_incidental = not has_particles and (
        project.document.is_incidental or is_of_a_game
    )
    ranks = enumerate(sorted(nodes, key=_layer)) if any(map(is_effect, nodes)) else ()
    return {node: min(rank, 1000) for rank, node in ranks}


def name_the_rest(every: list[Node], project: Project) -> None:
    others = Counter(n.type for n in every if n.type not in _READ and not _INVISIBLE.match(n.type))
    if others:
        project.notes.add("", Dropped(f"these nodes are dropped: {listing(others)}"))
    scripts = (node.values.get("script", (None, None)) for node in every)
    names = [file.name_of(script) or "built in" for script, file in scripts if script and file]
    if names:
        project.notes.add(
            "", Dropped(f"scripts are not run: {listing(n.rpartition('/')[2] for n in names)}")
        )
