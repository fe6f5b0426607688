"""Draws the viewport's frames, in a worker, with the renderer that `render` uses."""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from fxreel.core.exact import Floats
from fxreel.core.images import COLOR, Frame
from fxreel.core.workers import TaskControl
from fxreel.editor.guides import guide_of
from fxreel.editor.navigation import Viewpoint
from fxreel.editor.scrubbing import Scrubber
from fxreel.effects.analysis.output_timing import with_frame_count
from fxreel.effects.files import stamps
from fxreel.effects.files.document import SECTIONS, KeyPath
from fxreel.effects.loading import loader
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shading import Shaded
from fxreel.effects.values.sections import Section, parts_of
from fxreel.errors import EffectError, FxreelError
from fxreel.framing.fitting import resolve_auto
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.renderer.renderer import Renderer
from fxreel.headless_gl.renderer.styled import open_renderer
from fxreel.sim.simulation import snapshot_of, wrap_time
from fxreel.sim.snapshot import Snapshot

if TYPE_CHECKING:
    from fxreel.compiler.gdshader.programs import Uniform

MAX_DRAFT_PIXELS = 640.0 * 360
DRAFT_SECONDS = 0.08  # a draft that takes longer to draw is followed by a smaller one

Part = TypeVar("Part", bound=Section)
Kept = TypeVar("Kept")
Pause = Callable[[], None]


class Request(Struct, frozen=True):
    text: str
    path: Path
    time: float | None = None  # by default half way
    room: tuple[int, int] | None = None  # the frame is shrunk to fit in it
    hidden: frozenset[KeyPath] = frozenset()
    viewpoint: Viewpoint | None = None
    selection: KeyPath = ()
    transparent: bool = False
    saves: int = 0  # rises when one of its files has changed
    # A draft is smaller, has no supersampling or blur, and keeps what `auto` last came to.
    # After an edit of motion, its simulation may be rough too.
    is_draft: bool = False


class Preview(Struct, frozen=True):
    pixels: Frame
    is_final: bool  # it is what `render` writes at this size
    number: int
    frame_count: int
    fps: float
    alive: dict[str, int]
    viewpoint: Viewpoint
    view: View
    guide: Floats
    warnings: tuple[str, ...]
    uniforms: dict[KeyPath, dict[str, Any]]  # that each shader declares, with their defaults


class Answer(Struct, frozen=True):
    preview: Preview | None
    problem: str
    files: stamps.Stamps


def _changed(part: Part, **changes: Any) -> Part:
    return part.model_copy(update=changes)


def _sized(effect: Effect, room: tuple[int, int] | None, most_pixels: float = math.inf) -> Effect:
    width, height = effect.output.size
    fit = min(room[0] / width, room[1] / height) if room else 1
    scale = min(1, fit, math.sqrt(most_pixels / (width * height)))
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return _changed(effect, output=_changed(effect.output, size=size))


def _drafted(effect: Effect, most_pixels: float) -> Effect:
    output = _changed(_sized(effect, None, most_pixels).output, supersample=1, motion_blur=0.0)
    if effect.fluids:
        output = _changed(output, fluid_resolution=output.fluid_resolution / 2)
    return _changed(effect, output=output, camera=_changed(effect.camera, depth_of_field=None))


def _with_their_parts(hidden: frozenset[KeyPath], effect: Effect) -> set[KeyPath]:
    instances = [str(name) for section, name in hidden if section == "effects"]
    parts = {*effect.with_inner_parts(instances)}.difference(instances) if instances else set()
    return {*hidden, *((section, name) for section in SECTIONS for name in parts)}


def _shown(hidden: set[KeyPath], section: str, things: dict[str, Any]) -> dict[str, Any]:
    return {name: each for name, each in things.items() if (section, name) not in hidden}


def _uniforms_of(effect: Effect) -> dict[KeyPath, dict[str, Any]]:
    def default(uniform: "Uniform") -> Any:
        if uniform.is_sampler:
            return "noise"
        numbers = [round(each, 6) for each in uniform.default] or [0.0] * uniform.size
        if uniform.size > 1:
            return numbers
        return bool(numbers[0]) if uniform.type == "bool" else numbers[0]

    return {
        (*path, "uniforms"): {
            each.name: default(each)
            for each in part.program.uniforms
            if not (each.length or (each.is_sampler and each.reads))
        }
        for path, part in parts_of(effect)
        if isinstance(part, Shaded) and part.program is not None
    }


