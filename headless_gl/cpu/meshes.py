"""Draws opaque meshes with the water, blended meshes, and the shadow map."""

from collections.abc import Callable, Sequence
from threading import get_ident

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_map, parallel_rows
from fxreel.headless_gl.cpu import geometry, inputs
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.cpu.inputs import NO_IMAGE
from fxreel.headless_gl.cpu.water import water_drawer
from fxreel.headless_gl.draw_list.features import MATERIAL_FEATURES, VIEW_FEATURES, Feature
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances
from fxreel.headless_gl.draw_list.meshes.batches import BlendedMeshes, Solids
from fxreel.headless_gl.draw_list.meshes.shadow_casters import ShadowCasters
from fxreel.headless_gl.pipeline.backend import PassContext
from fxreel.headless_gl.pipeline.targets import HdrImage, aligned_zeros

MESH_FEATURES = (MATERIAL_FEATURES | VIEW_FEATURES | Feature.TEXTURE | Feature.MASK) | (
    Feature.OPAQUE | Feature.RIM | Feature.ALPHA_TEST | Feature.WIREFRAME
)
MESH_FEATURES |= Feature.ONE_SIDED | Feature.WRAPPED | Feature.EMISSIVE_MAP

DrawBand = Callable[[int, HdrImage, HdrImage, HdrImage, HdrImage], None]  # see `draw_band`


def mesh_drawer(
    meshes: Sequence[MeshInstances],
    context: PassContext,
    backend: CpuBackend,
    *,
    blended: bool,
    silhouette: bool = False,
    keeps_samples: bool = False,
) -> tuple[DrawBand, list[int]]:
    """Set the meshes up. Also return the bands that hold any."""
    from fxreel.headless_gl.cpu.kernels import binning
    from fxreel.headless_gl.cpu.kernels.camera import Camera
    from fxreel.headless_gl.cpu.kernels.meshes import tiles as mesh_tiles

    view = context.draw_list.view.doubled()
    camera = Camera.of(view, inputs.is_linear(context))
    made = geometry.set_up(meshes, view, camera, backend)
    materials, levels = geometry.material_tables(made, view, silhouette, backend)
    tile_size = 2 * mesh_tiles.WIDTH, 2 * mesh_tiles.HEIGHT
    bins = binning.binned(made.triangles.boxes, view.size, tile_size, made.triangles.edges)
    is_two_sided = not silhouette and any(each.surface.blend == "alpha" for each in meshes)
    scene = mesh_tiles.Scene(
        made.triangles,
        made.info,
        bins,
        materials,
        made.instances,
        levels,
        lights := inputs.lights_of(context, is_lit=not silhouette),
        inputs.light_boxes(context),
        blended,
        silhouette,
        keeps_samples or silhouette or is_two_sided or made.has_cutouts,
        1 + is_two_sided,
    )
    kernel = compiled(mesh_tiles.draw_band)

    def draw(
        band: int, below: HdrImage, pixels: HdrImage, depths: HdrImage, samples: HdrImage
    ) -> None:
        tile = backend.cached(("tile", get_ident()), lambda: mesh_tiles.Tile.empty(aligned_zeros))
        nearby = np.empty(len(lights.table) + 2, np.int64)
        kernel(camera, scene, tile._replace(nearby=nearby), band, below, pixels, depths, samples)

    return draw, bins.occupied_rows(-(-view.size[1] // tile_size[1]))


@CpuBackend.draws(Solids, MESH_FEATURES | Feature.WATER)
def draw_solids(batch: Solids, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.meshes.tiles import HEIGHT

    draw_meshes, _ = mesh_drawer(
        batch.meshes, context, backend, blended=False, keeps_samples=batch.water is not None
    )
    pixels, initial = context.write("color").unfilled_pixels()
    below = pixels.copy() if initial is None else initial
    below = np.array(below[:1]) if below.strides[0] == 0 else below  # one row stands for all
    depths = NO_IMAGE
    if batch.keeps_depth:
        depths = context.write("depth").overwritten_pixels()
    bands = range(-(-len(pixels) // HEIGHT))
    if batch.water is None:
        parallel_map(lambda band: draw_meshes(band, below, pixels, depths, NO_IMAGE), bands)
        return
    draw_water, nothing = water_drawer(batch.water, context, backend), np.zeros_like(pixels[:1])

    def draw_band(band: int) -> None:
        samples = backend.cached(
            ("samples", get_ident()), lambda: aligned_zeros((HEIGHT, 4 * pixels.shape[1], 4))
        )
        draw_meshes(band, nothing, pixels, depths, samples)
        draw_water(
            (band * HEIGHT, min((band + 1) * HEIGHT, len(pixels))), below, pixels, depths, samples
        )

    parallel_map(draw_band, bands)


@CpuBackend.draws(BlendedMeshes, MESH_FEATURES & ~(Feature.OPAQUE | Feature.ALPHA_TEST))
def draw_blended(batch: BlendedMeshes, context: PassContext, backend: CpuBackend) -> None:
    draw, bands = mesh_drawer(batch.meshes, context, backend, blended=True)
    pixels, depths = context.write("color").host_pixels(writes=True), inputs.scene_depths(context)
    parallel_map(lambda band: draw(band, NO_IMAGE, pixels, depths, NO_IMAGE), bands)


@CpuBackend.draws(ShadowCasters, VIEW_FEATURES & ~Feature.CLIPPED)
def draw_shadow_map(batch: ShadowCasters, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels import binning
    from fxreel.headless_gl.cpu.kernels.camera import Camera
    from fxreel.headless_gl.cpu.kernels.meshes import shadow_map

    view, side = batch.view, batch.view.size[0]
    triangles = geometry.set_up(
        batch.meshes, view, Camera.of(view, True), backend, depth_only=True
    ).triangles
    bins = binning.binned(triangles.boxes, view.size, shadow_map.TILE, triangles.edges)
    depths = context.write("shadow_map", view.size).overwritten_pixels()
    bounds = context.write("shadow_bounds", batch.bounds_size).overwritten_pixels()
    draw, find_bounds = compiled(shadow_map.draw_depths), compiled(shadow_map.find_bounds)
    bands = range(-(-side // shadow_map.TILE[1]))
    parallel_map(lambda band: draw(triangles, bins, side, float(view.far), band, depths), bands)
    parallel_rows(lambda rows: find_bounds(depths, side, rows, bounds), len(bounds))
