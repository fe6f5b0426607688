"""A scene's tree of nodes, with its instanced scenes expanded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.importers.godot.project import TEXT_ENDINGS, File, Resource
from fxreel.effects.importers.placement import Placement, affine, turn


@dataclass(eq=False)
class Node(Resource):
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
            if node is not None and part not in ("", "."):
                node = node.parent if part == ".." else node.children.get(part)
        return node

    def lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    @property
    def is_2d(self) -> bool:
        return self.type.endswith("2D")

    @property
    def is_hidden(self) -> bool:
        return not all(node.flag("visible", default=True) for node in self.lineage())

    def _scale(self, size: int) -> Floats:
        """One of 0 is waiting for an animation, and would show nothing."""
        scale = self.vector("scale", (1.0,) * size, "rect_scale")
        return np.where(abs(scale) < 1e-3, 1.0, scale)

    def _local_2d(self) -> Floats:
        corner = [self.number(f"offset_{side}", 0, f"margin_{side}") for side in ("left", "top")]
        basis = turn(z=np.degrees(self.number("rotation"))) * [*self._scale(2), 1]
        return affine(basis, [*self.vector("position", (0, 0)) + corner, 0])

    def _local_3d(self) -> Floats:
        numbers = self.vector("transform", (1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0))
        basis = numbers[:9].reshape(3, 3)
        return affine(basis if abs(basis).max() > 1e-3 else np.eye(3), numbers[9:])

    @cached_property
    def placement(self) -> Placement:
        """In the world, and in our axes: in 2D, Godot's y points down."""
        matrix = np.eye(4)
        for node in self.lineage():
            matrix = (node._local_2d() if self.is_2d else node._local_3d()) @ matrix
            if node.flag("top_level"):
                break
        return Placement.mirrored(matrix, (1, -1 if self.is_2d else 1, 1))


class _TreeBuilder:
    def __init__(self) -> None:
        self._count = 0

    def _instance(self, file: File, name: str, chain: list[File]) -> Node:
        project, is_text = file.project, name.lower().endswith(TEXT_ENDINGS)
        if is_text and (path := project.locate(name, file.path.parent)):
            inner = project.file(path)
            if len(chain) > limits.NESTING or any(path.samefile(each.path) for each in chain):
                raise project.document.fatal(0, f"{name} holds an instance of itself; remove that")
            return self.tree(inner, chain)
        if is_text or name.lower().endswith(".scn"):
            reason = "is missing" if is_text else "is binary"
            project.notes.add("", f"the instanced scene {name} {reason}, and dropped")
        return Node(name.rpartition("/")[2])

    def tree(self, file: File, outer: list[File]) -> Node:
        root: Node | None = None
        for section in (each for each in file.sections if each.tag == "node"):
            heading, self._count = section.heading, self._count + 1
            if self._count > limits.SCENE_OBJECTS:
                message = f"has more nodes than the limit of {limits.SCENE_OBJECTS:,}; use fewer"
                raise file.project.document.fatal(0, message)
            name = str(heading.get("name", ""))
            parent = root and root.find(str(heading.get("parent", ".")))
            if "instance" in heading:
                node = self._instance(file, file.name_of(heading["instance"]), [*outer, file])
            else:  # without a type, it changes a node of an instance
                known = parent.children.get(name) if parent and "type" not in heading else None
                node = known or Node(str(heading.get("type", "Node")), file.version)
            if root is None:
                root = node
            else:
                node.parent = parent = parent or root
                parent.children[name] = node
            node.name, node.line = name, 0 if outer else section.line
            node.values |= {key: (value, file) for key, value in section.values.items()}
        return root or Node("Node")


def tree_of(file: File) -> Node:
    return _TreeBuilder().tree(file, [])
