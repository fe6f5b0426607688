"""The counterpart of water.frag."""

import math
from typing import Any, NamedTuple

from fxreel.core.simd.functions import (
    absolute,
    any_lane,
    cosine,
    dot,
    exp2,
    floor,
    lane_min,
    limit,
    maximum,
    minimum,
    mix,
    normalize,
    smoothstep,
    total,
    vec,
    where,
)
from fxreel.core.simd.memory import (
    address_of,
    bilinear,
    block_pixels,
    gather_texels,
    load_block,
    store_block,
)
from fxreel.core.simd.tracing import f32x16, inline, unaliased, vec2, vec3, vec4
from fxreel.headless_gl.cpu.kernels.camera import FAR_AWAY, Camera, to_eye, unproject
from fxreel.headless_gl.cpu.kernels.lighting import Lights, direct_light, lights_in_box, shadow_pcf
from fxreel.headless_gl.cpu.kernels.sampling import sample_tiled


class Water(NamedTuple):
    plane: tuple[float, ...]
    axes: tuple[tuple[float, ...], ...]  # the world's x, y and z in view space
    eye: tuple[float, ...]  # its x and z
    color: tuple[float, ...]
    extinction: tuple[float, ...]
    reflectivity: float
    roughness: float
    texture: float
    uv_scale: float
    drift: tuple[float, ...]
    waves: Any  # each: direction along x and z, wavenumber, phase, slope
    levels: Any
    reflection: Any
    reflection_size: tuple[int, int]


@inline
def _sample_depths(camera: Camera, plane: Any, pixel: vec2) -> vec4:
    if plane[3] <= 0:
        return vec(FAR_AWAY, FAR_AWAY, FAR_AWAY, FAR_AWAY)
    x = pixel.x - camera.center_x + vec(-0.25, 0.25, -0.25, 0.25)
    y = pixel.y - camera.center_y + vec(-0.25, -0.25, 0.25, 0.25)
    rise = x * (plane[0] / camera.focal) - y * (plane[1] / camera.focal)
    if camera.perspective:
        drop = -rise - plane[2]
        return where(drop > 1e-7, plane[3] / drop, FAR_AWAY)
    height = rise + plane[3]
    return height / -plane[2] if plane[2] < -1e-7 else where(height < 0, 0.0, FAR_AWAY)


@inline
def _normal(water: Water, xz: vec2, footprint: f32x16) -> vec3:
    slope, waves, finest = vec(0.0, 0.0), water.waves, lane_min(footprint)
    for index in range(len(waves)):
        direction, wavenumber = vec(waves[index, 0], waves[index, 1]), waves[index, 2]
        if wavenumber * finest > 2.5:  # and so are all later ones
            break
        sharpness = 1 - smoothstep((footprint * wavenumber - 0.7) * (1 / 1.8))
        turns = (dot(direction, xz) * wavenumber + waves[index, 3]) * (1 / math.tau)
        slope += direction * (cosine(turns) * sharpness * waves[index, 4])
    return normalize(
        vec(water.axes[1]) - vec(water.axes[0]) * slope.x - vec(water.axes[2]) * slope.y
    )


@inline
def _submerged(
    water: Water, samples: Any, at: vec2, distances: vec4, deep: vec3
) -> tuple[vec3, vec4]:
    """Return what the meshes under water add to the deep colour, and their own mean colour."""
    seen, hidden = vec(0.0, 0.0, 0.0), vec(0.0, 0.0, 0.0, 0.0)
    for index, distance in enumerate((distances.x, distances.y, distances.z, distances.w)):
        is_under = (distance > 0) & (distance < 1e20)
        mesh = gather_texels(address_of(samples), samples.shape[1], at * vec(4, 1) + vec(index, 0))
        transmittance = exp2(vec(water.extinction) * (distance * (-1 / math.log(2))))
        seen += where(is_under, (mesh.rgb - deep) * transmittance, 0.0)
        hidden += where(is_under, mesh, 0.0)
    return seen * 0.25, hidden * 0.25


