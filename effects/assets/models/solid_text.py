"""Turns laid-out text into a model, flat or extruded."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pyclipper
from msgspec.structs import replace

from fxreel.core.exact import Floats, hypot
from fxreel.effects.assets.lettering import Lettering
from fxreel.effects.assets.models.builder import Builder, Piece
from fxreel.effects.assets.models.model import Model
from fxreel.effects.assets.models.triangulation import triangulated

_GRID = 1 << 20  # steps to a capital's height, since Clipper counts in integers
_SMOOTH_FROM = 0.87  # the cosine between two walls, from which they are shaded as one curve


def _polygons(lettering: Lettering) -> Iterator[list[Floats]]:
    """Yield each outline, anticlockwise, with its holes. Glyphs that overlap are united."""
    contours = [each for line in lettering.lines for each in line.contours()]
    clipper = pyclipper.Pyclipper()
    paths = [np.rint(each * _GRID).astype(np.int64).tolist() for each in contours]
    try:
        clipper.AddPaths(paths, pyclipper.PT_SUBJECT)
    except pyclipper.ClipperException:
        raise ValueError("its letters have no area; use another font") from None
    outlines = [*clipper.Execute2(pyclipper.CT_UNION, pyclipper.PFT_NONZERO).Childs]
    for outline in outlines:
        yield [np.array(each.Contour) / _GRID for each in (outline, *outline.Childs)]
        outlines += [island for hole in outline.Childs for island in hole.Childs]


def _at_depth(points: Floats, z: float) -> Floats:
    return np.column_stack([points, np.full(len(points), z)])


def _walls(ring: Floats, depth: float) -> Piece:
    x, y = (np.roll(ring, -1, axis=0) - ring).T
    outwards = np.column_stack([y, -x, 0 * x]) / hypot(x, y)[:, None]

    def joined(other: Floats) -> Floats:
        is_smooth = (outwards * other).sum(axis=1, keepdims=True) > _SMOOTH_FROM
        normals: Floats = np.where(is_smooth, outwards + other, outwards)
        return normals

    start, end = (joined(np.roll(outwards, shift, axis=0)) for shift in (1, -1))
    here, count = np.arange(len(ring)), len(ring)
    after = np.roll(here, -1)
    return Piece(
        np.vstack([_at_depth(ring, depth / 2), _at_depth(ring, -depth / 2)]),
        np.column_stack([here, here + count, after + count, here, after + count, after]),
        normals=np.hstack([start, start, end, start, end, end]).reshape(-1, 3),
    )


def _pieces(rings: list[Floats], depth: float) -> Iterator[Piece]:
    points, triangles = np.vstack(rings), triangulated(rings)
    yield Piece(_at_depth(points, depth / 2), triangles, normals=(0, 0, 1))
    if depth:
        yield Piece(_at_depth(points, -depth / 2), triangles[:, ::-1], normals=(0, 0, -1))
        yield from (_walls(ring, depth) for ring in rings)


@lru_cache(16)
def solid_text(lettering: Lettering, height: float, depth: float) -> Model:
    polygons = [[ring * height for ring in rings] for rings in _polygons(lettering)]
    points, builder = np.vstack([rings[0] for rings in polygons]), Builder()
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    for piece in (piece for rings in polygons for piece in _pieces(rings, depth)):
        corners = np.asarray(piece.vertices)[np.ravel(piece.corners), :2]
        builder.add(replace(piece, uvs=(corners - low) / size))
    return replace(builder.finish(), name="text")
