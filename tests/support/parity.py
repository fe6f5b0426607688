"""When the compiled back end agrees with GL: within `compare`'s default, but for stated causes."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fxreel.effects.values.sections import parts_of
from fxreel.media.comparing.metrics import Tolerance, alpha_weighted, measure

MOST_ON_EDGES = 0.001  # of a frame's pixels
ALWAYS_ALLOWED = 8  # levels; a pixel that is off by no more needs no cause
SHADED_ONCE = Tolerance(local=4)  # light varies inside a pixel, at a highlight or a thin wire


def causes_of_lone_pixels(effect):
    """Why a pixel on an edge may fall on its other side."""
    ramps = (part for path, part in parts_of(effect) if path[-1:] == ("ramp",))
    return {
        "rounding picks the band of a stepped ramp": any(
            getattr(r, "ease", "") == "step" for r in ramps
        ),
        "rounding picks the mesh that a sample hits, or cuts it out": bool(effect.has_solids),
    }


def assert_agree(effect, gl, compiled):
    """With a cause, a few pixels may take a value from between those of their neighbours."""
    reference, found = alpha_weighted(gl), alpha_weighted(compiled)
    if any(causes_of_lone_pixels(effect).values()):
        around = sliding_window_view(
            np.pad(reference, [(1, 1), (1, 1), (0, 0)], "edge"), (3, 3), (0, 1)
        )
        nearest = found.clip(around.min(axis=(3, 4)), around.max(axis=(3, 4))).astype(int)
        on_edge = abs(found - reference.astype(int)).max(axis=2) > ALWAYS_ALLOWED
        on_edge &= abs(found - nearest).max(axis=2) <= ALWAYS_ALLOWED
        assert on_edge.sum() <= max(MOST_ON_EDGES * on_edge.size, 2)
        compiled = np.where(on_edge[..., None], gl, compiled)
    metrics = measure(gl, compiled, SHADED_ONCE if effect.has_solids else Tolerance())
    assert metrics.passes, metrics
