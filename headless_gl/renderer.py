"""A frame, as a list of passes. A pass that the effect does not need is never made."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fxreel.core.images import COLOR, ImageRequest
from fxreel.effects.schema.effect import Effect
from fxreel.errors import MachineError
from fxreel.headless_gl import context
from fxreel.headless_gl.actors import Actor, actors_of, surfaces_of
from fxreel.headless_gl.average_pass import AveragePass
from fxreel.headless_gl.background_pass import BackgroundPass
from fxreel.headless_gl.bloom_pass import BloomPass
from fxreel.headless_gl.canvas import Canvas
from fxreel.headless_gl.distortion_pass import DistortionPass
from fxreel.headless_gl.finish_pass import FinishPass, is_large
from fxreel.headless_gl.half_size import HalfSizeLayer
from fxreel.headless_gl.lights import with_lights
from fxreel.headless_gl.mesh_painter import MeshPainter
from fxreel.headless_gl.mesh_pass import MeshPass
from fxreel.headless_gl.outline_pass import OutlinePass
from fxreel.headless_gl.overlay_pass import OverlayPass
from fxreel.headless_gl.resolve_pass import Picture, ResolvePass
from fxreel.headless_gl.shadow_pass import ShadowPass
from fxreel.headless_gl.shot import DEPTHS_UNIT, Shot
from fxreel.headless_gl.shutter import Shutter
from fxreel.headless_gl.transparents import Transparents
from fxreel.headless_gl.view import View
from fxreel.headless_gl.water_pass import WaterPass
from fxreel.sim.snapshot import Snapshot


@dataclass(frozen=True)
class _Stage:
    """What one view of the scene is drawn on: the camera's, or the water's mirror image."""

    canvas: Canvas
    meshes: MeshPass | None


class Renderer:
    """Draws an effect's snapshots. Close it, or use it in a `with`, to free its GL objects."""

    def __init__(self, effect: Effect, transparent: bool, dtypes: Iterable[ImageRequest]) -> None:
        self._effect, self._surfaces = effect, surfaces_of(effect)
        self._has_solids, self._shutter = bool(self._surfaces or effect.water), Shutter.of(effect)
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

    def _build(self, transparent: bool, dtypes: Iterable[ImageRequest]) -> None:
        effect, resources, linear = self._effect, self._resources, self._effect.blending == "linear"
        view, post = View.of(effect, 0), effect.post
        self._still_view = None if effect.camera.moves else view
        size, frame_size = view.size, effect.output.size
        materials = [emitter.material for emitter in effect.emitters.values()]
        self._is_lit = self._has_solids or any(material.lit for material in materials)
        self._painters = {k: MeshPainter(resources, s, linear) for k, s in self._surfaces.items()}
        self._main = self._new_stage(size)
        self._background = BackgroundPass(
            resources, None if transparent else effect.background, size, linear
        )
        self._shadow = ShadowPass(resources, self._painters)
        self._water: WaterPass | None = None
        if effect.water:
            self._water = WaterPass(resources, effect.water, linear, effect.period)
            self._mirror = self._new_stage(view.halved().size)
        half_size, rasterizer = HalfSizeLayer(resources), effect.output.rasterizer
        self.is_on_gpu = not context.is_software(resources.context)
        rasterizer = "gl" if rasterizer == "auto" and self.is_on_gpu else rasterizer
        if rasterizer == "auto" and is_large(effect):  # numba is loaded anyway
            rasterizer = "splat"
        orders = sorted({m.order for m in materials} | {s.order for s in self._surfaces.values()})
        self._transparents = [
            Transparents(resources, effect, order, half_size, rasterizer) for order in orders
        ]
        distorts = any(material.distortion for material in materials)
        self._distortion = DistortionPass(resources, size) if distorts else None
        outlines = any(mesh.outline or mesh.highlight for mesh in effect.meshes.values())
        self._outline = OutlinePass(resources, size, linear) if outlines else None
        overlays = sorted(effect.sprites.values(), key=lambda sprite: sprite.order)
        self._overlays = [OverlayPass(resources, sprite, linear) for sprite in overlays]
        samples = self._shutter.samples
        averages = samples > 1 or size != frame_size
        self._average = AveragePass(resources, frame_size, samples) if averages else None
        self._bloom = BloomPass(resources, post.bloom, frame_size, linear) if post.bloom else None
        self._resolves = {d: ResolvePass(resources, effect, d.dtype, transparent) for d in dtypes}
        can_finish = rasterizer != "gl" and not averages
        self._finish = (
            FinishPass(effect, transparent, self._bloom, rasterizer == "splat")
            if can_finish
            else None
        )

    def _new_stage(self, size: tuple[int, int]) -> _Stage:
        with_depth = any(e.material.depth_write for e in self._effect.emitters.values())
        meshes = MeshPass(self._resources, self._painters, size) if self._has_solids else None
        return _Stage(Canvas(self._resources, size, with_depth), meshes)

    def frame(
        self, time: float, state_at: Callable[[float], Snapshot | None]
    ) -> dict[ImageRequest, Picture]:
        """Draw a frame, and return what fetches it in each of the types that were asked for.

        Where there is no snapshot, the stage is empty.
        """
        for sample, instant in enumerate(self._shutter.times(time)):
            self._expose(state_at(instant), sample)
        return self._develop()

    def _expose(self, snapshot: Snapshot | None, sample: int) -> None:
        with context.current() as gl, context.Resources(gl) as scratch:
            canvas = self._main.canvas
            canvas.begin(self._background.draw)
            if snapshot is not None:
                camera = self._still_view or View.of(self._effect, snapshot.time)
                camera = camera.through(self._shutter.pupil(sample))
                self._draw_scene(snapshot, camera, scratch)
                for overlay in self._overlays:
                    overlay.draw(snapshot.time, canvas.framebuffer)
            if self._average is not None:
                self._average.add(canvas.texture, is_first=sample == 0)

    def _develop(self) -> dict[ImageRequest, Picture]:
        with context.current():
            canvas, pictures = self._main.canvas, dict[ImageRequest, Picture]()
            if self._finish is not None and COLOR in self._resolves and self._finish.suits(canvas):
                frame = self._finish.draw(canvas)
                pictures[COLOR] = lambda: frame
            if rest := self._resolves.keys() - pictures:
                picture = self._average.picture if self._average else canvas.texture
                bloom = self._bloom.draw(picture) if self._bloom else None
                box = (
                    (0, 0, picture.width, picture.height)
                    if self._average or bloom
                    else canvas.touched
                )
                pictures |= {
                    dtype: self._resolves[dtype].draw(picture, bloom, box) for dtype in rest
                }
            return pictures

    def _draw_scene(self, snapshot: Snapshot, camera: View, scratch: context.Resources) -> None:
        actors = list(actors_of(self._effect, snapshot))
        level = self._water.height(snapshot.time) if self._water else np.inf
        self._shadow.draw(actors, snapshot, min(level, camera.eye[1, 0]), scratch)

        if self._water is not None:
            view = camera.mirrored(level).halved()
            self._mirror.canvas.begin(
                partial(self._background.draw_mirrored, horizon=camera.horizon())
            )
            above = {"above_water": view.level_plane(level)}
            mirror = Shot(snapshot, view, self._mirror.canvas, {"CLIPPED"}, above)
            self._draw_view(self._prepared(mirror, camera, scratch), self._mirror, actors)

        shot = Shot(snapshot, camera, self._main.canvas, sweep=self._shutter.sweep(snapshot.time))
        shot = self._prepared(shot, camera, scratch)
        self._draw_view(shot, self._main, actors)
        if self._outline is not None and self._main.meshes is not None:
            for actor in actors:
                self._outline.draw(actor, shot, self._main.meshes)

    def _prepared(self, shot: Shot, camera: View, scratch: context.Resources) -> Shot:
        if self._has_solids:
            inputs = shot.inputs | {"depths": DEPTHS_UNIT}
            shot = replace(shot, features=shot.features | {"OCCLUDED"}, inputs=inputs)
        return self._shadow.shading(with_lights(shot, camera, scratch)) if self._is_lit else shot

    def _draw_view(self, shot: Shot, stage: _Stage, actors: Sequence[Actor]) -> None:
        is_direct, meshes = stage is self._main, stage.meshes
        if meshes is not None:
            water, shot = self._water if is_direct else None, replace(shot, depths=meshes.nearest)
            plane = None if water is None else water.plane(shot.view, shot.snapshot.time)
            meshes.draw_opaque(actors, shot, plane)
            if water is None:
                meshes.lay_over(shot.target)
            else:
                water.draw(shot, meshes, self._mirror.canvas.texture)
        for transparents in self._transparents:
            if self._distortion is not None and transparents.distorting and is_direct:
                self._distortion.draw(transparents.distorting, shot, stage.canvas)
            transparents.draw(shot, actors, meshes)

    def close(self) -> None:
        with context.current():
            self._resources.release()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
