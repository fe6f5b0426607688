"""The layers that passes are drawn in, and what motion vectors need to know of the next frame."""

from enum import IntEnum

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats, Indices, Mask, product
from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import Snapshot


class DataLayer(IntEnum):
    """Three values and a weight, which blend as premultiplied colour and alpha do."""

    EMISSION = 0  # is drawn as colour is, in the dark
    MOTION = 1  # in the view's pixels with y down, and then the depth
    NORMAL = 2
    SIX_WAY_A = 3
    SIX_WAY_B = 4

    @property
    def features(self) -> Feature:
        return Feature.DATA | Feature[f"{self.name}_LAYER"] if self else NO_FEATURES

    @property
    def to_lights(self) -> Floats:
        """Of a six-way layer: the view-space direction of each channel's light, as rows."""
        return np.eye(3) * (1 if self is DataLayer.SIX_WAY_A else -1)


SIX_WAY_LAYERS = DataLayer.SIX_WAY_A, DataLayer.SIX_WAY_B


class NextFrame(Struct, frozen=True):
    snapshot: Snapshot
    view: View
    seconds: float
    frames: float  # less than 1 where the end of a loop comes first


def matched(ids: Indices, later_ids: Indices) -> tuple[Indices, Mask]:
    """Return each particle's row in the next frame, and whether it is still there."""
    if not len(later_ids):
        return np.zeros(len(ids), np.intp), np.zeros(len(ids), bool)
    order = np.argsort(later_ids, kind="stable")
    rows = order[np.searchsorted(later_ids, ids, sorter=order).clip(max=len(order) - 1)]
    return rows, later_ids[rows] == ids


def where_found(match: tuple[Indices, Mask], later: Floats, otherwise: Floats) -> Floats:
    """The last axis of `later` counts the next frame's particles, or is 1 if all agree."""
    rows, found = match
    if not found.any():
        return np.broadcast_to(otherwise, (*otherwise.shape[:-1], len(rows)))
    return np.where(found, later.take(rows, axis=-1, mode="clip"), otherwise)


def pixel_rows(view: View) -> Floats:
    """Return the 3x4 matrix from the world to homogeneous pixels."""
    seen = np.hstack([view.axes, -product(view.axes, view.eye)])
    w = seen[2] if view.perspective else np.array([0.0, 0, 0, 1])
    x, y = view.principal_point
    return np.array([view.focal * seen[0] + x * w, y * w - view.focal * seen[1], w])
