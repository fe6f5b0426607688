"""Batches, the drawables that make them, and the draw list that holds them."""

from collections.abc import Hashable, Iterable
from enum import IntEnum, auto
from typing import ClassVar, Self

from msgspec import Struct

from fxreel.core.exact import Floats
from fxreel.core.images import ImageRequest
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shot.background import VideoBackground
from fxreel.headless_gl.draw_list.data_layers import DataLayer, NextFrame
from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances
from fxreel.headless_gl.draw_list.lighting.lights import Lighting
from fxreel.headless_gl.draw_list.lighting.shadows import ShadowMap
from fxreel.headless_gl.draw_list.lighting.smoke_shadows import SmokeCasters
from fxreel.headless_gl.draw_list.shading import Shading
from fxreel.headless_gl.draw_list.shutter import Exposure
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import Snapshot


class Queue(IntEnum):
    """The order of drawing among the transparent batches of one `order`."""

    DISTORTION = auto()
    BLENDED_RIBBONS = auto()
    SORTED = auto()  # back to front, by `Batch.depth`
    SORTED_DEPTH = auto()  # the depth of those sorted sprites that write it
    ADDITIVE_MESHES = auto()
    ADDITIVE_RIBBONS = auto()
    ADDITIVE = auto()


class Batch(Struct, frozen=True, eq=False, kw_only=True):
    """One piece of work for a back end, as plain numbers and arrays."""

    pass_name: ClassVar[str]
    source: ClassVar[str | None] = (
        "color"  # the target whose back end it prefers, to save a transfer
    )

    features: Feature = NO_FEATURES
    shading: Shading | None = None  # meshes have theirs one by one
    order: int = 0  # within its pass, low is drawn first; then by `queue`
    queue: Queue = Queue.ADDITIVE
    depth: float | None = None  # in view space. In the sorted queue, None means it can be `split`
    offscreen: "tuple[str, DrawList] | None" = None  # is drawn into this target beforehand
    content_key: Hashable = None  # while it stays equal, the pass's targets are kept as they are

    def part_depths(self) -> Floats:
        """Return those of its parts, if it can be split."""
        raise NotImplementedError

    def split(self, depth: float) -> tuple[Self, Self]:
        """Return the parts behind and in front of a depth."""
        raise NotImplementedError

    def on_plate(self) -> Self | None:
        """Return the part of it that changes what lies behind, and so must act on footage too."""
        return self if Feature.MULTIPLY in self.features else None

    def in_layer(self, layer: DataLayer) -> Self | None:
        """Return what it adds to a layer of the passes, if anything."""
        return None

    def software_seconds(self) -> float:
        """Estimate what llvmpipe needs for it, from the batch alone."""
        return 0.0


class DrawList(Struct, frozen=True):
    """All that one view shows at one instant."""

    view: View
    features: Feature  # that hold for all of its batches
    batches: list[Batch]  # in order
    lighting: Lighting | None = None
    layer: DataLayer | None = None
    plate: Batch | None = None  # loads the footage, which is not in its colour target

    def in_layer(self, layer: DataLayer) -> "DrawList":
        batches = [each for batch in self.batches if (each := batch.in_layer(layer)) is not None]
        return DrawList(self.view, self.features | layer.features, batches, self.lighting, layer)


class RenderSetup(Struct, frozen=True):
    """What stays the same over a clip."""

    effect: Effect
    transparent: bool
    requests: tuple[ImageRequest, ...]
    layers: tuple[DataLayer, ...] = ()  # if it draws those of the passes, and no colour

    @property
    def linear(self) -> bool:
        return self.effect.blending == "linear"

    @property
    def footage(self) -> VideoBackground | None:
        return None if self.transparent else self.effect.footage


class SceneView(Struct, frozen=True):
    """What a drawable makes its batches from."""

    snapshot: Snapshot
    view: View
    camera: View  # the same as `view`, except in a reflection
    features: Feature
    exposure: Exposure
    meshes: list[MeshInstances]
    lighting: Lighting | None = None
    reflection: DrawList | None = None
    shadow_map: ShadowMap | None = None
    smoke: SmokeCasters | None = None
    next_frame: NextFrame | None = None  # for motion vectors
    has_only_meshes: bool = False  # so no other drawable reads their depth


class Drawable:
    """A part of an effect that makes batches. Defining a subclass in this package registers it."""

    is_reflected: ClassVar[bool] = True  # in water
    is_content: ClassVar[bool] = True  # False for what an empty frame has too

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterable[Self]:
        """Return the effect's drawables of this kind: none, if it does not use the feature."""
        raise NotImplementedError

    def batches(self, scene: SceneView) -> Iterable[Batch]:
        raise NotImplementedError

    def close(self) -> None:
        """End any process that it started."""
