"""From the samples of a frame to its images: accumulation, bloom and the resolve."""

from collections.abc import Iterator
from typing import NamedTuple, Self

from msgspec.structs import replace

from fxreel.core.exact import LN2, exp_neg
from fxreel.core.images import Frame, ImageRequest
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shot.post import Bloom
from fxreel.headless_gl.draw_list.batch import Batch, Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.post.overlays import Overlay, post_overlay
from fxreel.headless_gl.draw_list.post.tone_curves import ToneCurve, tone_curve
from fxreel.headless_gl.draw_list.shading import ShaderMaterial
from fxreel.headless_gl.draw_list.shutter import sample_count
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.simulation import wrap_time

_BLOOM_HEIGHTS = (256, 128, 64, 32, 16, 8, 4)  # fixed, so the glow does not depend on the size
_BLOOM_WIDEST = 8  # times the height


class Accumulate(Batch, frozen=True, eq=False, kw_only=True):
    """Adds one sample to the frame's average, and box-filters it down to the frame's size."""

    pass_name = "accumulate"

    size: tuple[int, int]
    supersample: int
    weight: float  # of each pixel that is read
    is_first: bool


class BloomPrefilter(Batch, frozen=True, eq=False, kw_only=True):
    """Averages the frame by exact areas onto the pyramid's first level, and thresholds it."""

    pass_name = "bloom_prefilter"

    size: tuple[int, int]
    threshold: float


class BlurStep(NamedTuple):
    source: int  # a level
    target: int
    gain: float  # of what is read
    kept: float  # of what the target holds already
    has_four_taps: bool  # they spread light as far as a 3x3 tent, and on small texels look the same


class BloomBlur(Batch, frozen=True, eq=False, kw_only=True):
    """Blurs down the pyramid and adds its levels on the way up (Jimenez 2014)."""

    pass_name = "bloom_blur"
    source = "bloom"

    sizes: list[tuple[int, int]]
    steps: list[BlurStep]


class Resolve(Batch, frozen=True, eq=False, kw_only=True):
    """Bloom, exposure, vignette, tone map, sRGB encoding and dither, for one requested image."""

    pass_name = "resolve"

    request: ImageRequest
    is_only_one: bool  # of the frame
    gain: float
    vignette: float
    curve: ToneCurve | None = None
    footage: Frame | None = None  # sRGB
    shader: Overlay | None = None  # runs after the tone map

    def software_seconds(self) -> float:
        return self.shader.software_seconds() if self.shader else 0.0


def accumulates(effect: Effect) -> bool:
    return sample_count(effect) > 1 or effect.output.supersample > 1


def _bloom(bloom: Bloom, size: tuple[int, int]) -> Iterator[Batch]:
    aspect = min(size[0] / size[1], _BLOOM_WIDEST)
    sizes = [(max(round(height * aspect), 1), height) for height in _BLOOM_HEIGHTS]
    weights = [0.0]  # the first level is not blurred, so it adds nothing itself
    for _ in sizes[1:]:
        weights.append(weights[-1] * (0.3 + 1.1 * bloom.radius) or 1.0)
    yield BloomPrefilter(size=sizes[0], threshold=bloom.threshold)
    weights, last = [weight * bloom.strength / sum(weights) for weight in weights], len(sizes) - 1
    steps = [(level, level + 1, 1.0, 0.0) for level in range(last)]
    steps += [
        (n + 1, n, weights[last] if n + 1 == last else 1.0, weights[n])
        for n in reversed(range(last))
    ]
    yield BloomBlur(
        sizes=sizes, steps=[BlurStep(*step, sizes[step[1]][1] >= 128) for step in steps]
    )


def _resolve(setup: RenderSetup, request: ImageRequest) -> Resolve:
    post, is_float = setup.effect.post, request.dtype == "float16"
    is_filmic, is_clipped = post.tonemap == "filmic", post.tonemap == "none"
    curve = None if is_filmic or is_clipped else tone_curve(post.tonemap, post.white)
    is_graded = not is_clipped or post.bloom or post.exposure or post.vignette or is_float
    features = (
        Feature.GRADE.when(is_graded)
        | Feature.BLOOM.when(post.bloom)
        | Feature.FILMIC.when(is_filmic)
        | Feature.TONE_CURVE.when(curve)
        | Feature.DITHER.when(post.dither and request.dtype == "uint8")
        | Feature.TRANSPARENT.when(setup.transparent)
        | Feature.COVERAGE_ALPHA.when(request.alpha == "coverage")
        | Feature.UINT16_OUTPUT.when(request.dtype == "uint16")
        | Feature.FLOAT_OUTPUT.when(is_float)
    )
    gain = float(exp_neg(-post.exposure * LN2))
    return Resolve(
        features=features,
        request=request,
        is_only_one=len(setup.requests) == 1,
        gain=gain,
        vignette=post.vignette,
        curve=curve,
    )


class PostProcessing(Drawable):
    is_reflected = is_content = False

    def __init__(self, setup: RenderSetup) -> None:
        effect = self._effect = setup.effect
        self._samples = sample_count(effect) if accumulates(effect) else None
        self._resolves = [_resolve(setup, request) for request in setup.requests]
        self._bloom = [*_bloom(effect.post.bloom, effect.output.size)] if effect.post.bloom else []
        self._shader = ShaderMaterial(effect.post, effect, None) if effect.post.shader else None

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        yield cls(setup)

    def batches(self, scene: SceneView) -> Iterator[Batch]:
        if self._samples is not None:
            output = self._effect.output
            yield Accumulate(
                size=output.size,
                supersample=output.supersample,
                weight=1 / (output.supersample**2 * self._samples),
                is_first=scene.exposure.index == 0,
            )
        yield from self._bloom
        if self._shader is None:
            yield from self._resolves
            return
        effect, time = self._effect, wrap_time(self._effect, scene.exposure.frame_time)
        view = View.of(effect, time).resized(effect.output.size)
        shader = post_overlay(self._shader, effect.post.shader_blend, view, time)
        yield from (replace(each, shader=shader) for each in self._resolves)
