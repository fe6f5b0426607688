"""The part of its texture that a sprite node shows, over time."""

from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import Floats
from fxreel.effects.importers import image_io
from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.effects.importers.godot.resources.images import Picture, picture_of
from fxreel.effects.importers.translation import expected

_MOST_FRAMES = 256


class Part(NamedTuple):
    picture: Picture
    size: Floats  # in Godot's pixels
    keys: dict[str, Any]  # `tiling` and `offset`


def _uv_rect(subject: Subject, corner: Floats, size: Floats) -> Floats:
    """Return the tiling and the offset for a part of a texture, which is given with y down."""
    flips = np.array([subject.node.flag("flip_h"), subject.node.flag("flip_v")])
    low = np.array([corner[0], 1 - corner[1] - size[1]])
    return np.append(np.where(flips, -size, size), low + flips * size)


def _of_a_sheet(subject: Subject, picture: Picture) -> Part:
    node, whole = subject.node, np.array(picture.size, float)
    grid = np.array([max(int(node.number(f"{side}frames", 1)), 1) for side in "hv"])

    def rect() -> Floats:
        region = node.vector("region_rect", (0, 0, 0, 0))
        region = region if node.flag("region_enabled") else np.append([0, 0], whole)
        row, column = divmod(int(node.number("frame")), grid[0])
        cell = node.vector("frame_coords", (column, row)) // 1
        return _uv_rect(
            subject, (region[:2] + cell * region[2:] / grid) / whole, region[2:] / grid / whole
        )

    keys = subject.keyed(rect)
    uv = {"tiling": keys.part(0, 2).written(), "offset": keys.part(2, 4).written()}
    return Part(picture, abs(keys.first[:2]) * whole, uv)


def _clip(subject: Subject) -> dict[str, Any]:
    node, frames = subject.node, subject.node.resource("sprite_frames", "frames")
    clips = [
        expected(each, dict, "animations")
        for each in expected((frames and frames.raw("animations")) or [], list, "animations")
    ]
    name = node.raw("autoplay") or node.raw("animation") or "default"
    return next((each for each in clips if each.get("name") == name), clips[0] if clips else {})


def _of_a_clip(subject: Subject) -> Part | None:
    """It plays, as a script would have it, unless an animation sets its frame."""
    clip, node = _clip(subject), subject.node
    frames = [
        Resource.of("", **each) if isinstance(each, dict) else Resource.of("", texture=each)
        for each in expected(clip.get("frames", []), list, "frames")[:_MOST_FRAMES]
    ]
    textures = [*filter(None, (each.resource("texture") for each in frames))]
    if not (pictures := [*filter(None, (picture_of(each, subject) for each in textures))]):
        return None
    image, grid = image_io.as_flipbook([each.image for each in pictures])
    size = 1 / np.array(grid)

    def rect(frame: float) -> Floats:
        row, column = divmod(int(min(max(frame, 0), len(pictures) - 1)), grid[0])
        return _uv_rect(subject, size * (column, row), size)

    offset = subject.keyed(lambda: rect(node.number("frame"))).part(2, 4).written()
    rate = Resource.of("", **clip).number("speed", 5) * node.number("speed_scale", 1)
    if not node.is_animated("frame") and rate > 0 and pictures[1:]:
        ends = np.cumsum([0, *(max(each.number("duration", 1), 0.01) for each in frames)]) / rate
        keys = [[time, rect(n)[2:].tolist()] for n, time in enumerate(ends.tolist())]
        offset = {"keys": keys, "ease": "step", "loop": bool(clip.get("loop", True))}
    sheet = replace(pictures[0], image=image, size=(*np.multiply(pictures[0].size, grid),))
    return Part(sheet, np.array(pictures[0].size, float), {"tiling": rect(0)[:2], "offset": offset})


def shown_part(subject: Subject) -> Part | None:
    if subject.node.type.startswith("Animated"):
        return _of_a_clip(subject)
    texture = subject.node.resource("texture")
    picture = picture_of(texture, subject) if texture else None
    return _of_a_sheet(subject, picture) if picture else None
