"""The counterpart of sprite.vert."""

import math
from collections import namedtuple
from typing import Any

from fxreel.core.simd.functions import clamp
from fxreel.core.simd.tracing import inline
from fxreel.headless_gl.cpu.kernels.camera import Camera
from fxreel.headless_gl.cpu.kernels.sampling import GLOW, SOFT_DISC, SOFT_MEAN, shape_mean
from fxreel.headless_gl.cpu.kernels.texels import LEVEL
from fxreel.headless_gl.draw_list.attributes import SLOT

THINNEST = 1.5  # half a width, in pixels, that sampling still covers evenly

# What a pixel needs to know of its sprite, beside its attributes.
_FIELDS = (
    *("center_x", "center_y", "u_x", "u_y", "v_x", "v_y"),  # in pixels, and from pixels to -1..1
    *(
        "w_u",
        "w_v",
        "grow_u",
        "grow_v",
    ),  # the relative change of w, and the quad's reach, along both
    *("detail", "area", "dimming", "lod", "blur", "copies"),
)
VARYING: Any = namedtuple("Varyings", _FIELDS)(*range(len(_FIELDS)))


@inline
def read_record(records: Any, index: int, slots: Any, s: Any) -> None:
    """Copy a sprite's own attributes over the shared ones in `s`."""
    for column in range(len(slots)):
        s[slots[column]] = records[index, column]


@inline
def smooth(fraction: float) -> float:
    t = clamp(fraction, 0.0, 1.0)
    return t * t * (3 - 2 * t)


@inline
def _widened(axes: Any, longest: float, thinnest: float) -> Any:
    ax, ay, bx, by = axes
    widen = max(min(thinnest, longest) * longest / max(abs(ax * by - ay * bx), 1e-9 * longest), 1.0)
    x, y = (-by, bx) if ax * ax + ay * ay < bx * bx + by * by else (-ay, ax)
    gain = (widen - 1) / (longest * longest)
    a, b = gain * (x * ax + y * ay), gain * (x * bx + y * by)
    return (ax + a * x, ay + a * y, bx + b * x, by + b * y), widen