@inline
def _shade(
    camera: Camera,
    water: Water,
    lights: Lights,
    nearby: Any,
    pixel: vec2,
    depths: vec4,
    mesh: vec4,
    mesh_depths: vec4,
    samples: Any,
    top: int,
) -> vec4:
    near, far = minimum(depths.xy, depths.zw), maximum(depths.xy, depths.zw)
    mean = 4 / total(1 / depths) if camera.perspective else total(depths) * 0.25
    depth = minimum(where(maximum(far.x, far.y) < FAR_AWAY, mean, minimum(near.x, near.y)), 1e6)
    point, up = unproject(camera, pixel, depth), vec(water.plane).xyz
    V, width = (
        to_eye(camera, point),
        (depth if camera.perspective else vec(1.0)) * (1 / camera.focal),
    )
    xz = vec(dot(vec(water.axes[0]), point), dot(vec(water.axes[2]), point)) + vec(water.eye)
    footprint = width / maximum(dot(V, up), 1e-4)
    N, uv = (
        _normal(water, xz, footprint),
        (xz - vec(water.drift)) * vec(water.uv_scale, -water.uv_scale),
    )
    rate = vec(width, footprint) * water.uv_scale
    color = vec(water.color) * sample_tiled(water.levels, water.texture, uv, rate, None, None).rgb

    black = vec(0.0, 0.0, 0.0)
    shadow, deep, specular = shadow_pcf(lights, point, (black, black), up), black, black
    for is_deep in (True, False):
        material = (
            (color, black, vec(1.0))
            if is_deep
            else (black, black + water.reflectivity, vec(water.roughness))
        )
        deep, specular = (
            specular,
            direct_light(lights, nearby, point, (black, black), N, V, material, shadow, 0.0),
        )
    deep += color * vec(lights.ambient)

    tilt = N - up
    swing = vec(0.3 * tilt.x, -tilt.y - tilt.z) * (0.5 * camera.height)
    mirrored = limit((pixel + swing) * 0.5 + 0.5, 0, vec(water.reflection_size) - 1.001)
    sky = bilinear(address_of(water.reflection), water.reflection.shape[1], mirrored)
    grazing = 1 - limit(dot(N, V), 0, 0.999)
    fresnel = mix(water.reflectivity, 1.0, (grazing * grazing) * (grazing * grazing) * grazing)

    distances = (mesh_depths - depths) * (1 / absolute(V.z))
    under = total(where(distances > 0, 0.25, 0.0))
    beneath = deep * under
    if any_lane(total(where((distances > 0) & (distances < 1e20), 1.0, 0.0)) > 0):
        seen, hidden = _submerged(water, samples, floor(pixel) - vec(0, top), distances, deep)
        beneath, mesh = beneath + seen, maximum(mesh - hidden, 0)
    surface = vec(
        beneath * (1 - fresnel) + (sky.rgb * fresnel + specular) * under,
        mix(1.0, sky.a, fresnel) * under,
    )
    return surface + mesh


@unaliased
def _draw(
    camera: Camera,
    water: Water,
    lights: Lights,
    light_boxes: Any,
    nearby: Any,
    rows: Any,
    below: Any,
    pixels: Any,
    depths: Any,
    samples: Any,
) -> None:
    stride = pixels.shape[1]
    lights_in_box(lights, light_boxes, (0, 2 * rows[0], 2 * stride, 2 * rows[1]), nearby)
    for y in range(rows[0], rows[1], 4):
        for x in range(0, stride, 4):
            at, pixel = y * stride + x, block_pixels((x + 0.5, y + 0.5))
            color, surface = (
                load_block(pixels, at, stride),
                _sample_depths(camera, water.plane, pixel),
            )
            nearest = minimum(surface.xy, surface.zw)
            if any_lane(minimum(nearest.x, nearest.y) < FAR_AWAY):
                mesh_depths = load_block(depths, at, stride)
                color = _shade(
                    camera,
                    water,
                    lights,
                    nearby,
                    pixel,
                    surface,
                    color,
                    mesh_depths,
                    samples,
                    rows[0],
                )
                store_block(depths, at, stride, minimum(mesh_depths, surface))
            behind = load_block(below, at, stride) if len(below) > 1 else load_block(below, x, 0)
            store_block(pixels, at, stride, color + behind * (1 - color.a))


def draw_water(
    camera: Camera,
    water: Water,
    lights: Lights,
    light_boxes: Any,
    nearby: Any,
    rows: Any,
    below: Any,
    pixels: Any,
    depths: Any,
    samples: Any,
) -> None:
    """`pixels` hold the meshes alone, and get meshes and water over `below`."""
    _draw(camera, water, lights, light_boxes, nearby, rows, below, pixels, depths, samples)
