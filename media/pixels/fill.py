"""Gives clear pixels a smooth colour, which costs a lossy encoder next to nothing."""

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.core.images import Frame

_CELL = 8  # pixels, as in fill.comp; the fill has no finer detail
_PRIOR = np.float32(0.125)  # the alpha at which a cell counts as much as its surroundings


def _push_pull(means: Frame) -> Frame:
    """Return the colour near each cell, weighted by alpha (Gortler et al. 1996)."""
    from PIL import Image

    pyramid = [means.transpose(2, 0, 1)]
    while max(pyramid[-1].shape[1:]) > 1:
        pyramid.append(np.array([Image.fromarray(plane).reduce(2) for plane in pyramid[-1]]))
    color = pyramid[-1][:3] / np.maximum(pyramid[-1][3], np.float32(1e-9))
    for level in reversed(pyramid[:-1]):
        size = level.shape[2], level.shape[1]
        coarse = [Image.fromarray(each).resize(size, Image.Resampling.BILINEAR) for each in color]
        color = (level[:3] + _PRIOR * np.array(coarse)) / (level[3] + _PRIOR)
    return np.dstack([*color, color[0]])


def smoothly_filled(frame: Frame, slack: float) -> Frame:
    """The colour of faint pixels is noisy too. It moves towards the smooth one, by no more than
    shows as `slack` levels of 255."""
    if frame[..., 3].min() == np.iinfo(frame.dtype).max:
        return frame
    constants, (height, width, _) = (("is_deep", frame.dtype == np.uint16),), frame.shape
    means = np.empty((-(-height // _CELL), -(-width // _CELL), 4), np.float32)
    pixels, filled = np.ascontiguousarray(frame).view("<u4"), np.empty(frame.shape, frame.dtype)
    given = {"pixels": pixels, "size": (width, height), "cells": means.shape[1::-1]}
    Kernel("media/pixels/fill.comp", "reduce", constants=constants).bind(**given, means=means)()
    colors = np.pad(_push_pull(means), ((1, 1), (1, 1), (0, 0)), "edge")
    fill = Kernel("media/pixels/fill.comp", "fill", constants=constants)
    fill.bind(**given, colors=colors, slack=slack, filled=filled.view("<u4"))()
    return filled
