"""The order of all that is transparent: sprites, trails and blended meshes."""

from collections.abc import Sequence
from functools import partial

from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.actors import Actor
from fxreel.headless_gl.context import Resources
from fxreel.headless_gl.half_size import HalfSizeLayer
from fxreel.headless_gl.mesh_pass import MeshPass
from fxreel.headless_gl.shot import Shot
from fxreel.headless_gl.sprite_pass import SpritePass
from fxreel.headless_gl.trail_pass import TrailPass


class Transparents:
    """Those of one `order`: first what covers, back to front, and then what only adds light."""

    def __init__(
        self,
        resources: Resources,
        effect: Effect,
        order: int,
        half_size: HalfSizeLayer,
        rasterizer: str,
    ) -> None:
        self.order, linear = order, effect.blending == "linear"
        members = {n: e for n, e in sorted(effect.emitters.items()) if e.material.order == order}
        self._trails = [
            TrailPass(resources, name, emitter.material, emitter.trail, linear)
            for name, emitter in members.items()
            if emitter.trail is not None
        ]
        sprites = partial(
            SpritePass,
            resources,
            half_size=half_size,
            linear=linear,
            rasterizer=rasterizer,
        )
        materials = {name: e.material for name, e in members.items() if e.mesh is None}
        shown = {name: m for name, m in materials.items() if not m.distortion}
        covering = {name: m for name, m in shown.items() if m.blend != "additive" or m.sort}
        self.distorting = [
            sprites({n: m}, sort=False) for n, m in materials.items() if m.distortion
        ]
        self._covering = sprites(covering, sort=True)
        self._adding = [sprites({n: m}, sort=False) for n, m in shown.items() if n not in covering]

    def draw(self, shot: Shot, actors: Sequence[Actor], meshes: MeshPass | None) -> None:
        ours = [actor for actor in actors if actor.surface.order == self.order]
        between = []
        for actor in ours:
            if meshes is not None and actor.surface.blend == "alpha":
                depth = float(shot.view.points(actor.spheres[0])[2].mean())
                between.append((depth, partial(meshes.draw_transparent, [actor], shot)))

        for trail in self._trails:
            if trail.blend != "additive":
                trail.draw(shot)
        self._covering.draw(shot, sorted(between, key=lambda entry: -entry[0]))
        if meshes is not None:
            meshes.draw_transparent([a for a in ours if a.surface.blend == "additive"], shot)
        for trail in self._trails:
            if trail.blend == "additive":
                trail.draw(shot)
        for sprites in self._adding:
            sprites.draw(shot)
