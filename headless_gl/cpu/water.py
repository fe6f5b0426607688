"""Draws the water, for meshes.py."""

from collections.abc import Callable

import numpy as np

from fxreel.core.jit import compiled
from fxreel.headless_gl.cpu import inputs
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.meshes.water import WaterSurface
from fxreel.headless_gl.pipeline.backend import PassContext
from fxreel.headless_gl.pipeline.targets import HdrImage


def water_drawer(
    surface: WaterSurface, context: PassContext, backend: CpuBackend
) -> Callable[[tuple[int, int], HdrImage, HdrImage, HdrImage, HdrImage], None]:
    from fxreel.headless_gl.cpu.kernels.camera import Camera
    from fxreel.headless_gl.cpu.kernels.meshes.water import Water, draw_water

    view, reflection = context.draw_list.view, context.read("reflection")
    x, z, phase, slope = np.transpose(surface.waves)
    wavenumber = np.hypot(x, z)
    water = Water(
        inputs.as_tuples(surface.plane),
        inputs.as_tuples(view.axes.T),
        inputs.as_tuples(view.eye[::2, 0]),
        inputs.as_tuples(surface.color),
        inputs.as_tuples(surface.extinction),
        float(surface.reflectivity),
        float(surface.roughness),
        surface.texture,
        surface.uv_scale,
        inputs.as_tuples(surface.drift),
        np.column_stack([x / wavenumber, z / wavenumber, wavenumber, phase, slope]),
        backend.levels(surface.textures),
        reflection.host_pixels(),
        reflection.size,
    )
    lights = inputs.lights_of(context)
    given = Camera.of(view, True), water, lights, inputs.light_boxes(context)
    kernel = compiled(draw_water)
    return lambda *rest: kernel(*given, np.empty(len(lights.table) + 2, np.int64), *rest)
