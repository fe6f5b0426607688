"""Other forms of a frame with straight alpha."""

import numpy as np

from fxreel.core.images import Frame, ImageRequest, Images


def premultiplied(frame: Frame) -> Frame:
    full = np.iinfo(frame.dtype).max
    alpha = frame[..., 3:].astype(np.uint16 if full == 255 else np.uint32)
    result: Frame = ((frame * alpha + full // 2) // full).astype(frame.dtype)
    result[..., 3] = frame[..., 3]
    return result


def opaque(frame: Frame) -> Frame:
    result = frame.copy()
    result[..., 3] = np.iinfo(frame.dtype).max
    return result


def matte(frame: Frame) -> Frame:
    """Return the alpha as an opaque grey picture."""
    return opaque(frame[..., 3:].repeat(4, axis=2))


def bled(frame: Frame) -> Frame:
    """Give unseen pixels the colour of those nearby, so that filtering brings in no black."""
    known = frame[..., 3] > 0
    if known.all() or not known.any():
        return frame
    height, width = known.shape
    # Pixels next to a seen one take the mean of those. The rest come from a picture half the size.
    weighted = np.pad(frame * known[..., None], ((1, 1), (1, 1), (0, 0))).astype(np.uint32)
    weighted[1:-1, 1:-1, 3] = known
    near = weighted[:-2] + weighted[1:-1] + weighted[2:]
    near = near[:, :-2] + near[:, 1:-1] + near[:, 2:]
    rim = ~known & (near[..., 3] > 0)
    result = frame.copy()
    result[rim] = near[rim] // near[rim][:, 3:]
    coarse = bled(result[::2, ::2]).repeat(2, axis=0).repeat(2, axis=1)[:height, :width]
    np.copyto(result, coarse, where=~(known | rim)[..., None])
    result[..., 3] = frame[..., 3]
    return result


def derive(request: ImageRequest, rendered: Images) -> Frame:
    """Return the image that an output asked for."""
    frame = rendered[request.source]
    if request.name == "matte":
        return matte(frame)
    if request.alpha == "opaque":
        return opaque(bled(frame))
    return premultiplied(frame) if request.alpha == "premultiplied" else frame
