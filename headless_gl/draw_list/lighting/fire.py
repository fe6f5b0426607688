"""The light that heat gives off, and the point lights that stand for it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fxreel.core.exact import Floats, exp_neg, power, product
from fxreel.core.grids import Cells
from fxreel.effects.schema.fluid import VolumeMaterial
from fxreel.effects.values.forms import Computed, evaluate, form_of
from fxreel.headless_gl.draw_list.color import srgb_to_linear
from fxreel.headless_gl.draw_list.lighting.smoke import opacity_of
from fxreel.sim.grids.state import FluidSnapshot

TABLE_SIZE = 2048
_HOTTEST = 4.0
_DRAPER_POINT = 800.0  # kelvin, at which things begin to glow
_XYZ_TO_SRGB = np.array(
    [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]]
)
# The CIE's observer as lobes: weight, peak, and widths below and above (Wyman et al. 2013).
_OBSERVER = (
    ((1.056, 599.8, 37.9, 31.0), (0.362, 442.0, 16.0, 26.7), (-0.065, 501.1, 20.4, 26.2)),
    ((0.821, 568.8, 46.9, 40.5), (0.286, 530.9, 16.3, 31.1)),
    ((1.217, 437.0, 11.8, 36.0), (0.681, 459.0, 26.0, 13.8)),
)
_BANDS = 3  # lights, one above the other


class HeatEmission(NamedTuple):
    """Light by heat. A unit of length gives this, times one plus its smoke."""

    table: Cells  # (TABLE_SIZE, 4), linear
    entries_a_unit: float  # of heat


def black_body(kelvin: Floats) -> Floats:
    """Return linear sRGB whose brightest channel is 1, as (n, 3)."""
    nm = np.arange(380.0, 781, 5)
    observer = [
        sum(
            gain * exp_neg(0.5 * ((nm - peak) / np.where(nm < peak, below, above)) ** 2)
            for gain, peak, below, above in lobes
        )
        for lobes in _OBSERVER
    ]
    planck = power(nm, -5) / (exp_neg(-1.4388e7 / (nm * kelvin[:, None])) - 1)
    color = np.maximum(product(product(planck, np.array(observer).T), _XYZ_TO_SRGB.T), 0)
    scaled: Floats = color / color.max(axis=1, keepdims=True)
    return scaled


@lru_cache(8)
def _black_body_table(temperature: float) -> Floats:
    heat = np.arange(TABLE_SIZE) * (_HOTTEST / (TABLE_SIZE - 1))
    # The true rise is far steeper, and no film would hold it.
    brightness = power(np.maximum(heat - 0.25, 0) / 0.75, 3)
    return black_body(_DRAPER_POINT + (temperature - _DRAPER_POINT) * heat) * brightness[:, None]


def heat_emission_of(material: VolumeMaterial, time: float) -> HeatEmission:
    hottest, light = _HOTTEST, None
    if material.ramp is not None:
        ramp = form_of(material.ramp)
        hottest = max([*ramp.key_times, 0.01]) if not isinstance(ramp, Computed) else _HOTTEST
        colors = evaluate(material.ramp, np.linspace(0, hottest, TABLE_SIZE)).clip(0, 1)
        light = np.broadcast_to((srgb_to_linear(colors[:3]) * colors[3]).T, (TABLE_SIZE, 3))
    table = np.zeros((TABLE_SIZE, 4), np.float32)
    table[1:, :3] = (_black_body_table(material.temperature) if light is None else light)[1:]
    table *= max(evaluate(material.intensity, time).item(), 0)
    return HeatEmission(table, (TABLE_SIZE - 1) / hottest)


def fire_lights(
    state: FluidSnapshot, material: VolumeMaterial, time: float
) -> tuple[Floats, Floats]:
    """Return the positions and the linear intensities of a few lights, each as (3, n)."""
    if (grid := state.grid) is None or not material.light_scale:
        return np.zeros((3, 0)), np.zeros((3, 0))
    emission, stride = heat_emission_of(material, time), 2 + min(grid.region.size) // 48
    some, side = grid.values[::stride, ::stride, ::stride], stride * grid.domain.cell
    entries = np.minimum(some[..., 5] * emission.entries_a_unit, TABLE_SIZE - 1).astype(np.intp)
    z, y, x = np.nonzero(emission.table.max(axis=1)[entries])
    smoke = some[z, y, x, 4] * max(evaluate(material.density, time).item(), 0)
    # Of what glows within smoke, only the outer part gets out.
    escaping = (1 + smoke) / (1 + 0.5 * smoke * (float(power(len(x), 1 / 3)) * side))
    scale = material.light_scale * opacity_of(material, time) * side * side * side / np.pi
    flux = emission.table[entries[z, y, x], :3].T * escaping * scale
    if not (weights := flux.sum(axis=0, dtype=np.float64)).any():
        return np.zeros((3, 0)), np.zeros((3, 0))
    places = grid.domain.to_world(np.array([x, y, z]) * stride + np.array(grid.region.low)[:, None])
    mean = np.average(places[1], weights=weights)
    spread = (
        np.sqrt(np.average((places[1] - mean) ** 2, weights=weights)) + side * grid.domain.scale
    )
    band = np.clip((places[1] - mean) / spread + (_BANDS - 1) / 2, 0, _BANDS - 1)
    shares = np.maximum(1 - abs(band - np.arange(_BANDS)[:, None]), 0)
    centers = product(places, (shares * weights).T) / np.maximum(product(shares, weights), 1e-30)
    return centers, product(flux, shares.T) * (grid.domain.scale * grid.domain.scale)
