"""What a back end is given with each batch."""

from collections.abc import Callable

from msgspec import Struct

from fxreel.core.images import Frame, ImageRequest
from fxreel.headless_gl.draw_list.batch import DrawList
from fxreel.headless_gl.pipeline.passes import Pass
from fxreel.headless_gl.pipeline.targets import RenderTarget, Size

Readbacks = dict[ImageRequest, Callable[[], Frame]]


class PassContext(Struct, frozen=True):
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

    def scratch(self, name: str, size: Size) -> RenderTarget:
        """Return a target for use within one batch. Its contents are undefined."""
        return self.find_target(f"{name} of {size}", size)
