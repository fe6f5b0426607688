"""Draws ribbons."""

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu import inputs
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.features import (
    STYLE_FEATURES,
    TEXTURE_FEATURES,
    VIEW_FEATURES,
    Feature,
    layer_features,
)
from fxreel.headless_gl.draw_list.ribbons.batches import Ribbons
from fxreel.headless_gl.pipeline.backend import PassContext

_CHUNK, _CHUNKS = 4096, 32  # so many triangles, so many times, are set up at once


_MATERIALS = TEXTURE_FEATURES | STYLE_FEATURES | layer_features(4) | Feature.TEXTURE


@CpuBackend.draws(Ribbons, VIEW_FEATURES | _MATERIALS | Feature.MULTIPLY)
def draw_ribbons(batch: Ribbons, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels import binning, ribbons
    from fxreel.headless_gl.cpu.kernels.camera import Camera

    camera, get = (
        Camera.of(batch.view, inputs.is_linear(context), Feature.ALIASED in batch.features),
        batch.attribute,
    )
    *rgb, alpha = get("color").T
    color = inputs.tinted(rgb, alpha, get("intensity")[:, 0], batch.blend_mode, camera.linear)
    attributes = np.zeros((len(batch.vertices), 16), np.float32)
    for index, channel in enumerate(color):
        attributes[:, ribbons.COLOR + index] = channel * get("dimming")[:, 0]
    for name, first in (
        ("across", ribbons.ACROSS),
        ("along", ribbons.ALONG),
        ("erosion", ribbons.EROSION),
        ("to_ends", ribbons.TO_ENDS),
        ("overlap", ribbons.OVERLAP),
    ):
        attributes[:, first : first + get(name).shape[1]] = get(name)
    material = ribbons.Material(
        Feature.TEXTURE in batch.features,
        np.array([batch.texture, *batch.layer_textures]),
        sum(Feature[f"LAYER_{n}"] in batch.features for n in range(4)),
        batch.layer_transforms,
        batch.layer_gain,
        batch.erosion_softness if Feature.EROSION in batch.features else 0.0,
        batch.ramp,
        batch.soft,
        batch.blend_mode == BLEND_MODES["multiply"],
        backend.levels(batch.textures),
    )
    pixels, depths = context.write("color").host_pixels(writes=True), inputs.scene_depths(context)
    set_up, draw = compiled(ribbons.set_up_ribbons), compiled(ribbons.draw_band)

    def draw_triangles(indices: np.ndarray) -> None:
        triangles = backend.triangles(count := len(indices) // 3)
        spans = [(first, min(first + _CHUNK, count)) for first in range(0, count, _CHUNK)]
        parallel_map(
            lambda span: set_up(camera, batch.vertices, attributes, indices, span, triangles), spans
        )
        bins = binning.binned(triangles.boxes, batch.view.size, ribbons.TILE, triangles.edges)
        bands = bins.occupied_rows(-(-camera.height // ribbons.TILE[1]))
        parallel_map(
            lambda band: draw(camera, material, indices, triangles, bins, band, pixels, depths),
            bands,
        )

    for first in range(0, len(batch.indices), step := 3 * _CHUNK * _CHUNKS):
        draw_triangles(batch.indices[first : first + step])
