"""The counterpart of ribbon.vert and ribbon.frag."""

from typing import Any, NamedTuple

from fxreel.headless_gl.cpu.kernels.binning import Bins
from fxreel.headless_gl.cpu.kernels.camera import Camera, soft_visibility, unproject
from fxreel.headless_gl.cpu.kernels.memory import (
    blend_block,
    block_pixels,
    load_block,
    load_floats,
    multiply_block,
)
from fxreel.headless_gl.cpu.kernels.sampling import quartic_falloff, sample_tiled
from fxreel.headless_gl.cpu.kernels.simd import (
    absolute,
    any_lane,
    limit,
    maximum,
    minimum,
    saturate,
    sqrt,
    vec,
    where,
)
from fxreel.headless_gl.cpu.kernels.texels import LEVEL
from fxreel.headless_gl.cpu.kernels.tracing import inline, unaliased, vec2, vec4
from fxreel.headless_gl.cpu.kernels.triangles import (
    Triangles,
    is_inside,
    local_edges,
    nearness_of,
    plane_rows,
    set_up,
    store_planes,
    with_position,
)

TILE = 128, 16
# A vertex's attributes, after those of triangles.py.
ACROSS, ALONG, COLOR, TO_ENDS = 4, 6, 8, 12


class Material(NamedTuple):
    is_textured: bool
    texture: float
    tiling: float
    soft: float
    multiplies: bool
    levels: Any


def set_up_ribbons(
    camera: Camera, positions: Any, attributes: Any, indices: Any, span: Any, out: Triangles
) -> None:
    for index in range(span[0], span[1]):
        i, j, k = indices[3 * index], indices[3 * index + 1], indices[3 * index + 2]
        a = positions[i, 0], positions[i, 1], positions[i, 2]
        b = positions[j, 0], positions[j, 1], positions[j, 2]
        c = positions[k, 0], positions[k, 1], positions[k, 2]
        shows, weights = set_up(camera, a, b, c, out, index, 0.0)
        if shows:
            p = with_position(camera, load_floats(attributes, 16 * i), a)
            q = with_position(camera, load_floats(attributes, 16 * j), b)
            r = with_position(camera, load_floats(attributes, 16 * k), c)
            store_planes(out, index, weights, p, q, r)


@inline
def _at(plane: Any, offset: vec2) -> vec4:
    return plane[0] + plane[1] * offset.x + plane[2] * offset.y


@inline
def _textured(material: Material, plane: Any, shape: vec4, w: Any, w_rate: vec2) -> vec4:
    """`shape` is the attributes from ACROSS on, over w, and `plane` is theirs."""
    inverse = 1 / maximum(shape.y, 1e-12)
    across, along = shape.x * inverse, shape.z * w
    u_rates = (vec(plane[1].x, plane[2].x) - vec(plane[1].y, plane[2].y) * across) * (0.5 * inverse)
    v_rates = (vec(plane[1].z, plane[2].z) * w + w_rate * along) * material.tiling
    dx, dy = vec(u_rates.x, v_rates.x), vec(u_rates.y, v_rates.y)
    rate = maximum(sqrt(dx * dx + dy * dy), 1e-6)
    width = material.levels[int(material.texture), 0, LEVEL.width] if material.texture >= 0 else 1.0
    inset = 0.5 / max(width, 64.0)
    uv = vec(limit(across * 0.5 + 0.5, inset, 1 - inset), 1 - along * material.tiling)
    edge = saturate((1 - absolute(across)) * 0.5 / rate.x)
    return sample_tiled(material.levels, material.texture, uv, rate, None) * edge


@unaliased
def _draw(
    camera: Camera,
    material: Material,
    triangles: Triangles,
    bins: Bins,
    band: int,
    pixels: Any,
    depths: Any,
) -> None:
    (width, height), stride, boxes = TILE, pixels.shape[1], triangles.boxes
    top, columns = band * height, -(-camera.width // width)
    nearest, farthest = nearness_of(camera, camera.near), nearness_of(camera, camera.far)
    for column in range(columns):
        left = column * width
        for entry in range(
            bins.starts[band * columns + column], bins.starts[band * columns + column + 1]
        ):
            index = bins.entries[entry]
            edges, base = (
                local_edges(triangles.edges, index, left, top),
                plane_rows(triangles.planes, index, 0),
            )
            for y in range(max(boxes[index, 1] & -4, top), min(boxes[index, 3], top + height), 4):
                for x in range(
                    max(boxes[index, 0] & -4, left), min(boxes[index, 2], left + width), 4
                ):
                    pixel = block_pixels((x + 0.5, y + 0.5))
                    offset = pixel - vec(base[1].w, base[2].w)
                    nearness = _at(base, offset).x
                    inside = is_inside(edges, pixel - vec(left, top))
                    inside = inside & (nearness <= nearest) & (nearness >= farthest)
                    if not any_lane(inside):
                        continue
                    depth, rates = nearness_of(camera, nearness), vec(base[1].x, base[2].x)
                    w = depth if camera.perspective else vec(1.0)
                    plane = plane_rows(triangles.planes, index, ACROSS)
                    shape = _at(plane, offset)
                    ends = _at(plane_rows(triangles.planes, index, TO_ENDS), offset).xy * w
                    weight = saturate(minimum(ends.x, ends.y)) * w
                    if len(depths):
                        slope = (absolute(rates.x) + absolute(rates.y)) * w * w
                        scene = load_block(depths, y * stride + x, stride)
                        weight *= soft_visibility(
                            camera, scene, unproject(camera, pixel, depth), slope, material.soft
                        )
                    color = _at(plane_rows(triangles.planes, index, COLOR), offset) * weight
                    if material.is_textured:
                        color *= _textured(
                            material, plane, shape, w, rates * w * -camera.perspective
                        )
                    else:
                        across = shape.x / maximum(shape.y, 1e-12)
                        color *= quartic_falloff(across * across)
                    if material.multiplies:
                        multiply_block(pixels, y * stride + x, stride, where(inside, color, 0.0))
                    else:
                        blend_block(pixels, y * stride + x, stride, where(inside, color, 0.0))


def draw_band(
    camera: Camera,
    material: Material,
    triangles: Triangles,
    bins: Bins,
    band: int,
    pixels: Any,
    depths: Any,
) -> None:
    _draw(camera, material, triangles, bins, band, pixels, depths)
