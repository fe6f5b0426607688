"""Lines between an emitter's near particles, as ribbons."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from fxreel.core.exact import Floats, length
from fxreel.effects.schema.looks import material as looks
from fxreel.headless_gl.draw_list.batch import Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.data_layers import matched, where_found
from fxreel.headless_gl.draw_list.ribbons.batches import Ribbons, RibbonStyle, Strips
from fxreel.sim.neighbours import near_pairs


class Links(Drawable):
    """Those of one emitter."""

    def __init__(
        self, name: str, material: looks.Material, links: looks.Links, setup: RenderSetup
    ) -> None:
        self.name, self._material, self._links = name, material, links
        plain, blend = looks.Ribbon.model_validate({}), links.blend or material.blend
        self._style = RibbonStyle(plain, blend, material.order, material.soft, setup)

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        for name, emitter in sorted(setup.effect.emitters.items()):
            if emitter.links is not None:
                yield cls(name, emitter.material, emitter.links, setup)

    def batches(self, scene: SceneView) -> Iterator[Ribbons]:
        particles, links = scene.snapshot.emitters[self.name], self._links
        now, scale = particles.appearance.now, particles.appearance.scale
        if not particles.alive or (distance := now(links.distance, "").max() * scale) <= 0:
            return
        if not (pairs := np.array(near_pairs(particles.position, distance, links.max))).size:
            return

        def at_ends(values: Floats) -> Floats:
            return values.take(pairs, axis=-1, mode="clip")

        points, later = at_ends(particles.position), None
        if scene.next_frame is not None:
            coming = scene.next_frame.snapshot.emitters[self.name]
            match = matched(particles.attributes.id, coming.attributes.id)
            later = at_ends(where_found(match, coming.position, particles.position))
        chords = points[:, 1:] - points[:, :1]
        color = at_ends(particles.appearance.color * now(links.color, "links.color").clip(0, 1))
        # A line is as faint as its fainter end, so that it comes and goes with both.
        alpha = (color[3] * at_ends(now(links.alpha, "links.alpha"))[0]).min(axis=0)
        color[3] = alpha.clip(0, 1) * (1 - length(chords) / distance)
        strips = Strips(
            points,
            np.maximum(at_ends(now(links.width, "links.width"))[0], 0) * (scale / 2),
            color,
            at_ends(now(self._material.intensity, "material.intensity"))[0] * links.intensity,
            np.array([[0.0], [1.0]]),
            0.0,
            [],
            tangents=chords.repeat(2, axis=1),
            later_points=later,
        )
        yield self._style.batch(strips, scene)
