"""Where nodes are, at one time and over time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.assets.models import poses
from fxreel.effects.importers.godot.files.project import Project
from fxreel.effects.importers.godot.files.scene_tree import Node
from fxreel.effects.importers.godot.files.timeline import Keys
from fxreel.effects.importers.placement import Placement, affine, euler_degrees, turn

_OF_A_POSE = "position", "translation", "rotation", "rotation_degrees", "quaternion", "scale"
_LEAST_SCALE = 1e-4  # which keeps a rotation
_SIDES = "left", "top", "right", "bottom"
_ROOTS = "Node", "CanvasLayer", "ParallaxBackground"  # what is below them starts afresh


def _scale(node: Node, rest: tuple[float, ...]) -> Floats:
    """Unless it is animated, one of 0 is waiting for a script, and would show nothing."""
    scale = node.vector("scale", rest, "rect_scale")
    if node.is_animated("scale", "rect_scale"):
        return np.copysign(np.maximum(abs(scale), _LEAST_SCALE), scale)
    return np.where(abs(scale) < 1e-3, 1.0, scale)


def rect_of(control: Node, project: Project) -> tuple[Floats, Floats]:
    """Return a Control's corner and size, in its parent."""
    parent, room = control.parent, project.viewport
    if parent is not None and parent.is_2d:
        room = rect_of(parent, project)[1] if parent.is_control else np.zeros(2)
    anchors = np.reshape([control.number(f"anchor_{side}") for side in _SIDES], (2, 2))
    offsets = [control.number(f"offset_{side}", 0, f"margin_{side}") for side in _SIDES]
    low, high = anchors * room + np.reshape(offsets, (2, 2))
    least = control.vector("custom_minimum_size", (0, 0), "rect_min_size")
    size = np.maximum(control.vector("size", (*high - low,), "rect_size"), least)
    return control.vector("position", (*low,), "rect_position"), size


def _local_2d(node: Node, project: Project) -> Floats:
    degrees = node.number("rotation_degrees", np.degrees(node.number("rotation")), "rect_rotation")
    basis = turn(z=degrees) * [*_scale(node, (1, 1)), 1]
    if not node.is_control:
        return affine(basis, [*node.vector("position", (0, 0)), 0])
    pivot = node.vector("pivot_offset", (0, 0), "rect_pivot_offset")
    return affine(basis, [*rect_of(node, project)[0] + pivot - basis[:2, :2] @ pivot, 0])


def _yxz_degrees(rotation: Floats) -> tuple[float, ...]:
    """Godot turns about z, then x, then y."""
    order = [2, 0, 1]
    z, x, y = euler_degrees(rotation[np.ix_(order, order)])
    return x, y, z


def _local_3d(node: Node) -> Floats:
    numbers = node.vector("transform", (1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0))
    basis, origin = numbers[:9].reshape(3, 3), numbers[9:]
    if abs(basis).max() <= 1e-3:
        basis = np.eye(3) * (_LEAST_SCALE if "transform" in node.tracks else 1)
    if not node.is_animated(*_OF_A_POSE):
        return affine(basis, origin)
    rest = Placement(affine(basis, origin))
    rotation = rest.rotation
    if node.is_animated("quaternion"):
        pose = np.array(
            [0, 0, 0, *poses.normalised(node.vector("quaternion", (0, 0, 0, 1))), 1, 1, 1]
        )
        rotation = poses.matrices(pose[:, None])[:, :3, 0]
    elif node.is_animated("rotation", "rotation_degrees"):
        radians = node.vector("rotation", (*np.radians(_yxz_degrees(rotation)),))
        x, y, z = node.vector("rotation_degrees", (*np.degrees(radians),))
        rotation = turn(y=y) @ turn(x=x) @ turn(z=z)
    position = node.vector("position", (*origin,), "translation")
    return affine(rotation * _scale(node, (*rest.scale,)), position)


def carriers(node: Node) -> Iterator[Node]:
    """Yield a node and those whose transforms apply to it."""
    for each in node.lineage():
        if each.type in _ROOTS:
            return
        yield each
        if each.flag("top_level"):
            return


def placement_of(node: Node, project: Project) -> Placement:
    """In the world, and in our axes: in 2D, Godot's y points down."""
    matrix = np.eye(4)
    for each in carriers(node):
        matrix = (_local_2d(each, project) if node.is_2d else _local_3d(each)) @ matrix
    is_on_screen = node.is_2d and any(each.type in _ROOTS[1:] for each in node.lineage())
    if is_on_screen and project.screen is not None:
        matrix = project.screen @ matrix
    return Placement.mirrored(matrix, (1, -1 if node.is_2d else 1, 1))


def _unwrapped(degrees: Floats) -> Floats:
    """Of the angles that give each rotation, take those nearest to the one before."""
    rows = [degrees[0]]
    for row in degrees[1:]:
        both = np.array([row, row * (1, -1, 1) + 180])
        steps = (both - rows[-1] + 180) % 360 - 180
        rows.append(rows[-1] + steps[abs(steps).sum(axis=1).argmin()])
    return np.array(rows)


class Path(NamedTuple):
    position: Keys
    rotation: Keys
    scale: Keys  # its x is negative if it mirrors


def path_of(node: Node, project: Project, is_flat: bool = False) -> Path:
    """What is flat is turned over where it would be mirrored."""

    def pose() -> list[float]:
        placement = placement_of(node, project)
        if is_flat and placement.scale[0] < 0:
            placement = Placement(placement.matrix * (1, 1, -1, 1))
        return [*placement.position, *euler_degrees(placement.rotation), *placement.scale]

    keys = project.timeline.keyed(pose)
    return Path(keys.part(0, 3), keys.part(3, 6).mapped(_unwrapped), keys.part(6, 9))
