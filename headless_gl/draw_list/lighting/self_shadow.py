"""Sprite smoke that shades itself, through an opacity grid that is aligned with the light."""

import numpy as np

from fxreel.core.exact import Floats, column, exp_neg, look_along, unrotate
from fxreel.headless_gl.draw_list.attributes import Columns
from fxreel.headless_gl.draw_list.lighting.lights import Lighting

_MOST_CELLS = 48  # along a side
_COVERAGE = 0.3  # the mean alpha of a puff's square
_SCATTERED = 0.12  # of the light, which reaches even the deepest


def main_direction(lighting: Lighting, centers: Floats) -> Floats:
    """Return where the strongest light travels, in view space. Ambient light comes from above."""
    table, middle = lighting.table.T.astype(np.float64), centers.mean(axis=1, keepdims=True)
    if not table.size:
        return column((0, -1, 0))
    is_local = np.arange(table.shape[1]) >= lighting.directional
    directions = np.where(is_local, middle - table[:3], table[8:11])
    strength = table[4:7].sum(axis=0) / np.maximum((directions * directions).sum(axis=0), 1e-9)
    return directions[:, [strength.argmax()]]


def optical_depths(values: Columns, direction: Floats) -> Floats:
    """Return, for each sprite, how much of the others lies towards where this light comes from."""
    places = unrotate(look_along(direction), np.array([values[axis] for axis in "xyz"]))
    areas = np.broadcast_to(values["width"] ** 2 * values["alpha"] * _COVERAGE, places.shape[1])
    if not areas.any():
        return np.zeros(1)
    typical = np.average(np.broadcast_to(values["width"], len(areas)), weights=areas)
    cell = max(0.4 * typical, np.ptp(places, axis=1).max() / _MOST_CELLS)
    places = (places - np.average(places, axis=1, weights=areas)[:, None]) / cell
    places -= np.floor(places.min(axis=1, keepdims=True))
    corner, shape = places.astype(np.intp), tuple(places.max(axis=1).astype(np.intp) + 2)
    taps = [
        (
            np.ravel_multi_index(tuple(corner + far), shape),
            (1 - abs(places - corner - far)).prod(axis=0),
        )
        for far in np.indices((2, 2, 2)).reshape(3, 8, 1).swapaxes(0, 1)
    ]
    grid = sum(
        np.bincount(index, weight * areas / cell**2, int(np.prod(shape))) for index, weight in taps
    )
    layers = np.reshape(grid, shape)
    # A cell's own layer and the one before are left out, or each sprite would shade itself.
    before = np.pad(layers.cumsum(axis=2), ((0, 0), (0, 0), (2, 0)))[..., :-2].ravel()
    depths: Floats = np.sum([before[index] * weight for index, weight in taps], axis=0)
    return depths


def transmittance(values: Columns, direction: Floats, strength: float) -> Floats:
    return _SCATTERED + (1 - _SCATTERED) * exp_neg(strength * optical_depths(values, direction))
