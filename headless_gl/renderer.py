"""A frame, as a list of passes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fxreel.effects.schema.effect import Effect
from fxreel.errors import MachineError
from fxreel.headless_gl import context
from fxreel.headless_gl.background_pass import BackgroundPass
from fxreel.headless_gl.bloom_pass import BloomPass
from fxreel.headless_gl.half_size import HalfSizeLayer
from fxreel.headless_gl.resolve_pass import ResolvePass
from fxreel.headless_gl.sprite_pass import SpritePass
from fxreel.headless_gl.trail_pass import TrailPass
from fxreel.headless_gl.view import View
from fxreel.sim.snapshot import Snapshot


class Renderer:
    """Draws an effect's snapshots. Close it, or use it in a `with`, to free its GL objects."""

    def __init__(self, effect: Effect, transparent: bool = False) -> None:
        self._effect, self._linear = effect, effect.blending == "linear"
        if max(effect.output.size) > (most := context.describe()["max_frame_side"]):
            raise MachineError(
                f"this OpenGL driver draws at most {most} pixels a side; lower --size"
            )
        with context.current() as gl:
            self._resources = context.Resources(gl)
            try:
                self._build(transparent)
            except BaseException:
                self._resources.release()
                raise

    def _build(self, transparent: bool) -> None:
        effect, resources, linear = self._effect, self._resources, self._linear
        size, post = effect.output.size, effect.post
        self._scene, self._target = resources.layer(size)
        if any(emitter.material.depth_write for emitter in effect.emitters.values()):
            depth = resources.own(resources.context.depth_renderbuffer(size))
            self._target = resources.own(resources.context.framebuffer(self._scene, depth))
        background = None if transparent else effect.background
        self._background = BackgroundPass(resources, background, size, linear)
        self._particles = list(self._particle_passes())
        self._bloom = BloomPass(resources, post.bloom, size, linear) if post.bloom else None
        self._resolve = ResolvePass(resources, post, size, linear, transparent)

    def _particle_passes(self) -> Iterator[SpritePass | TrailPass]:
        """Within each order: what covers, back to front, and then what only adds light."""
        resources, linear = self._resources, self._linear
        half_size = HalfSizeLayer(resources)
        emitters = sorted(self._effect.emitters.items())
        for order in sorted({emitter.material.order for _, emitter in emitters}):
            members = {name: e for name, e in emitters if e.material.order == order}
            materials = {name: emitter.material for name, emitter in members.items()}
            trails = [
                TrailPass(resources, name, emitter.material, emitter.trail, linear)
                for name, emitter in members.items()
                if emitter.trail is not None
            ]
            covering = {n: m for n, m in materials.items() if m.blend != "additive" or m.sort}
            yield from (trail for trail in trails if trail.blend != "additive")
            if covering:
                yield SpritePass(resources, covering, half_size, sort=True, linear=linear)
            yield from (trail for trail in trails if trail.blend == "additive")
            for name, material in materials.items():
                if name not in covering:
                    yield SpritePass(
                        resources, {name: material}, half_size, sort=False, linear=linear
                    )

    def draw(self, snapshot: Snapshot | None) -> NDArray[np.uint8]:
        """Return the frame as (rows, columns, RGBA) in sRGB. None gives the empty stage."""
        with context.current():
            self._background.draw(self._target)
            if snapshot is not None:
                view = View.of(self._effect.camera, snapshot.time, self._effect.output.size)
                for particles in self._particles:
                    particles.draw(snapshot, view, self._target)
            bloom = self._bloom.draw(self._scene) if self._bloom else None
            return self._resolve.draw(self._scene, bloom)

    def close(self) -> None:
        with context.current():
            self._resources.release()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
