"""Nodes that are drawn on a canvas, as flat meshes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from fxreel.core.color import decode_srgb
from fxreel.core.exact import Floats
from fxreel.effects.assets.models.model import CLAMP, MIRROR, REPEAT
from fxreel.effects.assets.models.triangulation import triangulated
from fxreel.effects.importers import tints
from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.effects.importers.godot.files.transforms import rect_of
from fxreel.effects.importers.godot.nodes.placing import placed
from fxreel.effects.importers.godot.nodes.sprite_frames import shown_part
from fxreel.effects.importers.godot.resources import materials
from fxreel.effects.importers.godot.resources.curves import curve_of, gradient_of
from fxreel.effects.importers.godot.resources.geometry import Geometry, patch
from fxreel.effects.importers.godot.resources.images import Picture, is_nearest, picture_of
from fxreel.effects.importers.godot.resources.primitives import PRIMITIVES, primitive

_FACING = 0, 0, 1
_WHITE = (1.0,) * 4
_LINE_STEPS = 32
_NO_PICTURE = Picture("white", np.full((1, 1, 4), 255, np.uint8), (1, 1))


class _Item(Struct, frozen=True):
    geometry: Geometry  # in pixels, with y down
    picture: Picture | None = None
    color: Callable[[], Floats] = lambda: np.ones(4)
    keys: dict[str, Any] = field(default_factory=dict)


def _quad(corner: Floats, size: Floats, uvs: Floats | None = None) -> Geometry:
    u, v = np.array([[0.0, 1.0]]), np.array([[0.0], [1.0]])
    wide, tall = (1, 1) if uvs is None else uvs
    return patch(
        (corner[0] + u * size[0], corner[1] + v * size[1], 0), _FACING, (u * wide, v * tall)
    )


def _picture(subject: Subject) -> Picture | None:
    texture = subject.node.resource("texture")
    return picture_of(texture, subject) if texture else None


def _sprite(subject: Subject) -> _Item | None:
    if (part := shown_part(subject)) is None:
        return None
    corner = subject.node.vector("offset", (0, 0)) - part.size / 2 * subject.node.flag(
        "centered", default=True
    )
    return _Item(_quad(corner, part.size), part.picture, keys=part.keys)


def _color_rect(subject: Subject) -> _Item:
    size = rect_of(subject.node, subject.project)[1]
    return _Item(_quad(np.zeros(2), size), color=lambda: subject.node.vector("color", _WHITE))


def _texture_rect(subject: Subject) -> _Item | None:
    node, size = subject.node, rect_of(subject.node, subject.project)[1]
    if (picture := _picture(subject)) is None:
        return None
    own = np.array(picture.size, float)
    size = size if node.flag("expand_mode", "expand") else np.maximum(size, own)
    mode = max(int(node.number("stretch_mode")) - (node.version < 4), 0)
    if mode == 1:
        return _Item(_quad(np.zeros(2), size, size / own), replace(picture, repeats=True))
    shown = own if mode in (2, 3) else own * (size / own).min() if mode in (4, 5) else size
    return _Item(_quad((size - shown) / 2 * (mode in (3, 5)), shown), picture)


def _polygon(subject: Subject) -> _Item | None:
    node, picture = subject.node, _picture(subject)
    if (points := node.rows("polygon", 2)) is None or len(points) < 3:
        return None
    points, (uvs, colors) = (
        points + node.vector("offset", (0, 0)),
        (node.rows("uv", 2), node.rows("vertex_colors", 4)),
    )
    uvs, colors = (
        each if each is not None and len(each) == len(points) else None for each in (uvs, colors)
    )
    texels = (points if uvs is None else uvs) + node.vector("texture_offset", (0, 0))
    outline = points[: len(points) - int(node.number("internal_vertex_count"))]
    geometry = Geometry(
        np.pad(points, ((0, 0), (0, 1))),
        np.tile(_FACING, (len(points), 1)),
        texels * node.vector("texture_scale", (1, 1)) / (picture or _NO_PICTURE).size,
        triangulated([outline]),
        colors,
    )
    return _Item(
        geometry, picture, lambda: node.vector("color", _WHITE) if colors is None else np.ones(4)
    )


def _line(subject: Subject) -> _Item | None:
    """Its joints are mitred, and its ends are square."""
    node, picture = subject.node, _picture(subject)
    points = node.rows("points", 2)
    if points is not None and len(points):
        points = np.vstack([points, points[: node.flag("closed")]])
        points = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
    if points is None or len(points) < 2:
        subject.drop("has no points until a script gives it some")
        return None
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    across = np.diff(points, axis=0)[:, ::-1] * (-1, 1) / lengths[:, None]
    before, after = np.vstack([across[:1], across]), np.vstack([across, across[-1:]])
    mitres = (before + after) / np.maximum(1 + (before * after).sum(axis=1, keepdims=True), 0.5)
    corners = np.append(0, lengths.cumsum()) / lengths.sum()
    way = np.union1d(corners, np.linspace(0, 1, _LINE_STEPS + 1))
    middle, aside = (
        np.array([np.interp(way, corners, each) for each in rows.T]) for rows in (points, mitres)
    )
    width, profile = (
        subject.keyed(lambda: node.number("width", 10)),
        curve_of(node.resource("width_curve")),
    )
    widest, v = width.values.max() or 10.0, np.array([[0.0], [1.0]])
    if width.varies:
        subject.approximate("its width is not animated")
    x, y = middle[:, None] + aside[:, None] * (v - 0.5) * widest * (
        profile.at(way)[:, 0] if profile else 1
    )
    mode, aspect = node.number("texture_mode"), np.divide(*(picture or _NO_PICTURE).size)
    geometry = patch(
        (x, y, 0), _FACING, (way * (lengths.sum() / widest / aspect if mode == 1 else 1), v)
    )
    if gradient := gradient_of(node.resource("gradient")):
        return _Item(
            replace(geometry, colors=np.tile(gradient.at(way), (2, 1))), picture if mode else None
        )
    default = _WHITE if node.version > 3 else (0.4, 0.5, 1, 1)
    return _Item(geometry, picture if mode else None, lambda: node.vector("default_color", default))


def _mesh(subject: Subject) -> _Item | None:
    mesh = subject.node.resource("mesh") or Resource("Mesh")
    if mesh.type not in PRIMITIVES:
        subject.drop(f"its {mesh.type} is not read")
        return None
    return _Item(primitive(mesh).scaled((1, 1, 0)), _picture(subject))


def _wrap(picture: Picture, subject: Subject) -> int:
    mode = next(filter(None, (node.number("texture_repeat") for node in subject.node.lineage())), 1)
    return REPEAT if picture.repeats or mode == 2 else MIRROR if mode == 3 else CLAMP


def canvas_meshes(subject: Subject, order: int) -> Iterator[dict[str, Any]]:
    """A canvas shader's VERTEX is in texels, so the model is measured in its texture's size."""
    if (item := CANVAS_ITEMS[subject.node.type](subject)) is None or not len(
        item.geometry.triangles
    ):
        return
    picture, assets = item.picture or _NO_PICTURE, subject.project.assets
    geometry, size = item.geometry, np.array([*picture.image.shape[1::-1], 1.0])
    if geometry.colors is not None:  # a model's are linear
        geometry = replace(
            geometry,
            colors=np.hstack([decode_srgb(geometry.colors[:, :3]), geometry.colors[:, 3:]]),
        )
    sampling = {
        "wrap": (_wrap(picture, subject),) * 2,
        "nearest": is_nearest(item.picture, subject),
    }
    model = geometry.scaled((1, -1, 1) / size).packed(picture.for_shader(assets).data, **sampling)
    look, program = materials.on_canvas(subject, lambda shading: shading.on_a_mesh(subject))
    colors = subject.keyed(lambda: item.color() * subject.modulation())
    peak = max(float(colors.values[:, :3].max()), 1.0)
    keys = {
        "file": assets.file(subject.node.name, ".fxm", model),
        "color": colors.mapped(lambda each: (each / (peak, peak, peak, 1)).clip(0, 1)).written(),
        "intensity": tints.intensity_of(peak, subject.project.has_linear_canvas),
        "lit": None if program else False,
        "double_sided": True,
        "order": order,
    }
    yield from placed(subject, keys | look | item.keys, size)


CANVAS_ITEMS: dict[str, Callable[[Subject], _Item | None]] = {
    **dict.fromkeys(("Sprite", "Sprite2D", "AnimatedSprite", "AnimatedSprite2D"), _sprite),
    "ColorRect": _color_rect,
    "TextureRect": _texture_rect,
    "Polygon2D": _polygon,
    "Line2D": _line,
    "MeshInstance2D": _mesh,
}
