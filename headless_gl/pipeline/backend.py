"""What a back end is."""

from collections.abc import Callable, Iterable
from typing import ClassVar, TypeVar

from fxreel.headless_gl.draw_list.batch import Batch
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.screen_passes import screen_copies, screen_passes
from fxreel.headless_gl.pipeline.shading import ScreenPass

Implementation = TypeVar("Implementation", bound=Callable[..., None])


class Backend:
    """A subclass has its own `implementations`, which the modules of its package fill. A kind of
    batch that has none is drawn by its screen passes."""

    implementations: ClassVar[dict[type[Batch], Callable[..., None]]]

    @classmethod
    def draws(cls, kind: type[Batch]) -> Callable[[Implementation], Implementation]:
        """Register `function(batch, context, backend)`."""

        def register(function: Implementation) -> Implementation:
            cls.implementations[kind] = function
            return function

        return register

    def draw(self, batch: Batch, context: PassContext) -> None:
        if Feature.SCREEN_TEXTURE in batch.features and "color" in context.render_pass.writes:
            self.draw_screen(screen_copies(batch.features, context))
        if (implementation := self.implementations.get(type(batch))) is None:
            self.draw_screen(screen_passes(batch, context))
        else:
            implementation(batch, context, self)

    def draw_screen(self, passes: Iterable[ScreenPass]) -> None:
        raise NotImplementedError
