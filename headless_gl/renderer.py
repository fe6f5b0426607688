"""A frame, as a list of passes. A pass that the effect does not need is never made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from fxreel.effects.schema.effect import Effect
from fxreel.errors import MachineError
from fxreel.headless_gl import context
from fxreel.headless_gl.actors import Actor, actors_of, surfaces_of
from fxreel.headless_gl.average_pass import AveragePass
from fxreel.headless_gl.background_pass import BackgroundPass
from fxreel.headless_gl.bloom_pass import BloomPass
from fxreel.headless_gl.distortion_pass import DistortionPass
from fxreel.headless_gl.half_size import HalfSizeLayer
from fxreel.headless_gl.lights import with_lights
from fxreel.headless_gl.mesh_painter import MeshPainter
from fxreel.headless_gl.mesh_pass import MeshPass
from fxreel.headless_gl.outline_pass import OutlinePass
from fxreel.headless_gl.overlay_pass import OverlayPass
from fxreel.headless_gl.resolve_pass import ResolvePass
from fxreel.headless_gl.shadow_pass import ShadowPass
from fxreel.headless_gl.shot import DEPTHS_UNIT, Shot
from fxreel.headless_gl.shutter import Shutter
from fxreel.headless_gl.transparents import Transparents
from fxreel.headless_gl.view import View
from fxreel.headless_gl.water_pass import WaterPass
from fxreel.sim.snapshot import Snapshot


@dataclass(frozen=True)
class _Canvas:
    """What one view of the scene is drawn on: the camera's, or the water's mirror image."""

    picture: moderngl.Texture
    target: moderngl.Framebuffer
    meshes: MeshPass | None


class Renderer:
    """Draws an effect's snapshots. Close it, or use it in a `with`, to free its GL objects."""

    def __init__(self, effect: Effect, transparent: bool, dtypes: Iterable[str]) -> None:
        self._effect, self._surfaces = effect, surfaces_of(effect)
        self._has_solids, self.shutter = bool(self._surfaces or effect.water), Shutter.of(effect)
        most = context.describe()["max_frame_side"] // (2 if self._has_solids else 1)
        most //= effect.output.supersample
        if max(effect.output.size) > most:
            raise MachineError(
                f"the OpenGL driver draws this at most {most} pixels a side; lower --size"
            )
        with context.current() as gl:
            self._resources = context.Resources(gl)
            try:
                self._build(transparent, dtypes)
            except BaseException:
                self._resources.release()
                raise

    def _build(self, transparent: bool, dtypes: Iterable[str]) -> None:
        effect, resources, linear = self._effect, self._resources, self._effect.blending == "linear"
        view, post = View.of(effect, 0), effect.post
        size, frame_size = view.size, effect.output.size
        materials = [emitter.material for emitter in effect.emitters.values()]
        self._is_lit = self._has_solids or any(material.lit for material in materials)
        self._painters = {k: MeshPainter(resources, s, linear) for k, s in self._surfaces.items()}
        self._canvas = self._new_canvas(size)
        self._background = BackgroundPass(
            resources, None if transparent else effect.background, size, linear
        )
        self._shadow = ShadowPass(resources, self._painters)
        self._water: WaterPass | None = None
        if effect.water:
            self._water = WaterPass(resources, effect.water, linear, effect.period)
            self._mirror = self._new_canvas(view.halved().size)
        half_size = HalfSizeLayer(resources)
        orders = sorted({m.order for m in materials} | {s.order for s in self._surfaces.values()})
        self._transparents = [Transparents(resources, effect, order, half_size) for order in orders]
        distorts = any(material.distortion for material in materials)
        self._distortion = DistortionPass(resources, size) if distorts else None
        outlines = any(mesh.outline or mesh.highlight for mesh in effect.meshes.values())
        self._outline = OutlinePass(resources, size, linear) if outlines else None
        overlays = sorted(effect.sprites.values(), key=lambda sprite: sprite.order)
        self._overlays = [OverlayPass(resources, sprite, linear) for sprite in overlays]
        samples = self.shutter.samples
        averages = samples > 1 or size != frame_size
        self._average = AveragePass(resources, frame_size, samples) if averages else None
        self._bloom = BloomPass(resources, post.bloom, frame_size, linear) if post.bloom else None
        self._resolves = {d: ResolvePass(resources, effect, d, transparent) for d in dtypes}

    def _new_canvas(self, size: tuple[int, int]) -> _Canvas:
        resources = self._resources
        picture, target = resources.layer(size)
        if any(emitter.material.depth_write for emitter in self._effect.emitters.values()):
            depth = resources.own(resources.context.depth_renderbuffer(size))
            target = resources.own(resources.context.framebuffer(picture, depth))
        meshes = MeshPass(resources, self._painters, size) if self._has_solids else None
        return _Canvas(picture, target, meshes)

    def expose(self, snapshot: Snapshot | None, sample: int) -> None:
        """Draw one of the shutter's samples; 0 begins a frame. None gives the empty stage."""
        with context.current() as gl, context.Resources(gl) as scratch:
            canvas = self._canvas
            self._background.draw(canvas.target)
            if snapshot is not None:
                camera = View.of(self._effect, snapshot.time).through(self.shutter.pupil(sample))
                self._draw_scene(snapshot, camera, scratch)
                for overlay in self._overlays:
                    overlay.draw(snapshot.time, canvas.target)
            if self._average is not None:
                self._average.add(canvas.picture, is_first=sample == 0)

    def develop(self) -> dict[str, NDArray[Any]]:
        """Return the frame as (rows, columns, RGBA), in each of the types that were asked for."""
        with context.current():
            picture = (self._average or self._canvas).picture
            bloom = self._bloom.draw(picture) if self._bloom else None
            return {dtype: each.draw(picture, bloom) for dtype, each in self._resolves.items()}

    def _draw_scene(self, snapshot: Snapshot, camera: View, scratch: context.Resources) -> None:
        actors = list(actors_of(self._effect, snapshot))
        level = self._water.height(snapshot.time) if self._water else np.inf
        self._shadow.draw(actors, snapshot, min(level, camera.eye[1, 0]), scratch)

        if self._water is not None:
            view = camera.mirrored(level).halved()
            self._background.draw_mirrored(self._mirror.target, camera.horizon())
            above = {"above_water": view.level_plane(level)}
            mirror = Shot(snapshot, view, self._mirror.target, {"CLIPPED"}, above)
            self._draw_view(self._prepared(mirror, camera, scratch), self._mirror, actors)

        shot = Shot(snapshot, camera, self._canvas.target, sweep=self.shutter.sweep(snapshot.time))
        shot = self._prepared(shot, camera, scratch)
        self._draw_view(shot, self._canvas, actors)
        if self._outline is not None and self._canvas.meshes is not None:
            for actor in actors:
                self._outline.draw(actor, shot, self._canvas.meshes)

    def _prepared(self, shot: Shot, camera: View, scratch: context.Resources) -> Shot:
        if self._has_solids:
            inputs = shot.inputs | {"depths": DEPTHS_UNIT}
            shot = replace(shot, features=shot.features | {"OCCLUDED"}, inputs=inputs)
        return self._shadow.shading(with_lights(shot, camera, scratch)) if self._is_lit else shot

    def _draw_view(self, shot: Shot, canvas: _Canvas, actors: Sequence[Actor]) -> None:
        is_direct = canvas is self._canvas
        if canvas.meshes is not None:
            water = self._water if is_direct else None
            plane = None if water is None else water.plane(shot.view, shot.snapshot.time)
            canvas.meshes.draw_opaque(actors, shot, plane)
            if water is None:
                canvas.meshes.lay_over(shot.target)
            else:
                water.draw(shot, canvas.meshes, self._mirror.picture)
        for transparents in self._transparents:
            if self._distortion is not None and transparents.distorting and is_direct:
                self._distortion.draw(transparents.distorting, shot, canvas.picture)
            transparents.draw(shot, actors, canvas.meshes)

    def close(self) -> None:
        with context.current():
            self._resources.release()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
