"""Godot's scenes and process materials, of versions 3 and 4."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from fxreel.effects import limits
from fxreel.effects.files.document import Document
from fxreel.effects.importers.godot import motion
from fxreel.effects.importers.godot.appearance import Appearance
from fxreel.effects.importers.godot.own_keys import own_values as own_values
from fxreel.effects.importers.godot.parameters import NODE_TYPES, PROCESS_TYPES, Particles
from fxreel.effects.importers.godot.project import File, Project, Resource, parsed
from fxreel.effects.importers.godot.scene_tree import Node, tree_of
from fxreel.effects.importers.godot.text_format import Call
from fxreel.effects.importers.image_io import Assets
from fxreel.effects.importers.placement import Placement
from fxreel.effects.importers.translation import (
    effect_2d,
    effect_3d,
    expected,
    listing,
    no_effect,
    refusing_malformed,
    tidied,
    unused_name,
)

_COLLIDERS = "GPUParticlesCollisionBox3D", "GPUParticlesCollisionSphere3D"
_CONTAINERS = (
    "Node",
    "Node2D",
    "Node3D",
    "Spatial",
    "Position2D",
    "Position3D",
    "Marker2D",
    "Marker3D",
)
_EVENTS = {2: ("death", "end"), 3: ("collision", "collision"), 4: ("birth", "start")}
# What bears neither on the motion nor on the look, or only where something that was read says so.
_NO_MATTER = re.compile(
    r"resource_|script|metadata/|__meta__|editor_|unique_name|visibility_|.*cull_|.*_shadow|gi_|layers"
    r"|fixed_fps|fract_delta|interpolate|process_|pause_mode|physics_interp|light_mask|seed|use_fixed"
    r"|emission_|collision_|sub_emitter|turbulence_|trail_(lifetime|section)|draw_passes|draw_skin"
    r"|(particle_)?flag_rotate_y|flatness|scale_curve_|scale_over_|directional_|texture_repeat"
    r"|attractor_|render_priority|show_behind|z_as_relative|y_sort|emitting|one_shot|preprocess"
    r"|explosiveness|direction|spread|initial_velocity|inherit_velocity|position|rotation|scale$|transform$"
)


def _z_index(node: Node) -> float:
    total = 0.0
    for each in node.lineage():
        total += each.number("z_index")
        if not each.flag("z_as_relative", default=True):
            break
    return total


class _Translator:
    def __init__(self, project: Project, nodes: list[Node], colliders: list[Node]) -> None:
        self._project, self._colliders, self._assets = project, colliders, Assets()
        self._orders = {node: order for order, node in enumerate(sorted(nodes, key=_z_index))}
        self.emitters: dict[str, Any] = {}
        self.seconds, self.ends = 0.0, True

    def _child_of(self, particles: Particles) -> Node | None:
        path = particles.node.raw("sub_emitter")
        child = path and particles.node.find(str(expected(path, Call, "sub_emitter").arguments[0]))
        return child if child in self._orders else None

    def add_all(self) -> None:
        every = [Particles(node, self._project.notes) for node in self._orders]
        children = {self._child_of(particles) for particles in every}
        for particles in [each for each in every if each.node not in children] or every[:1]:
            with refusing_malformed(
                self._project.document, particles.node.line, particles.node.name
            ):
                self._add(particles, {}, [], 0.0)

    def _add(
        self, particles: Particles, emit: dict[str, Any], chain: list[Node], delay: float
    ) -> None:
        node, project = particles.node, self._project
        if len(self.emitters) >= limits.IMPORTED_EMITTERS:
            particles.warn(f"is past the limit of {limits.IMPORTED_EMITTERS} emitters, and dropped")
            return
        placement = Placement(np.eye(4)) if emit else node.placement
        birth = motion.birth(particles, placement, self._assets)
        if emit:  # it starts where its parent is, whatever its shape
            launch = {
                k: v for k, v in birth["shape"].items() if k.startswith(("scatter", "direction"))
            }
            birth |= {"shape": {"type": "point"} | launch, "scale": None}
            birth |= {"speed": 0, "inherit_velocity": 1} if emit.pop("keeps_velocity") else {}
        look = Appearance(particles, placement, project, self._assets)
        emitter = {
            "emit": emit or motion.emission(particles),
            "lifetime": motion.lifetime(particles),
        }
        emitter |= birth | {"space": "local" if particles.is_local and not emit else None}
        emitter |= motion.forces(particles, placement)
        emitter |= {"colliders": motion.colliders(particles, self._colliders)}
        emitter |= look.on_canvas() if node.is_2d else look.in_space()
        if node.is_2d:
            emitter["material"]["order"] = self._orders[node] % 1000
        name = unused_name(node.name, self.emitters)
        self.emitters[name] = tidied(emitter)
        self.seconds = max(self.seconds, delay + particles.lifetime + min(particles.lifetime, 3))
        self.ends &= bool(emit) or node.flag("one_shot")
        for holder in dict.fromkeys([node, particles.process]):
            if unread := holder.unread(_NO_MATTER):
                particles.warn(f"these properties are dropped: {', '.join(unread)}")
        for child, child_emit in self._sub_emitter(particles, name, [*chain, node]):
            self._add(child, child_emit, [*chain, node], delay + particles.lifetime)

    def _sub_emitter(
        self, particles: Particles, name: str, chain: list[Node]
    ) -> Iterator[tuple[Particles, dict[str, Any]]]:
        process, node = particles.process, self._child_of(particles)
        mode = int(process.number("sub_emitter_mode"))
        if node is None or node in chain or not mode:
            return
        child = Particles(node, particles.notes)
        emit = {"from": name, "max_alive": motion.amount(child)}
        emit |= {"keeps_velocity": process.flag("sub_emitter_keep_velocity")}
        if mode not in _EVENTS:
            yield (
                child,
                emit | {"rate": process.number("sub_emitter_frequency", 4) * particles.pace},
            )
        elif _EVENTS[mode][0] != "collision" or "colliders" in self.emitters[name]:
            count = int(process.number(f"sub_emitter_amount_at_{_EVENTS[mode][1]}", 1))
            yield child, emit | {"when": _EVENTS[mode][0], "count": count}
        else:
            child.warn("is emitted at collisions, and there are none")


def _node_for(material: Resource, file: File) -> Node:
    """A process material by itself has no amount and nothing to draw."""
    file.project.notes.add("", "is a process material; it is played with 64 small particles")
    is_2d = material.flag("particle_flag_disable_z", "flag_disable_z")
    node = Node("GPUParticles2D" if is_2d else "GPUParticles3D", file.version, name=file.path.stem)
    node.values = {"process_material": (material, None), "amount": (64, None)}
    return node


def _shown(every: list[Node], project: Project) -> list[Node]:
    nodes = [node for node in every if node.type in NODE_TYPES]
    hidden = [node for node in nodes if node.is_hidden]
    for node in hidden:
        fate = "is played all the same" if hidden == nodes else "is left out"
        project.notes.add(node.name, f"is hidden, and {fate}")
    nodes = nodes if hidden == nodes else [node for node in nodes if not node.is_hidden]
    is_2d = 2 * sum(node.is_2d for node in nodes) > len(nodes)
    for node in (node for node in nodes if node.is_2d != is_2d):
        project.notes.add(node.name, f"is left out, since most of the scene is {3 - is_2d}D")
    return [node for node in nodes if node.is_2d == is_2d]


def _name_the_rest(every: list[Node], project: Project) -> None:
    known = *NODE_TYPES, *_CONTAINERS, *_COLLIDERS
    others = Counter(node.type for node in every if node.type not in known)
    if others:
        first = sorted(others, key=lambda kind: not kind.startswith("Animation"))
        project.notes.add(
            "", f"only particles are drawn; these nodes are dropped: {listing(first)}"
        )
    scripts = (node.values.get("script", (None, None)) for node in every)
    names = [file.name_of(script) or "built in" for script, file in scripts if script and file]
    if names:
        project.notes.add(
            "", f"scripts are not run: {listing(n.rpartition('/')[2] for n in names)}"
        )


def translate(data: bytes, path: Path) -> Document:
    project = Project(document := Document(str(path)), path.parent)
    may_hold_particles = re.search(
        rb"Particle|instance ?=|\A(RS[RC]C|\s*\Z)", data.replace(b"\0", b"")
    )
    if not may_hold_particles:
        raise no_effect(path, "it has no particles")
    with refusing_malformed(document, 0, "it"):
        file = File(project, path, parsed(data, path))
        is_material = file.main.type in PROCESS_TYPES
        every = [_node_for(file.main, file)] if is_material else list(tree_of(file).walk())
        if not (nodes := _shown(every, project)):
            raise no_effect(path, "it has no particles")
        if any(node.version < 3 for node in nodes):
            raise document.fatal(1, "is from Godot 2; convert it to Godot 3 or 4")
        _name_the_rest(every, project)
        translator = _Translator(
            project, nodes, [each for each in every if each.type in _COLLIDERS]
        )
        translator.add_all()
        keys = "environment/defaults/default_clear_color", "environment/default_clear_color"
        clear = Resource("", values={key: (value, None) for key, value in project.settings.items()})
        background = clear.vector(keys[0], (0.3,) * 3, keys[1]).clip(0, 1)
        effect = effect_2d if nodes[0].is_2d else effect_3d
        document.data = effect(
            translator.emitters, translator.seconds, translator.ends, background=background
        )
    project.notes.warn_in(document)
    return document
