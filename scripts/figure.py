"""Builds the presets' rigged figure: a mannequin 1.8 high that faces +z, with three clips."""

import math
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from fxreel.effects.assets.models.builder import Builder, Track
from fxreel.effects.assets.models.model import Model
from fxreel.effects.assets.models.primitives import lathe

Angles = dict[str, tuple[float, float, float]]  # degrees about x, y and z, by bone

# Each bone's parent and its place at rest.
BONES: dict[str, tuple[str, float, float]] = {
    "hips": ("", 0, 0.95),
    "chest": ("hips", 0, 1.15),
    "head": ("chest", 0, 1.53),
}
for side, x in (("left", 1), ("right", -1)):
    BONES |= {
        f"{side}_arm": ("chest", 0.22 * x, 1.43),
        f"{side}_forearm": (f"{side}_arm", 0.22 * x, 1.15),
        f"{side}_hand": (f"{side}_forearm", 0.22 * x, 0.86),
        f"{side}_thigh": ("hips", 0.095 * x, 0.92),
        f"{side}_shin": (f"{side}_thigh", 0.095 * x, 0.5),
    }

# Outlines from the bottom up, as heights and radii.
TORSO = (
    [0.82, 0.86, 0.95, 1.1, 1.25, 1.38, 1.46, 1.51, 1.6],
    [0, 0.13, 0.17, 0.13, 0.17, 0.21, 0.2, 0.065, 0.06],
)
HEAD = [1.55, 1.57, 1.63, 1.7, 1.76, 1.79, 1.8], [0, 0.055, 0.092, 0.103, 0.083, 0.045, 0]
ARM = (
    [0.76, 0.78, 0.84, 0.9, 1.06, 1.15, 1.3, 1.43, 1.48, 1.5],
    [0, 0.03, 0.047, 0.03, 0.05, 0.042, 0.058, 0.07, 0.05, 0],
)
LEG = (
    [0, 0.005, 0.05, 0.12, 0.36, 0.5, 0.72, 0.9, 0.99],
    [0, 0.06, 0.058, 0.04, 0.068, 0.055, 0.085, 0.092, 0],
)


def idle(phase: float) -> tuple[Angles, float]:
    sway = math.sin(math.tau * phase)
    angles: Angles = {"chest": (2 * sway, 0, 0), "head": (-2 * sway, 0, 0)}
    for side, x in (("left", 1), ("right", -1)):
        angles |= {f"{side}_arm": (5, 0, x * (12 + 2 * sway)), f"{side}_forearm": (-20, 0, 0)}
        angles |= {f"{side}_thigh": (-6, 0, 6 * x), f"{side}_shin": (12, 0, 0)}
    return angles, -0.01


def run(phase: float) -> tuple[Angles, float]:
    twist = 12 * math.sin(math.tau * phase)
    angles: Angles = {"hips": (10, -twist, 0), "chest": (4, 2 * twist, 0), "head": (-10, -twist, 0)}
    for side, x in (("left", 1), ("right", -1)):
        swing, lift = x * math.sin(math.tau * phase), x * math.cos(math.tau * phase + 0.5)
        angles |= {
            f"{side}_thigh": (-22 - 42 * swing, 0, 0),
            f"{side}_shin": (58 + 48 * lift, 0, 0),
        }
        angles |= {
            f"{side}_arm": (48 * swing, 0, 9 * x),
            f"{side}_forearm": (-85 + 15 * swing, 0, 0),
        }
    return angles, 0.035 * -math.cos(2 * math.tau * phase) - 0.02


def cast(phase: float) -> tuple[Angles, float]:
    crouch = float(np.interp(phase, [0, 0.3, 0.45, 1], [0, 1, 0, 0]))
    reach = float(np.interp(phase, [0, 0.3, 0.45, 1], [0, 0, 0.93, 1]))
    angles: Angles = {"chest": (28 * crouch - 14 * reach, 0, 0), "head": (-18 * reach, 0, 0)}
    for side, x in (("left", 1), ("right", -1)):
        angles[f"{side}_arm"] = -25 * crouch, 0, x * (12 + 118 * reach)
        angles[f"{side}_forearm"] = -15 - 95 * crouch, 0, 0
        angles |= {f"{side}_thigh": (-42 * crouch, 0, 10 * x), f"{side}_shin": (80 * crouch, 0, 0)}
    return angles, -0.21 * crouch - 0.01


def quaternion(degrees: tuple[float, float, float]) -> list[float]:
    (sx, sy, sz), (cx, cy, cz) = (f(np.radians(degrees) / 2) for f in (np.sin, np.cos))
    x, y = sx * cy * cz - cx * sy * sz, cx * sy * cz + sx * cy * sz
    return [x, y, cx * cy * sz - sx * sy * cz, cx * cy * cz + sx * sy * sz]


def figure() -> Model:
    builder, nodes = Builder(), dict[str, int]()
    for name, (parent, x, y) in BONES.items():
        _, parent_x, parent_y = BONES.get(parent, ("", 0, 0))
        pose = x - parent_x, y - parent_y, 0, 0, 0, 0, 1, 1, 1, 1
        nodes[name] = builder.node(name, nodes.get(parent, -1), pose)
        builder.bind(nodes[name], np.c_[np.eye(3), [-x, -y, 0]])

    def limb(
        outline: tuple[list[float], list[float]],
        lower: str,
        upper: str,
        joint: float,
        depth: float = 1,
    ) -> None:
        """Add a round limb whose weight passes from one bone to the other at the joint's height."""
        heights = np.unique(
            [*outline[0], *np.clip(joint + np.array([-0.05, 0.05]), outline[0][0], outline[0][-1])]
        )
        radii = np.interp(heights, *outline)
        piece = lathe(np.c_[radii, heights, np.gradient(heights), -np.gradient(radii)].tolist(), 12)
        vertices = np.reshape(piece.vertices, (-1, 3)) * (1, 1, depth) + (BONES[lower][1], 0, 0)
        weight = np.clip((vertices[:, 1] - joint) / 0.1 + 0.5, 0, 1)
        normals = np.asarray(piece.normals) / (1, 1, depth)
        skin = {"joints": [nodes[lower], nodes[upper]], "weights": np.c_[1 - weight, weight]}
        builder.add(replace(piece, vertices=vertices, normals=normals, **skin))

    limb(TORSO, "hips", "chest", 1.12, 0.62)
    limb(HEAD, "head", "head", 1.63, 1.1)
    for side in ("left", "right"):
        limb(ARM, f"{side}_forearm", f"{side}_arm", 1.15)
        limb(LEG, f"{side}_shin", f"{side}_thigh", 0.5, 1.1)

    clips: dict[Callable[[float], tuple[Angles, float]], float] = {idle: 2.4, run: 0.7, cast: 1.6}
    for motion, seconds in clips.items():
        phases = np.linspace(0, 1, 21)
        frames, times = [motion(phase) for phase in phases], phases * seconds
        tracks = [Track(0, "translation", times, np.array([(0, 0.95 + y, 0) for _, y in frames]).T)]
        for name in frames[0][0]:
            rotations = np.array([quaternion(angles[name]) for angles, _ in frames]).T
            tracks.append(Track(nodes[name], "rotation", times, rotations))
        builder.clip(motion.__name__, tracks, 0, seconds)
    return builder.finish()
