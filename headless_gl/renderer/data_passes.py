"""Draws the passes beside the picture, from the same snapshots."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cache, partial

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.core.color import decode_srgb_exactly
from fxreel.core.exact import TIME_EPSILON, length, power
from fxreel.core.heat_maps import heat_map
from fxreel.core.images import Frame, ImageRequest
from fxreel.core.threads import beside, parallel_map
from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.draw_list.batch import DrawList
from fxreel.headless_gl.draw_list.data_layers import DataLayer, NextFrame
from fxreel.headless_gl.draw_list.shutter import Exposure, exposures, sample_count
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.overdraw.faces import FaceFinder
from fxreel.headless_gl.pipeline import passes
from fxreel.headless_gl.pipeline.context import Readbacks
from fxreel.headless_gl.renderer.conversion import converted
from fxreel.headless_gl.renderer.renderer import Renderer
from fxreel.sim.jumps import MARGIN, Jumps
from fxreel.sim.simulation import Simulation, wrap_time
from fxreel.sim.snapshot import Snapshot

StateAt = Callable[[float], Snapshot]  # at a time within a loop's period, or at its end
Sums = dict[DataLayer, Frame]

_LAYERS: dict[str, tuple[DataLayer, ...]] = {
    "overdraw": (),  # it is counted, not drawn
    "emission": (DataLayer.EMISSION,),
    "motion": (DataLayer.MOTION,),
    "depth": (DataLayer.MOTION,),
    "normal": (DataLayer.NORMAL,),
    "six_way_a": (DataLayer.SIX_WAY_A,),
    "six_way_b": (DataLayer.SIX_WAY_B, DataLayer.EMISSION),
}


def _image(name: str, sums: Sums, effect: Effect) -> Frame:
    """Divide the weight out of the pixels that have any."""
    layer = sums[_LAYERS[name][0]]
    if name == "emission":
        return layer
    divide = Kernel("headless_gl/renderer/unweighted.comp", "divide", frozenset([name.upper()]))
    divide.bind(
        sums=layer, farthest=max(effect.output.size), image=(image := np.empty_like(layer))
    )()
    if name == "six_way_b":
        red, green, blue, _ = np.moveaxis(sums[DataLayer.EMISSION], 2, 0)
        image[..., 3] = np.maximum(np.maximum(red, green), blue)
    return image


def _as_picture(values: Frame, effect: Effect, transparent: bool) -> Frame:
    """For `output.show`. Its scales are fixed, so that any change of the values shows."""
    name, camera, picture = effect.output.show, effect.camera, values.copy()
    color = picture[..., :3]
    if name == "overdraw":
        return heat_map(values[..., 0])
    if name == "motion":
        color[..., :2] = 0.5 + color[..., :2] * (8 / effect.output.size[1])
    elif name == "normal":
        color[:] = 0.5 + 0.5 * color
    elif name == "depth":
        color /= color + length(camera.target_at(0.0) - camera.eye_at(0.0))
    elif name == "emission":
        color[:] = power(color / (1 + color), 1 / 2.2)
    if not transparent or name in ("emission", "six_way_b"):
        picture[..., 3] = 1
    levels: Frame = np.rint(picture.clip(0, 1) * 255).astype(np.uint8)
    return levels


class PassRenderer(Renderer):
    """`picture` draws the colour, if that is wanted too."""

    def __init__(
        self,
        effect: Effect,
        transparent: bool,
        requests: Iterable[ImageRequest],
        picture: Renderer | None,
        state_at: StateAt | None,
    ) -> None:
        self._picture, self._transparent = picture, transparent
        self._names = {
            each: each.name if each.is_pass else effect.output.show
            for each in requests
            if each.is_pass or picture is None
        }
        self._layers = tuple(
            sorted({layer for name in self._names.values() for layer in _LAYERS[name]})
        )
        super().__init__(effect, True, (), self._layers)
        self.is_background_animated = picture is not None and picture.is_background_animated
        self._state_at = (
            (state_at or Simulation(effect).at_wrapped)
            if "motion" in self._names.values()
            else None
        )
        self._faces = FaceFinder(effect) if "overdraw" in self._names.values() else None
        self._cuts = Jumps(effect.camera)

    def _next_frame(self, time: float, exposure: Exposure) -> NextFrame | None:
        if self._state_at is None:
            return None
        effect, fps = self._effect, self._effect.output.fps
        now = wrap_time(effect, exposure.output_time)
        is_on_frame = abs(now * fps - round(now * fps)) < 1e-6
        later = effect.frame_time(round(now * fps) + 1) if is_on_frame else now + 1 / fps
        if period := effect.period:  # past its end, the particles would be others
            later = period if later > period - TIME_EPSILON else wrap_time(effect, later)
        frames, later = (later - now) * fps, effect.effect_time(later)
        cuts = self._cuts.within(time, later)  # the camera moves on up to the first
        view = View.of(effect, max(cuts[0] - MARGIN, time) if cuts else later)
        return NextFrame(self._state_at(later), view, later - time, frames)

    def _drawn(self, draw_list: DrawList) -> Frame:
        (width, height), zoom = self._effect.output.size, self._effect.output.supersample
        with self._backends.current():
            (target := self._target(draw_list, {}, "color", draw_list.view.size)).clear()
            self._run(passes.VIEW_PASSES, draw_list, {})
            pixels = target.host_pixels()[: height * zoom, : width * zoom]
        return (
            pixels.copy()
            if zoom == 1
            else pixels.reshape(height, zoom, width, zoom, 4).mean(axis=(1, 3))
        )

    def _add_sample(self, sums: Sums, snapshot: Snapshot, exposure: Exposure) -> None:
        later, output = self._next_frame(snapshot.time, exposure), self._effect.output
        whole, samples = (
            self._builder.build_for_layers(snapshot, exposure, later),
            sample_count(self._effect),
        )
        draw_lists = {layer: whole.in_layer(layer) for layer in self._layers}
        for draw_list in draw_lists.values():
            self._backends.compile_ahead(draw_list)
        for layer, draw_list in draw_lists.items():
            drawn = self._drawn(draw_list)
            if layer is DataLayer.MOTION and later is not None:
                gain = 1 / (max(later.frames, 1e-6) * output.supersample)
                drawn[..., 0] *= gain
                drawn[..., 1] *= -gain
            sums[layer] = (
                drawn if samples == 1 else sums.get(layer, 0) + drawn / np.float32(samples)
            )

    def frame(self, time: float, state_at: Callable[[float], Snapshot | None]) -> Readbacks:
        effect, sums = self._effect, Sums()
        samples = list(exposures(effect, time, sample_count(effect)))

        counts = np.zeros(effect.output.size[::-1], np.float32)

        def with_layers(instant: float) -> Snapshot | None:
            """The picture is drawn meanwhile."""
            drawing.close()  # a snapshot holds only until the next
            if (snapshot := state_at(instant)) is not None:
                exposure = samples.pop(0)
                if self._faces is not None and exposure.index == sample_count(effect) // 2:
                    counts[:] = self._faces.counts(snapshot)
                if self._layers:
                    drawing.enter_context(
                        beside(partial(self._add_sample, sums, snapshot, exposure))
                    )
            return snapshot

        with ExitStack() as drawing:
            readbacks = {} if self._picture is None else self._picture.frame(time, with_layers)
            for exposure in samples.copy() if self._picture is None else ():
                with_layers(exposure.time)
        for layer in {*self._layers} - sums.keys():
            sums[layer] = np.zeros((*effect.output.size[::-1], 4), np.float32)
        if DataLayer.EMISSION in sums and effect.blending != "linear":
            sums[DataLayer.EMISSION][..., :3] = decode_srgb_exactly(
                sums[DataLayer.EMISSION][..., :3]
            )
        names = sorted({*self._names.values()} - {"overdraw"})
        images = dict(
            zip(names, parallel_map(lambda name: _image(name, sums, effect), names), strict=True)
        )
        if self._faces is not None:
            images["overdraw"] = np.dstack([counts, counts, counts, np.ones_like(counts)])
        shown = cache(lambda: _as_picture(images[effect.output.show], effect, self._transparent))
        return readbacks | {
            request: partial(images.__getitem__, name)
            if request.is_pass
            else partial(converted, shown, request)
            for request, name in self._names.items()
        }

    def close(self) -> None:
        if self._picture is not None:
            self._picture.close()
        super().close()
