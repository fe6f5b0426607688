"""What a back end is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from fxreel.core.images import Frame, ImageRequest
from fxreel.headless_gl.draw_list.batch import Batch, DrawList
from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.pipeline.passes import Pass
from fxreel.headless_gl.pipeline.targets import RenderTarget, Size

Readbacks = dict[ImageRequest, Callable[[], Frame]]
Implementation = TypeVar("Implementation", bound=Callable[..., None])


@dataclass(frozen=True)
class PassContext:
    render_pass: Pass
    draw_list: DrawList
    find_target: Callable[[str, Size | None], RenderTarget]
    readbacks: Readbacks  # the resolve adds what fetches each image

    def read(self, name: str) -> RenderTarget:
        if name not in (*self.render_pass.reads, *self.render_pass.writes):
            raise LookupError(f"the pass {self.render_pass.name} does not declare {name}")
        return self.find_target(name, None)

    def write(self, name: str, size: Size | None = None) -> RenderTarget:
        """Give a size for a target that does not have the view's."""
        if name not in self.render_pass.writes:
            raise LookupError(
                f"the pass {self.render_pass.name} does not declare that it writes {name}"
            )
        return self.find_target(name, size)


class Backend:
    """A subclass has its own `implementations`, which the modules of its package fill."""

    implementations: ClassVar[dict[type[Batch], tuple[Callable[..., None], Feature]]]

    @classmethod
    def draws(
        cls, kind: type[Batch], supports: Feature = ~NO_FEATURES
    ) -> Callable[[Implementation], Implementation]:
        """Register `function(batch, context, backend)` for the batches that need no more than
        `supports`, counting the features of their view."""

        def register(function: Implementation) -> Implementation:
            cls.implementations[kind] = function, supports
            return function

        return register

    def supports(self, batch: Batch, context: PassContext) -> bool:
        entry = self.implementations.get(type(batch))
        return entry is not None and batch.features | context.draw_list.features in entry[1]

    def draw(self, batch: Batch, context: PassContext) -> None:
        self.implementations[type(batch)][0](batch, context, self)
