"""Beams, as ribbons."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from fxreel.core.rng import Rng, derive, key_of
from fxreel.effects.schema.looks.beam import Beam
from fxreel.effects.values.forms import Inputs
from fxreel.headless_gl.draw_list.batch import Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.ribbons.batches import Ribbons, RibbonStyle, Strips, at_nodes
from fxreel.headless_gl.draw_list.textures.layers import mesh_uv_transform


class Beams(Drawable):
    """One beam, with its branches."""

    def __init__(self, name: str, beam: Beam, setup: RenderSetup) -> None:
        self._name, self._beam = name, beam
        self._style = RibbonStyle(beam, beam.blend, beam.order, beam.soft, setup)
        self._rng = Rng(setup.effect.seed, f"beams.{name}", derive(key_of("layers"), 0))

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        return (cls(name, beam, setup) for name, beam in sorted(setup.effect.beams.items()))

    def batches(self, scene: SceneView) -> Iterator[Ribbons]:
        beam, state, time = self._beam, scene.snapshot.beams[self._name], scene.snapshot.time
        if not state.along.size:
            return
        now, along, age = state.now, state.along, time - (beam.start or 0)
        at = Inputs(time=time)
        *rgb, alpha = np.clip(
            now(beam.color, "color")[..., None] * at_nodes(beam.over_length.color, along, at), 0, 1
        )
        alpha = alpha * np.clip(
            now(beam.alpha, "alpha")[0] * at_nodes(beam.over_length.alpha, along, at)[0], 0, 1
        )
        width = np.maximum(
            now(beam.width, "width")[0] * at_nodes(beam.over_length.width, along, at)[0], 0
        )
        life = 0.0 if beam.end is None else age / (beam.end - (beam.start or 0))
        later = (scene.next_frame or scene).snapshot.beams[self._name].points
        strips = Strips(
            state.points,
            width * state.taper / 2,
            np.array(np.broadcast_arrays(*rgb, alpha * state.taper)),
            now(beam.intensity, "intensity")[0],
            along,
            now(beam.erosion or 0.0, "erosion")[0],
            [
                mesh_uv_transform(each, f"layers.{n}", self._rng, time, age, life)
                for n, each in enumerate(beam.layers)
            ],
            tangents=state.tangents,
            later_points=later if later.shape == state.points.shape else None,
            custom=lambda: np.array([[0.0], [life], [0.0], [0.0]]),
        )
        yield self._style.batch(strips, scene)
