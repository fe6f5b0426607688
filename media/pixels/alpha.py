"""Conversions from straight alpha: premultiplied, opaque, matte and edge-padded."""

import numpy as np

from fxreel.core.images import Frame, ImageRequest, Images

_FILL_CELL = 8  # pixels; the fill has no finer detail
_FILL_PRIOR = np.float32(0.125)  # the alpha at which a cell counts as much as its surroundings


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


def _smooth_color(frame: Frame) -> Frame:
    """Return the colour nearby, weighted by alpha, by push-pull (Gortler et al. 1996)."""
    from PIL import Image

    def resized(planes: Frame, size: tuple[int, ...]) -> Frame:
        images = (Image.fromarray(plane) for plane in planes)
        return np.array(
            [each.resize((size[1], size[0]), Image.Resampling.BILINEAR) for each in images]
        )

    alpha = frame[..., 3] / np.float32(full_scale(frame))
    planes = [frame[..., channel] * alpha for channel in range(3)] + [alpha]
    pyramid = [np.array([Image.fromarray(plane).reduce(_FILL_CELL) for plane in planes])]
    while max(pyramid[-1].shape[1:]) > 1:
        pyramid.append(np.array([Image.fromarray(plane).reduce(2) for plane in pyramid[-1]]))
    color = pyramid[-1][:3] / np.maximum(pyramid[-1][3], np.float32(1e-9))
    for level in reversed(pyramid[:-1]):
        coarse = resized(color, level.shape[1:])
        color = (level[:3] + _FILL_PRIOR * coarse) / (level[3] + _FILL_PRIOR)
    return resized(color, alpha.shape)


def smoothly_filled(frame: Frame, slack: float) -> Frame:
    """Give clear pixels a smooth colour, which costs a lossy encoder next to nothing.

    The colour of faint pixels is noisy too. It moves towards that colour, by no more than shows as
    `slack` levels of 255.
    """
    full, result = full_scale(frame), frame.copy()
    if frame[..., 3].min() == full:
        return frame
    for channel, plane in enumerate(_smooth_color(frame)):
        result[..., channel] = plane.clip(0, full) + np.float32(0.5)
    pixels, shows = result.reshape(-1, 4), np.flatnonzero(frame[..., 3])
    own = frame.reshape(-1, 4)[shows].astype(np.int32)
    reach = (slack * full * full / 255 / own[:, 3:]).astype(np.int32)
    pixels[shows, :3] = pixels[shows, :3].clip(own[:, :3] - reach, own[:, :3] + reach)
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
