"""Draws frames: it builds a draw list for each sample, and runs the passes over it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from fxreel.core.images import ImageRequest
from fxreel.effects.schema.effect import Effect
from fxreel.errors import MachineError
from fxreel.headless_gl.draw_list.batch import Batch, DrawList, RenderSetup
from fxreel.headless_gl.draw_list.builder import DrawListBuilder
from fxreel.headless_gl.draw_list.data_layers import DataLayer
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances
from fxreel.headless_gl.draw_list.post import background
from fxreel.headless_gl.draw_list.post.batches import accumulates
from fxreel.headless_gl.draw_list.shutter import exposures, sample_count
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.pipeline import passes
from fxreel.headless_gl.pipeline.context import PassContext, Readbacks
from fxreel.headless_gl.pipeline.targets import Format, RenderTarget, Size
from fxreel.headless_gl.renderer.choice import Backends
from fxreel.sim.snapshot import Snapshot

_PASS_NAMES = {each.name for each in (*passes.VIEW_PASSES, *passes.POST_PASSES)}
_AVERAGES = {"color": "accumulated", "plate": "accumulated_plate"}


def measured(instances: MeshInstances, view: View) -> MeshInstances:
    from fxreel.headless_gl.cpu import displacement

    return displacement.measured(instances, view)


class Renderer:
    """Draws an effect's snapshots. Close it, or use it in a `with`, to free its GL objects."""

    def __init__(
        self,
        effect: Effect,
        transparent: bool,
        requests: Iterable[ImageRequest],
        layers: tuple[DataLayer, ...] = (),
    ) -> None:
        self._backends = Backends(effect, bool(layers))
        self.is_on_gpu = self._backends.is_on_gpu
        most = self._backends.largest_side // (2 if effect.has_solids else 1)
        if max(effect.output.size) > (most := most // effect.output.supersample):
            raise MachineError(f"this can be drawn at most {most} pixels a side; lower --size")
        setup = RenderSetup(effect, transparent, tuple(requests), layers)
        self._effect, self._builder = effect, DrawListBuilder(setup, measured)
        self.is_background_animated = background.is_animated(setup) or bool(effect.post.shader)
        self._targets: dict[Hashable, RenderTarget] = {}
        self._readbacks: Readbacks = {}

    def frame(self, time: float, state_at: Callable[[float], Snapshot | None]) -> Readbacks:
        """Draw a frame, and return what fetches each requested image.

        Call those before the frame after next is drawn. Where there is no snapshot, the frame
        holds only the background.
        """
        self._readbacks = {}
        samples = sample_count(self._effect)
        for exposure in exposures(self._effect, time, samples):
            draw_list = self._builder.build(state_at(exposure.time), exposure)
            self._backends.compile_ahead(draw_list)
            with self._backends.current():
                self._run(passes.VIEW_PASSES, draw_list, {})
                if exposure.index == samples - 1:  # here, as leaving waits for a software driver
                    post_list = replace(draw_list, features=draw_list.features & Feature.LINEAR)
                    aliases = _AVERAGES if accumulates(self._effect) else {}
                    self._run(passes.POST_PASSES, post_list, aliases)
        return self._readbacks

    def _run(
        self, pass_list: Sequence[passes.Pass], draw_list: DrawList, aliases: Mapping[str, str]
    ) -> None:
        """`aliases` sends what the passes call one target to another."""
        by_pass: dict[str, list[Batch]] = {name: [] for name in _PASS_NAMES}
        for batch in draw_list.batches:
            by_pass[batch.pass_name].append(batch)
        find_target = partial(self._target, draw_list, aliases)
        for render_pass in pass_list:
            for batch in by_pass[render_pass.name]:
                self._draw(batch, PassContext(render_pass, draw_list, find_target, self._readbacks))

    def _draw(self, batch: Batch, context: PassContext) -> None:
        outputs = () if batch.content_key is None else context.render_pass.writes
        if outputs and all(context.read(name).content_key == batch.content_key for name in outputs):
            return
        if batch.offscreen is not None:
            name, inner = batch.offscreen
            self._target(inner, {"color": name}, "color", inner.view.size).clear()
            self._run(
                passes.VIEW_PASSES, inner, {"color": name, "accumulated": f"accumulated_{name}"}
            )
        self._backends.choose(batch, context).draw(batch, context)
        for name in outputs:
            context.read(name).content_key = batch.content_key

    def _target(
        self, draw_list: DrawList, aliases: Mapping[str, str], name: str, size: Size | None
    ) -> RenderTarget:
        """Return a target, made anew if it is asked for at another size."""
        key: Hashable = aliases.get(name, name)
        if key in passes.VIEW_TARGETS:
            key = key, draw_list.view.is_mirrored
        target = self._targets.get(key)
        if target is None or size not in (None, target.size):
            format: Format = "depth" if name in passes.DEPTH_TEXTURES else "rgba"
            if name == "color" and Feature.DEPTH_BUFFER in draw_list.features:
                format = "rgba_and_depth"
            if target is not None:
                target.release()
            target = RenderTarget(size or draw_list.view.size, format, self._backends.allocate)
            self._targets[key] = target
        return target

    def close(self) -> None:
        self._builder.close()
        with self._backends.current():
            while self._targets:
                self._targets.popitem()[1].release()
            self._backends.release()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
