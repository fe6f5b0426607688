"""A scene's tree of nodes, with its instanced scenes expanded."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct, field
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.files.document import Approximated, Dropped
from fxreel.effects.importers.godot.files.project import SCENE_ENDINGS, File, Project, Resource
from fxreel.effects.importers.godot.files.timeline import Keys

MODEL = "Model"  # the type of an instance of a model's file
_MODEL_ENDINGS = ".glb", ".gltf", ".fbx", ".obj"
_CONTROL = re.compile(
    r"Control|Panel|Tree|ItemList|.*(Rect|Container|Button|Label|Slider|Bar|Edit|Box|Separator)"
)


class Node(Resource, eq=False, dict=True):
    name: str = ""
    line: int = 0  # in the outermost scene
    parent: "Node | None" = None
    children: dict[str, "Node"] = field(default_factory=dict)

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children.values())

    def find(self, path: str) -> "Node | None":
        node: Node | None = self
        for part in path.split("/"):
            if node is not None and part.startswith("%"):  # a name that is unique in its scene
                around = (each for outer in node.lineage() for each in outer.walk())
                node = next((each for each in around if each.name == part[1:]), None)
            elif node is not None and part not in ("", "."):
                node = node.parent if part == ".." else node.children.get(part)
        return node

    def lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    @cached_property
    def is_control(self) -> bool:
        return bool(_CONTROL.fullmatch(self.type)) and not self.type.startswith("CSG")

    @property
    def is_2d(self) -> bool:
        return self.type.endswith("2D") or self.is_control

    def is_visible(self) -> bool:
        return all(node.flag("visible", default=True) for node in self.lineage())


class _TreeBuilder:
    def __init__(self) -> None:
        self._count = 0

    def _instance(self, file: File, name: str, chain: list[File]) -> Node:
        project, ending = file.project, name[name.rfind(".") :].lower()
        is_read = ending in (*SCENE_ENDINGS, *_MODEL_ENDINGS)
        if not (is_read and (path := project.locate(name, file.path.parent))):
            reason = "is missing" if is_read else "is not read; export it as glTF"
            project.notes.add("", Dropped(f"the instanced scene {name} {reason}"))
            return Node("Node3D")
        if ending in _MODEL_ENDINGS:
            return Node(MODEL, file.version, path=path)
        inner = project.file(path)
        if len(chain) > limits.NESTING or any(path.samefile(each.path) for each in chain):
            raise project.document.fatal(0, f"{name} holds an instance of itself; remove that")
        return self.tree(inner, chain)

    def tree(self, file: File, outer: list[File]) -> Node:
        root: Node | None = None
        for section in (each for each in file.sections if each.tag == "node"):
            heading, self._count = section.heading, self._count + 1
            if self._count > limits.SCENE_OBJECTS:
                message = f"has more nodes than the limit of {limits.SCENE_OBJECTS:,}; use fewer"
                raise file.project.document.fatal(0, message)
            name, parent = str(heading.get("name", "")), root
            for part in str(heading.get("parent", ".")).split("/"):
                if parent and part != ".":  # a model's own nodes are not listed
                    unlisted = Node("Node3D", file.version, name=part, parent=parent)
                    parent = parent.children.setdefault(part, unlisted)
            if "instance" in heading:
                node = self._instance(file, file.name_of(heading["instance"]), [*outer, file])
            else:  # without a type, it changes a node of an instance
                known = parent.children.get(name) if parent and "type" not in heading else None
                node = known or Node(str(heading.get("type", "Node3D")), file.version)
            if parent is None:
                root = node
            else:
                node.parent, parent.children[name] = parent, node
            node.name, node.line = name, 0 if outer else section.line
            node.values |= {key: (value, file) for key, value in section.values.items()}
        return root or Node("Node")


def tree_of(file: File) -> Node:
    return _TreeBuilder().tree(file, [])


class Subject(Struct, frozen=True):
    """A node that is being translated, and that warnings are about."""

    node: Node
    project: Project

    def warn(self, message: str) -> None:
        self.project.notes.add(self.node.name, message)

    def drop(self, message: str) -> None:
        self.warn(Dropped(message))

    def approximate(self, message: str) -> None:
        self.warn(Approximated(message))

    def keyed(self, read: Callable[[], ArrayLike]) -> Keys:
        return self.project.timeline.keyed(read)

    def modulation(self) -> Floats:
        """Of a canvas item. An alpha of 0 that nothing animates is waiting for a script."""
        total = np.ones(4)
        for node, key in [
            (self.node, "self_modulate"),
            *((n, "modulate") for n in self.node.lineage()),
        ]:
            tint = node.vector(key, (1.0,) * 4)
            if not (tint[3] or node.is_animated(key)):
                self.warn("is modulated to nothing until a script shows it; it is shown")
                tint[3] = 1
            total *= tint
        return total

    def canvas_material(self) -> Resource | None:
        owners = (each for each in self.node.lineage() if not each.flag("use_parent_material"))
        return next(owners, self.node).resource("material")

    def visibility(self) -> Keys:
        """One that never shows is only translated if it is to be shown all the same."""
        keys = self.keyed(self.node.is_visible)
        return keys if keys.values.any() else keys.mapped(np.ones_like)

    def name_the_unread(self, holder: Resource, ignored: re.Pattern[str], what: str) -> None:
        if unread := holder.unread(ignored):
            self.drop(f"these properties{what} are dropped: {', '.join(unread)}")