class Previewer:
    """Keeps all that the next request may share with the last."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Any, Any]] = {}
        self._files = stamps.Stamps()
        self._settled: tuple[Effect, Effect] | None = None  # as written, and with `auto` worked out
        self._renderers: dict[bool, tuple[Any, Renderer]] = {}  # for drafts, and for final frames
        self._draft_pixels = MAX_DRAFT_PIXELS
        self._time: float | None = None  # of the last request

    def _keep(self, name: str, key: Any, make: Callable[[], Kept]) -> Kept:
        if name not in self._kept or self._kept[name][0] != key:
            self._kept.pop(name, None)
            self._kept[name] = key, make()
        kept: Kept = self._kept[name][1]
        return kept

    def _load(self, request: Request) -> Effect:
        with stamps.recording() as self._files:
            return loader.load_text(request.text, request.path)

    def _settle(self, written: Effect, request: Request) -> Effect:
        earlier = self._settled
        if request.is_draft and earlier and earlier[0].camera == written.camera:
            effect = _changed(written, camera=earlier[1].camera)
            if written.is_open_ended:
                effect = with_frame_count(effect.ending_at(earlier[1].duration))
            return effect
        key = request.text, request.saves, written.output.size
        self._settled = written, self._keep("settled", key, lambda: resolve_auto(written))
        return self._settled[1]

    def _renderer(self, effect: Effect, request: Request) -> Renderer:
        key = replace(request, time=0.0, selection=()), effect.camera, effect.output
        if (kept := self._renderers.pop(request.is_draft, None)) and kept[0] != key:
            kept[1].close()
        if not kept or kept[0] != key:
            kept = key, open_renderer(effect, request.transparent, [COLOR])
        self._renderers[request.is_draft] = kept
        return kept[1]

    def _pixels(
        self, effect: Effect, time: float, scrubber: Scrubber, request: Request, pause: Pause
    ) -> Frame:
        hidden = _with_their_parts(request.hidden, effect)
        things = {
            section: _shown(hidden, section, getattr(effect, section)) for section in SECTIONS
        }
        visible = _changed(effect, **things)

        def state_at(instant: float) -> Snapshot:
            pause()
            instant = wrap_time(effect, instant)
            every = scrubber.states_at(instant, pause)
            states = {key: state for key, state in every.items() if key not in hidden}
            snapshot = snapshot_of(visible, scrubber.scene, instant, states)
            return replace(snapshot, meshes=_shown(hidden, "meshes", snapshot.meshes))

        renderer, started = self._renderer(visible, request), perf_counter()
        pixels = renderer.frame(time, state_at)[COLOR]()
        if request.is_draft:
            seconds = perf_counter() - started
            factor = 0.5 if seconds > DRAFT_SECONDS else 2 if seconds < DRAFT_SECONDS / 3 else 1
            wanted = self._draft_pixels * factor
            self._draft_pixels = min(max(wanted, MAX_DRAFT_PIXELS / 4), MAX_DRAFT_PIXELS)
        return pixels

    def _draw(self, request: Request, pause: Pause) -> Preview:
        source = request.text, request.path, request.saves
        written = self._keep("effect", source, lambda: self._load(request))
        is_coarse = request.is_draft and bool(written.fluids)
        scrubber = self._keep(f"scrubber {is_coarse}", source[1:], Scrubber)
        followed = _drafted(written, math.inf) if is_coarse else written
        # While it plays or is scrubbed, the steps of the real thing are used again.
        is_paused_draft = request.is_draft and request.time == self._time
        self._time = request.time
        self._keep(
            f"followed {is_coarse}", source, lambda: scrubber.follow(followed, is_paused_draft)
        )
        if not is_paused_draft:
            scrubber.refine()

        whole = self._settle(_sized(written, request.room), request)
        if request.viewpoint is not None:
            whole = _changed(
                whole, camera=_changed(whole.camera, file=None, **asdict(request.viewpoint))
            )
        effect = _drafted(whole, self._draft_pixels) if request.is_draft else whole
        is_auto = written.camera.auto or written.is_open_ended
        is_less = effect.output != whole.output or whole.camera.depth_of_field

        time = effect.duration / 2 if request.time is None else request.time
        number = min(round(time * effect.output.fps), effect.frame_count - 1)
        view = View.of(effect, time := effect.effect_time(effect.frame_time(number)))
        emitters = scrubber.emitters_at(wrap_time(effect, time), pause)
        return Preview(
            pixels=self._pixels(effect, effect.frame_time(number), scrubber, request, pause),
            is_final=not (request.is_draft and (is_auto or is_less or scrubber.is_rough)),
            number=number,
            frame_count=effect.frame_count,
            fps=effect.output.fps,
            alive={name: particles.alive for name, particles in emitters.items()},
            viewpoint=Viewpoint.of(effect.camera, time),
            view=view,
            guide=guide_of(effect, request.selection, time, view),
            warnings=written.warnings,
            uniforms=_uniforms_of(written),
        )

    def answer(self, request: Request, pause: Pause = lambda: None) -> Answer:
        try:
            return Answer(self._draw(request, pause), "", self._files)
        except FxreelError as error:
            if not isinstance(error, EffectError):  # a simulation may have stopped within a step
                self._kept.clear()
            return Answer(None, str(error), self._files)

    def close(self) -> None:
        while self._renderers:
            self._renderers.popitem()[1][1].close()


_previewer = cache(Previewer)


def draw_preview(control: TaskControl, request: Request) -> Answer:
    return _previewer().answer(request, control.check_cancelled)
