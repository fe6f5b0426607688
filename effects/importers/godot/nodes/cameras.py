"""The scene's own point of view."""

from typing import Any

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.files.project import Project
from fxreel.effects.importers.godot.files.scene_tree import Node, Subject
from fxreel.effects.importers.godot.files.transforms import placement_of
from fxreel.effects.importers.placement import affine

CAMERAS = "Camera", "Camera3D", "Camera2D"


def current(every: list[Node], is_2d: bool) -> Node | None:
    """Godot takes the first, unless another says that it is current."""
    cameras = [node for node in every if node.type in CAMERAS and node.is_2d == is_2d]
    if is_2d:
        cameras = [
            each for each in cameras if each.flag("enabled", "current", default=each.version > 3)
        ]
    return next((each for each in cameras if each.flag("current")), cameras[0] if cameras else None)


def in_space(subject: Subject, drawn: list[Node]) -> dict[str, Any]:
    """It looks at a point as far ahead as the effect is, so that an orbit goes round that."""
    node, project = subject.node, subject.project
    middle = np.mean([placement_of(each, project).position for each in drawn], axis=0)
    distance = max(float(np.linalg.norm(middle - placement_of(node, project).position)), 1.0)
    narrowing = 1.0 if node.number("keep_aspect", 1) else project.viewport[1] / project.viewport[0]

    def pose() -> Floats:
        placement = placement_of(node, project)
        ahead = placement.position - placement.rotation[:, 2] * distance
        return np.concatenate([placement.position, ahead, placement.rotation[:, 1]])

    def lens() -> float:
        if node.number("projection") == 1:
            return max(node.number("size", 1) * narrowing, 1e-3)
        half = np.radians(min(max(node.number("fov", 75 if node.version > 3 else 70), 1), 179) / 2)
        return float(np.clip(2 * np.degrees(np.arctan(np.tan(half) * narrowing)), 1, 170))

    keys, near = subject.keyed(pose), max(node.number("near", 0.05), 1e-3)
    return {
        **{
            key: keys.part(3 * n, 3 * n + 3).written()
            for n, key in enumerate(("position", "look_at", "up"))
        },
        "ortho_height" if node.number("projection") == 1 else "fov": subject.keyed(lens).written(),
        "near": near,
        "far": max(node.number("far", 4000 if node.version > 3 else 100), 2 * near),
    }


def _window(camera: Node | None, project: Project) -> Floats:
    """Return the middle of what a canvas shows, with y down, and its pixels for each of ours."""
    if camera is None:
        return np.append(project.viewport / 2, 1)
    zoom = max(abs(camera.vector("zoom", (1, 1))[1]), 1e-3) ** (-1 if camera.version > 3 else 1)
    middle = np.multiply(placement_of(camera, project).position[:2], (1, -1)) + camera.vector(
        "offset", (0, 0)
    )
    return np.append(
        middle + project.viewport / 2 * zoom * (not camera.number("anchor_mode", 1)), zoom
    )


def on_canvas(camera: Node | None, project: Project) -> dict[str, Any]:
    """Without a node, it shows the game's window. Call this before anything is placed."""
    keys = project.timeline.keyed(lambda: _window(camera, project))
    *middle, zoom = keys.first
    project.screen = affine(np.diag([zoom, zoom, 1]), [*middle - project.viewport / 2 * zoom, 0])
    looking = keys.mapped(lambda each: each * (1, -1, 0))
    return {
        "position": looking.mapped(lambda each: np.add(each, (0, 0, 5))).written(),
        "look_at": looking.written(),
        "ortho_height": keys.part(2, 3).mapped(lambda each: each * project.viewport[1]).written(),
    }


def round_the_bounds(particles: Node, project: Project) -> dict[str, Any]:
    """For particles that a shader moves, which `camera: auto` cannot see."""
    origin = np.array(placement_of(particles, project).position)
    if particles.is_2d:
        return {
            "position": np.add(origin, (0, 0, 5)),
            "look_at": origin,
            "ortho_height": project.viewport[1],
        }
    corner, size = particles.vector("visibility_aabb", (-4, -4, -4, 8, 8, 8)).reshape(2, 3)
    middle = origin + corner + size / 2
    return {
        "position": middle + np.array([0, 0.45, 1.35]) * max(abs(size).max(), 1e-3),
        "look_at": middle,
    }
