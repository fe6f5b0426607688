"""The shape module. Unity's shapes emit along z, and ours along y."""

from typing import Any

import numpy as np

from fxreel.effects.importers.placement import cleaned, euler_degrees, turn
from fxreel.effects.importers.unity import models
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.system import FLIP, System

_KINDS = {0: "sphere", 2: "hemisphere", 4: "cone", 8: "cone volume", 10: "circle", 17: "donut"}
_SHELLS = {1: 0, 3: 2, 7: 4, 9: 8, 11: 10}  # in old files, and the kind that each is the shell of
_BOXES = {5: None, 15: "face", 16: "edge", 18: None}
_MESH, _EDGE, _RECTANGLE = 6, 12, 18
_ARC_MODES = {1: "loop", 2: "ping_pong", 3: "spread"}


def unity_turn(degrees: np.ndarray) -> np.ndarray:
    """Return, in our axes, a rotation about Unity's z, then x, then y."""
    matrix = turn(y=degrees[1]) @ turn(x=degrees[0]) @ turn(z=degrees[2])
    return np.asarray(FLIP[:, None] * matrix * FLIP)


def _round(system: System, module: Fields, number: int) -> tuple[dict[str, Any], np.ndarray]:
    kind, radius = _KINDS[_SHELLS.get(number, number)], abs(module.number("radius", 1))
    thickness = 0.0 if number in _SHELLS else min(max(module.number("radiusThickness", 1), 0), 1)
    arc, mode = (
        min(abs(module.number("arc", 360)), 360),
        _ARC_MODES.get(int(module["arc"].number("mode"))),
    )
    shape: dict[str, Any] = {"type": kind.removeprefix("hemi").split()[0], "radius": radius}
    if kind == "donut":
        thickness, tube = 0.0, abs(module.number("donutRadius", 0.2))
        shape |= {"type": "circle", "random_position": tube, "random_direction": 1}
    shape["hemisphere"] = kind == "hemisphere" or None
    if not thickness:
        shape["emit_from"] = "surface" if shape["type"] == "sphere" else "edge"
    shape |= {
        "radius_thickness": thickness if 0 < thickness < 1 else None,
        "arc": arc if arc < 360 else None,
    }
    if shape["type"] == "cone":
        shape["angle"] = min(abs(module.number("angle", 25)), 180)
        shape["length"] = abs(module.number("length", 5)) if kind == "cone volume" else None
    if module["arc"].number("spread"):
        system.drop("the arc's spread is dropped")
    is_flat = shape["type"] == "circle"
    if mode in ("loop", "ping_pong"):
        speed = module["arc"].curve("speed", 1).mean * 360 * system.pace
        shape["arc_speed"] = speed if is_flat else -speed
    # With its y along Unity's z, our arc runs the other way, so it begins at the other end.
    return shape | {"mode": mode}, turn(x=90) if is_flat else turn(x=-90) @ turn(y=-arc)


def _form(system: System, module: Fields, scale: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
    """Return our shape, and the matrix that turns it as Unity's lies."""
    number = int(module.number("type", 4))
    if number in _KINDS or number in _SHELLS:
        return _round(system, module, number)
    if number in _BOXES:
        sides = [module.number(f"box{axis}", 1) for axis in "XYZ"] if "boxX" in module else 1
        size = abs(scale * sides) * (1, 1, number != _RECTANGLE)
        box = {"type": "box", "size": size[[0, 2, 1]], "emit_from": _BOXES[number], "scale": None}
        return box, turn(x=-90)
    if number == _EDGE:
        is_spread = module["radius"].number("mode") == 3
        line = {"type": "line", "length": 2 * abs(module.number("radius", 1))}
        return line | {"mode": "spread" if is_spread else None}, np.eye(3)
    model = models.model_of(system, module["m_Mesh"]) if number == _MESH else None
    if model is not None and "file" in model:
        surface = "surface" if module.number("placementMode") else None
        mesh = {"type": "mesh", "file": model["file"], "emit_from": surface}
        return mesh | {"scale": scale * model["scale"]}, turn(y=180)
    if model is None or model["shape"] != "sphere":
        system.drop("a sphere stands in for the mesh or the sprite that it emits from")
    return {"type": "sphere", "radius": 0.5, "emit_from": "surface"}, np.eye(3)


def launch_axis(system: System) -> np.ndarray | None:
    """Return the way that its particles leave, if its shape has one."""
    module = system.module("Shape") or Fields({})
    number = int(module.number("type", 4))
    is_aimed = number in (*_BOXES, _EDGE) or "cone" in _KINDS.get(_SHELLS.get(number, number), "")
    rotation = unity_turn(module.vector("m_Rotation", (0, 0, 0)))
    return rotation[:, 1 if number == _EDGE else 2] if is_aimed else None


def shape(system: System) -> dict[str, Any]:
    if (module := system.module("Shape")) is None:
        return {"type": "point", "direction": [0, 0, -1]}
    scale = np.maximum(abs(module.vector("m_Scale", (1, 1, 1))), 1e-6)
    own, upright = _form(system, module, scale)
    rotation = unity_turn(module.vector("m_Rotation", (0, 0, 0)))
    ahead = cleaned(rotation @ (0, 0, -1))
    own.setdefault(
        "scale", abs(upright.T).round() @ scale if own.get("arc") is None else scale[[0, 2, 1]]
    )
    randomness = min(module.number("randomDirectionAmount", module.number("randomDirection")), 1)
    if own["type"] == "cone" and randomness > 0.5:  # it stays within the cone
        own |= {"direction": ahead, "scatter": own["angle"]}
    elif own["type"] != "cone" and randomness > 0:
        own["random_direction"] = randomness
    if own["type"] == "box" and own["emit_from"]:
        own["direction"] = ahead
    if jitter := module.number("randomPositionAmount"):
        own["random_position"] = abs(jitter)
    for key, what in (
        ("sphericalDirectionAmount", "spherize direction"),
        ("alignToDirection", "align to direction"),
    ):
        if module.number(key):
            system.drop(f"its shape's {what} is dropped")
    if module["m_Texture"].file_id:
        system.drop("its shape's texture is dropped")
    position = module.vector("m_Position", (0, 0, 0)) * FLIP
    return own | {"position": cleaned(position), "rotation": euler_degrees(rotation @ upright)}
