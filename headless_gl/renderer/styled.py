"""Opens the renderer that an effect needs: the plain one, or those for pixel art and passes."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import TYPE_CHECKING

from fxreel.core.images import COLOR, Frame, ImageRequest
from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.pipeline.context import Readbacks
from fxreel.headless_gl.renderer.conversion import converted
from fxreel.headless_gl.renderer.pixel_art import Quantizer, cut_out, laid_over
from fxreel.headless_gl.renderer.renderer import Renderer
from fxreel.sim.snapshot import Snapshot

if TYPE_CHECKING:
    from fxreel.headless_gl.renderer.data_passes import StateAt


class PixelArtRenderer(Renderer):
    """If its alpha is cut or it lies over footage, the effect is drawn over nothing and laid on
    the background afterwards, as a game would draw its sheet."""

    def __init__(self, effect: Effect, transparent: bool, requests: Iterable[ImageRequest]) -> None:
        post = self._post = effect.post
        self._requests, self._has_footage = tuple(requests), effect.footage is not None
        self._quantizer = Quantizer(post.colors, post.dither) if post.palette else None
        # Noise would only make the colours flicker between two of the palette's.
        plain = effect.model_copy(
            update={"post": post.model_copy(update={"dither": post.dither and not post.palette})}
        )
        is_separate = not transparent and (post.alpha_threshold is not None or self._has_footage)
        super().__init__(plain, transparent or is_separate, [COLOR])
        self._backdrop = Renderer(plain, False, [COLOR]) if is_separate else None
        if self._backdrop is not None:
            self.is_background_animated = self._backdrop.is_background_animated
        self._background: Frame | None = None

    def frame(self, time: float, state_at: Callable[[float], Snapshot | None]) -> Readbacks:
        drawn = super().frame(time, state_at)[COLOR]
        if self._backdrop is not None and (self._background is None or self.is_background_animated):
            self._background = self._backdrop.frame(time, lambda _: None)[COLOR]()
            if self._quantizer is not None and not self._has_footage:
                self._quantizer.apply(self._background)
        styled = cache(partial(self._styled, drawn, self._background))
        return {request: partial(converted, styled, request) for request in self._requests}

    def _styled(self, drawn: Callable[[], Frame], background: Frame | None) -> Frame:
        frame, has_two_alphas = drawn(), self._post.alpha_threshold is not None
        if has_two_alphas:
            cut_out(frame, self._post)
        if self._quantizer is not None:
            self._quantizer.apply(frame)
        return frame if background is None else laid_over(frame, background, has_two_alphas)

    def close(self) -> None:
        if self._backdrop is not None:
            self._backdrop.close()
        super().close()


def open_renderer(
    effect: Effect,
    transparent: bool,
    requests: Iterable[ImageRequest],
    state_at: "StateAt | None" = None,
) -> Renderer:
    """`state_at` gives motion vectors the next frame. Without it, they simulate that anew."""
    kind = (
        PixelArtRenderer
        if effect.post.palette or effect.post.alpha_threshold is not None
        else Renderer
    )
    wanted = list(requests)
    pictures = [each for each in wanted if not each.is_pass and effect.output.show == "color"]
    if pictures == wanted:
        return kind(effect, transparent, wanted)
    from fxreel.headless_gl.renderer.data_passes import PassRenderer

    return PassRenderer(
        effect,
        transparent,
        wanted,
        kind(effect, transparent, pictures) if pictures else None,
        state_at,
    )
