"""Godot's scenes and process materials, of versions 3 and 4."""

import re
from pathlib import Path

from fxreel.effects.files.document import Document
from fxreel.effects.importers.godot.files import animations
from fxreel.effects.importers.godot.files.project import File, Project, Resource, parsed
from fxreel.effects.importers.godot.files.scene_tree import Node, tree_of
from fxreel.effects.importers.godot.nodes import selection
from fxreel.effects.importers.godot.own_keys import own_values as own_values
from fxreel.effects.importers.godot.particles.parameters import PROCESS_TYPES
from fxreel.effects.importers.godot.scene import effect_of
from fxreel.effects.importers.translation import no_effect, refusing_malformed

_MAY_BE_AN_EFFECT = (
    rb"Particle|Material|\.(t?res|material)\b|AnimationPlayer|Decal|instance ?=|\A(RS[RC]C|\s*\Z)"
)
_NOTHING = "it has no particles, shader or animation to draw"


def _node_for(material: Resource, file: File) -> Node:
    """A process material by itself has no amount and nothing to draw."""
    file.project.notes.add("", "is a process material; it is played with 64 small particles")
    is_2d = material.flag("particle_flag_disable_z", "flag_disable_z")
    node = Node("GPUParticles2D" if is_2d else "GPUParticles3D", file.version, name=file.path.stem)
    node.values = {"process_material": (material, None), "amount": (64, None)}
    return node


def translate(data: bytes, path: Path, animation: str | None) -> Document:
    project = Project(document := Document(str(path)), path.parent)
    if not re.search(_MAY_BE_AN_EFFECT, data.replace(b"\0", b"")):
        raise no_effect(path, _NOTHING)
    with refusing_malformed(document, 0, "it"):
        file = File(project, path, parsed(data, path))
        root = _node_for(file.main, file) if file.main.type in PROCESS_TYPES else tree_of(file)
        playing = animations.play(every := [*root.walk()], animation, project)
        if not (drawn := selection.drawn_nodes(root, project)):
            raise no_effect(path, _NOTHING)
        if any(node.version < 3 for node in drawn):
            raise document.fatal(1, "is from Godot 2; convert it to Godot 3 or 4")
        selection.name_the_rest(every, project)
        document.data, used = effect_of(every, drawn, playing, project)
        if not document.data.keys() & {"emitters", "meshes"}:
            raise no_effect(path, "none of it shows without a script")
        animations.name_what_is_held(playing, used, project)
    project.notes.warn_in(document)
    return document
