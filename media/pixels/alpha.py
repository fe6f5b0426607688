"""Conversions from straight alpha: premultiplied, opaque, matte and edge-padded."""

import numpy as np

from fxreel.core.images import Frame, ImageRequest, Images
from fxreel.media.pixels.fill import smoothly_filled


def full_scale(frame: Frame) -> int:
    return 1 if frame.dtype.kind == "f" else np.iinfo(frame.dtype).max


def faded_at_edges(frame: Frame, width: float, request: ImageRequest) -> Frame:
    """`request` is what the renderer drew it for."""
    is_light = request.name == "emission" or request.dtype == "float16"
    channels = slice(0 if is_light or request.alpha == "coverage" else 3, 4)
    y, x = (
        np.minimum(np.arange(side), np.arange(side)[::-1]).clip(max=width) / width
        for side in frame.shape[:2]
    )
    faded, fade = frame.copy(), np.outer(y * y * (3 - 2 * y), x * x * (3 - 2 * x))[..., None]
    faded[..., channels] = frame[..., channels] * fade + (frame.dtype.kind != "f") / 2
    return faded


def premultiplied(frame: Frame) -> Frame:
    full = np.iinfo(frame.dtype).max
    alpha = frame[..., 3:].astype(np.uint16 if full == 255 else np.uint32)
    result: Frame = ((frame * alpha + full // 2) // full).astype(frame.dtype)
    result[..., 3] = frame[..., 3]
    return result


def opaque(frame: Frame) -> Frame:
    result = frame.copy()
    result[..., 3] = full_scale(frame)
    return result


def matte(frame: Frame) -> Frame:
    """Return the alpha as an opaque grey image."""
    return opaque(frame[..., 3:].repeat(4, axis=2))


def bleed_alpha(frame: Frame) -> Frame:
    """Alpha bleeding: dilate colour into transparent pixels, so filtering gives no dark fringe."""
    visible = frame[..., 3] > 0
    if visible.all() or not visible.any():
        return frame
    height, width = visible.shape
    # Pixels next to visible ones take their mean. The rest come from a half-size image.
    weighted = np.pad(frame * visible[..., None], ((1, 1), (1, 1), (0, 0))).astype(np.float32)
    weighted[1:-1, 1:-1, 3] = visible
    near = weighted[:-2] + weighted[1:-1] + weighted[2:]
    near = near[:, :-2] + near[:, 1:-1] + near[:, 2:]
    rim = ~visible & (near[..., 3] > 0)
    result = frame.copy()
    result[rim] = near[rim] / near[rim][:, 3:]
    coarse = bleed_alpha(result[::2, ::2]).repeat(2, axis=0).repeat(2, axis=1)[:height, :width]
    np.copyto(result, coarse, where=~(visible | rim)[..., None])
    result[..., 3] = frame[..., 3]
    return result


def derive(request: ImageRequest, rendered: Images, slack: float | None = None) -> Frame:
    """Return the image that an output asked for. A lossy one has a `slack` for its clear pixels."""
    frame = rendered[request.source]
    if request.name == "matte":
        return matte(frame)
    if request.alpha == "opaque":
        return opaque(bleed_alpha(frame) if slack is None else smoothly_filled(frame, slack))
    if request.alpha == "straight" and not request.is_pass and slack is not None:
        return smoothly_filled(frame, slack)
    return premultiplied(frame) if request.alpha == "premultiplied" else frame
