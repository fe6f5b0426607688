"""What sprites carry into the layers of the passes."""

from typing import Any

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.schema.looks.material import Material
from fxreel.effects.schema.shot.output import Output
from fxreel.headless_gl.draw_list.attributes import Columns, attribute, columns
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.data_layers import (
    SIX_WAY_LAYERS,
    DataLayer,
    NextFrame,
    matched,
    where_found,
)
from fxreel.headless_gl.draw_list.lighting.self_shadow import transmittance
from fxreel.headless_gl.draw_list.sprites.columns import placement
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import EmitterSnapshot


def _on_screen(material: Material, particles: EmitterSnapshot, view: View, output: Output) -> Any:
    """Return the centres and the two axes, in pixels, as complex numbers."""
    center, width, right, up = placement(material, particles, view, output)
    x, y = np.stack(
        [view.projected(center + axis * width * 0.01) for axis in (0, right, up)], axis=1
    )
    points = x + 1j * y
    points[1:] -= points[0]
    return points


def sprite_motion(
    material: Material,
    name: str,
    particles: EmitterSnapshot,
    view: View,
    later: NextFrame,
    output: Output,
) -> Floats:
    """Fit a shift, a growth and a turn to each. One that dies flies on straight."""
    coming, now = later.snapshot.emitters[name], _on_screen(material, particles, view, output)
    x, y = later.view.pixels(particles.position + particles.velocity * later.seconds) - view.pixels(
        particles.position
    )
    then = np.array([now[0] + x + 1j * y, now[1], now[2]])
    if coming.alive:
        match = matched(particles.attributes.id, coming.attributes.id)
        then = where_found(match, _on_screen(material, coming, later.view, output), then)
    shift = then[0] - now[0]
    # By parts, since numpy fuses a complex product on some CPUs.
    x, y, change = now[1:].real, now[1:].imag, then[1:] - now[1:]
    fit = np.array([x * change.real + y * change.imag, x * change.imag - y * change.real]).sum(
        axis=1
    )
    growth, turn = (fit / ((x * x + y * y).sum(axis=0) + 1e-30)).clip(-4, 4)
    return np.array([shift.real, shift.imag, growth, turn])


def layer_columns(
    layer: DataLayer, material: Material, values: Columns, motion: Floats | None
) -> Columns:
    """Return all of one emitter's columns, as a layer draws them."""
    if material.blend == "multiply":
        values = values | columns(alpha=0, blend_mode=BLEND_MODES["alpha"])
    if layer is DataLayer.EMISSION:
        gives_light = material.blend == "additive" or material.is_lit_by_shader
        return values if gives_light else values | columns(intensity=0)
    values = values | columns(lit=values["six_way_texture"] >= 0)
    if layer is DataLayer.MOTION and motion is not None:
        return values | attribute("data", *motion)
    if layer in SIX_WAY_LAYERS and material.blend != "additive":
        arriving = (
            transmittance(values, -way[:, None], material.self_shadow or 1)
            for way in layer.to_lights
        )
        return values | attribute("data", *arriving, 0)
    return values
