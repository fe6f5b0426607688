"""Lights in space."""

from typing import Any

import numpy as np

from fxreel.core.color import decode_srgb
from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.effects.importers.godot.files.transforms import placement_of

LIGHTS = {
    f"{name}Light{space}": kind
    for name, kind in (("Directional", "directional"), ("Omni", "point"), ("Spot", "spot"))
    for space in ("", "3D")
}
# What Godot's editor shows a scene in, if it has no sun and no environment of its own.
PREVIEW_SUN = {"type": "directional", "direction": [-0.25, -0.866, 0.433]}
PREVIEW_SKY = {"type": "ambient", "color": [0.6, 0.63, 0.68]}


def light(subject: Subject, may_cast_shadow: bool) -> dict[str, Any]:
    node, kind = subject.node, LIGHTS[subject.node.type]
    prefix = "omni" if kind == "point" else "spot"
    reach = max(subject.keyed(lambda: node.number(f"{prefix}_range", 5)).values.max(), 1e-3)

    def shine() -> Floats:
        """Its falloff is not our inverse square. The two agree at a quarter of its range."""
        color, energy = node.vector("light_color", (1, 1, 1)), node.number("light_energy", 1)
        if kind != "directional":
            distance = max(node.number(f"{prefix}_range", 5), 1e-3) / 4
            decay = min(max(node.number(f"{prefix}_attenuation", 1), 0), 2)
            energy *= distance**2 * (distance**-decay if node.version > 3 else 0.75**decay)
        peak = max(color.max(), 1.0)
        return np.append(
            color.clip(0) / peak, max(energy, 0) * decode_srgb(peak) * node.is_visible()
        )

    keys = subject.keyed(shine)
    found = {
        "type": kind,
        "color": keys.part(0, 3).written(),
        "intensity": keys.part(3, 4).written(),
    }
    if kind != "point":
        found["direction"] = subject.keyed(
            lambda: -placement_of(node, subject.project).rotation[:, 2]
        ).written()
    if kind == "directional":
        return found | {"shadow": (node.flag("shadow_enabled") and may_cast_shadow) or None}
    subject.approximate("its light falls off with the square of the distance")
    found["position"] = subject.keyed(
        lambda: placement_of(node, subject.project).position
    ).written()
    angle = min(max(node.number("spot_angle", 45), 0.1), 180) if kind == "spot" else None
    return found | {"range": reach, "angle": angle}