@inline
def _tilted_bounds(
    axes: Any, w_gradient: Any, grow: Any, least_w: float
) -> tuple[float, float, float, float]:
    left, top, right, bottom = 0.0, 0.0, 0.0, 0.0
    for corner in range(4):
        u, v = (corner % 2 * 2 - 1) * grow[0], (corner // 2 * 2 - 1) * grow[1]
        w = 1 + w_gradient[0] * u + w_gradient[1] * v
        if w <= least_w:
            return -1e9, -1e9, 1e9, 1e9
        x, y = (axes[0] * u + axes[2] * v) / w, (axes[1] * u + axes[3] * v) / w
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    return left, top, right, bottom


@inline
def _set_up(camera: Camera, s: Any, levels: Any, out: Any) -> tuple[float, float, float, float]:
    """Return the sprite's bounds about its centre."""
    depth, source, hidden = float(s[SLOT.z]), s[SLOT.texture], (0.0, 0.0, 0.0, 0.0)
    if not camera.near <= depth <= camera.far:
        return hidden
    inverse_w = 1 / depth if camera.perspective else 1.0
    x, y = s[SLOT.x] * camera.focal * inverse_w, -s[SLOT.y] * camera.focal * inverse_w
    half = 0.5 * s[SLOT.width] * inverse_w
    w_u, w_v = s[SLOT.right_z] * half * camera.perspective, s[SLOT.up_z] * half * camera.perspective
    half *= camera.focal
    ax, ay = s[SLOT.right_x] * half - x * w_u, -s[SLOT.right_y] * half - y * w_u
    bx, by = s[SLOT.up_x] * half - x * w_v, -s[SLOT.up_y] * half - y * w_v
    longest, mean = math.sqrt(max(ax * ax + ay * ay, bx * bx + by * by)), shape_mean(source)
    core, area = math.sqrt(min(mean / SOFT_MEAN, 1.0)), 4 * abs(ax * by - ay * bx) * mean
    if not 1e-12 < area < math.inf:
        return hidden
    blur = camera.lens_radius * abs(1 / max(depth, 1e-6) - 1 / camera.focus_depth)
    detail = (1.0 if camera.aliased else smooth(longest * core - 1)) * (
        1 - smooth((blur / (longest * core) - 0.3) / 0.7)
    )
    thinnest = 0.0 if camera.aliased else max(THINNEST, blur) / core
    (ax, ay, bx, by), widen = _widened((ax, ay, bx, by), longest, thinnest)
    inverse = 1 / (ax * by - ay * bx)
    u_x, u_y, v_x, v_y = by * inverse, -bx * inverse, -ay * inverse, ax * inverse
    u_rate, v_rate = math.sqrt(u_x * u_x + u_y * u_y), math.sqrt(v_x * v_x + v_y * v_y)

    lod = 0.0
    if source >= 0:
        width, height = levels[int(source), 0, LEVEL.width], levels[int(source), 0, LEVEL.height]
        across, down = width * u_rate, height * v_rate
        texels = max(min(across, down), 0.5 * max(across, down)) * 0.5 * max(1.5 * blur, 1.0)
        lod = math.log2(clamp(texels, 1.0, max(width, height)))
        if detail < 1:
            lod += (math.log2(max(width, height)) - lod) * (1 - detail)

    is_round = source in (SOFT_DISC, GLOW)
    margin = 0.0 if is_round else 1 + blur
    grow_u, grow_v = 1 + margin * min(u_rate, 4.0), 1 + margin * min(v_rate, 4.0)
    wide, high = abs(ax) * grow_u + abs(bx) * grow_v, abs(ay) * grow_u + abs(by) * grow_v
    if is_round:
        wide, high = math.sqrt(ax * ax + bx * bx), math.sqrt(ay * ay + by * by)
    if detail < 1:
        least = 0.5 * math.sqrt(max(area * widen, 1.0)) + 0.5
        if blur > 0:
            own = math.sqrt(area / math.pi)
            least = max(least, max(blur, own, 1.0) + max(min(blur, own), 1.0))
        wide, high = (max(wide, least), max(high, least)) if detail else (least, least)
    motion_x, motion_y, copies = s[SLOT.motion_x], s[SLOT.motion_y], 1.0
    if motion_x or motion_y:
        apart = max(1 / (24 * max(u_rate, v_rate)), 1.0)
        copies = clamp(
            math.ceil(math.sqrt(motion_x * motion_x + motion_y * motion_y) / apart), 1.0, 256.0
        )
        grow_u += 0.5 * abs(u_x * motion_x + u_y * motion_y)
        grow_v += 0.5 * abs(v_x * motion_x + v_y * motion_y)
        wide, high = wide + 0.5 * abs(motion_x), high + 0.5 * abs(motion_y)

    varyings = (
        *(camera.center_x + x, camera.center_y + y, u_x, u_y, v_x, v_y, w_u, w_v, grow_u, grow_v),
        *(detail, area * widen, 1 / widen, lod, blur, copies),
    )
    for field in range(len(varyings)):
        out[field] = varyings[field]
    if detail == 1 and (w_u or w_v):
        return _tilted_bounds((ax, ay, bx, by), (w_u, w_v), (grow_u, grow_v), 1e-3)
    return -wide, -high, wide, high


@inline
def pixel_at(coordinate: float, size: int) -> int:
    """Return the first pixel whose centre is past a coordinate."""
    return int(clamp(coordinate + 0.5, 0.0, size))


def set_up_sprites(
    camera: Camera, records: Any, slots: Any, s: Any, levels: Any, varyings: Any, boxes: Any
) -> None:
    for index in range(len(records)):
        read_record(records, index, slots, s)
        left, top, right, bottom = _set_up(camera, s, levels, varyings[index])
        x, y = varyings[index, VARYING.center_x], varyings[index, VARYING.center_y]
        boxes[index, 0], boxes[index, 1] = (
            pixel_at(x + left, camera.width),
            pixel_at(y + top, camera.height),
        )
        boxes[index, 3] = pixel_at(y + bottom, camera.height)
        boxes[index, 2] = pixel_at(x + right, camera.width) * (boxes[index, 3] > boxes[index, 1])
