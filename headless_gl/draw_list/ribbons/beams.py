"""Beams, as ribbons."""

import json
from collections.abc import Hashable, Iterator
from typing import Self

import numpy as np

from fxreel.core.exact import Floats
from fxreel.core.rng import Rng, derive, key_of
from fxreel.effects.analysis.identity import to_data
from fxreel.effects.schema.looks.beam import Beam
from fxreel.effects.schema.looks.material import Ribbon
from fxreel.effects.values.forms import Inputs, names_read
from fxreel.headless_gl.draw_list.batch import Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.ribbons.batches import Ribbons, RibbonStyle, Strips, at_nodes
from fxreel.headless_gl.draw_list.textures.layers import mesh_uv_transform
from fxreel.headless_gl.draw_list.textures.ramps import ramp_use

_STYLE = {*Ribbon.model_fields, "over_length", "order", "soft"}


def _style_of(name: str, beam: Beam) -> Hashable:
    """It is equal for beams that can share a draw, in any order."""
    if beam.blend != "additive" or beam.layers or beam.shader or names_read(beam.over_length):
        return name
    keys = json.dumps({key: value for key, value in to_data(beam).items() if key in _STYLE})
    others = beam.pieces, beam.erosion is None, beam.scroll and beam.delay
    return keys, beam.texture, *ramp_use(beam), *others


class Beams(Drawable):
    """Beams of one style, with their branches."""

    def __init__(self, beams: dict[str, Beam], setup: RenderSetup) -> None:
        self._beams, (name, beam) = beams, next(iter(beams.items()))
        self._first, self._style = beam, RibbonStyle(beam, beam.blend, beam.order, beam.soft, setup)
        self._rng = Rng(setup.effect.seed, f"beams.{name}", derive(key_of("layers"), 0))

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        alike: dict[Hashable, dict[str, Beam]] = {}
        for name, beam in sorted(setup.effect.beams.items()):
            alike.setdefault(_style_of(name, beam), {})[name] = beam
        return (cls(beams, setup) for beams in alike.values())

    def batches(self, scene: SceneView) -> Iterator[Ribbons]:
        states, time = scene.snapshot.beams, scene.snapshot.time
        shown = {name: states[name] for name in self._beams if states[name].along.size}
        if not shown:
            return
        counts = [state.along.shape[1] for state in shown.values()]

        def joined(key: str) -> Floats:
            return np.concatenate([getattr(state, key) for state in shown.values()], axis=-1)

        def now(key: str) -> Floats:
            found = [
                each.now(getattr(self._beams[n], key) or 0.0, key) for n, each in shown.items()
            ]
            return np.concatenate(found, axis=-1).repeat(counts, axis=-1)

        beam, along, taper, at = self._first, joined("along"), joined("taper"), Inputs(time=time)
        over, age = beam.over_length, time - (beam.start or 0)
        *rgb, alpha = np.clip(now("color")[:, None] * at_nodes(over.color, along, at), 0, 1)
        alpha = alpha * np.clip(now("alpha")[0] * at_nodes(over.alpha, along, at)[0], 0, 1)
        width = np.maximum(now("width")[0] * at_nodes(over.width, along, at)[0], 0)
        life = 0.0 if beam.end is None else age / (beam.end - (beam.start or 0))
        later = None
        if scene.next_frame is not None:
            coming = scene.next_frame.snapshot.beams
            ends = [(coming[n] if coming[n].along.size else states[n]).points for n in shown]
            later = np.concatenate(ends, axis=-1)
        strips = Strips(
            joined("points"),
            width * taper / 2,
            np.array(np.broadcast_arrays(*rgb, alpha * taper)),
            now("intensity")[0],
            along,
            0.0 if beam.erosion is None else now("erosion")[0],
            [
                mesh_uv_transform(each, f"layers.{n}", self._rng, time, age, life)
                for n, each in enumerate(beam.layers)
            ],
            tangents=joined("tangents"),
            later_points=later,
            custom=lambda: np.array([[0.0], [life], [0.0], [0.0]]),
        )
        yield self._style.batch(strips, scene)
