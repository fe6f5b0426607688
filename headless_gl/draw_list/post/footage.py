"""Footage, the plate that the effect is laid over.

The effect is drawn over nothing and graded by itself, and the resolve joins the two. Only what
distorts or multiplies must draw on the footage too, which then needs a target of its own.
"""

from collections.abc import Iterator
from typing import Self

from msgspec.structs import replace

from fxreel.core.images import Frame
from fxreel.effects.values.sections import parts_of
from fxreel.headless_gl.draw_list.batch import Batch, Drawable, DrawList, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.post.batches import Accumulate, Resolve


class LoadPlate(Batch, frozen=True, eq=False, kw_only=True):
    """Starts the colour target from the footage, in the working space."""

    pass_name = "clear"
    source = None

    frame: Frame  # sRGB, at the output's size
    supersample: int


class Plate(Batch, frozen=True, eq=False, kw_only=True):
    """Its `offscreen` list does all the work."""

    pass_name = "plate"
    source = None


class Footage(Drawable):
    is_reflected = is_content = False

    def __init__(self, setup: RenderSetup) -> None:
        assert setup.footage is not None
        output = self._output = setup.effect.output
        is_deep = any(request.dtype != "uint8" for request in setup.requests)
        self._reader = setup.footage.play(output.size, output.rate, is_deep)

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        if setup.footage is not None:
            yield cls(setup)

    def batches(self, scene: SceneView) -> Iterator[Batch]:
        frame = self._reader.frame(scene.exposure.frame_time)
        yield LoadPlate(frame=frame, supersample=self._output.supersample)

    def close(self) -> None:
        self._reader.close()


def with_plate(draw_list: DrawList, is_drawn_on: bool) -> DrawList:
    """Move the footage to where it is needed: a target, if `is_drawn_on`, or else the resolve."""
    [load] = (batch for batch in draw_list.batches if isinstance(batch, LoadPlate))
    features = Feature.FOOTAGE | Feature.PLATE_TARGET.when(is_drawn_on)
    batches = [
        replace(batch, features=batch.features | features, footage=load.frame)
        if isinstance(batch, Resolve)
        else batch
        for batch in draw_list.batches
        if batch is not load
    ]
    if is_drawn_on:
        changes = (
            batch if isinstance(batch, Accumulate) else batch.on_plate() for batch in batches
        )
        inner = [load, *filter(None, changes)]
        plate = DrawList(
            draw_list.view, draw_list.features & ~Feature.DEPTH_BUFFER, inner, draw_list.lighting
        )
        batches.append(Plate(offscreen=("plate", plate)))
    return replace(draw_list, batches=batches, plate=load)


def draws_on_plate(setup: RenderSetup) -> bool:
    """It holds for the whole clip, since all samples of a frame must agree."""
    return any(
        getattr(part, "blend", None) == "multiply" or bool(getattr(part, "distortion", 0))
        for _, part in parts_of(setup.effect)
    )
