"""What all nodes that become meshes share: where they are, and when they show."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.effects.importers.godot.files.timeline import HORIZON
from fxreel.effects.importers.godot.files.transforms import path_of

_MOST_SHOWINGS = 32


def _showings(subject: Subject) -> list[tuple[float, float]]:
    keys = subject.visibility()
    if not keys.varies:
        return [(0.0, math.inf)]
    starts = np.arange(0, HORIZON, keys.period).tolist()[:_MOST_SHOWINGS] if keys.period else [0.0]
    spans = [(start + on, start + off) for start in starts for on, off in keys.spans()]
    if spans[_MOST_SHOWINGS:]:
        subject.approximate(f"shows only the first {_MOST_SHOWINGS} times")
    return spans[:_MOST_SHOWINGS]


def placed(
    subject: Subject, mesh: dict[str, Any], size: Floats | float = 1.0
) -> Iterator[dict[str, Any]]:
    """Yield a mesh at its node's place, once for each time that the node shows."""
    path = path_of(subject.node, subject.project, subject.node.is_2d)
    pose = {
        "position": path.position.written(),
        "rotation": path.rotation.written(),
        "scale": path.scale.mapped(lambda each: abs(each) * size).written(),
    }
    for on, off in _showings(subject):
        yield mesh | pose | {"start": on or None, "stop": off if off < math.inf else None}
