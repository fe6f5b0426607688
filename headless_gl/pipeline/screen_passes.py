"""The batches that are only fragment shaders over a target, and so are alike for both back ends."""

from collections.abc import Iterator
from functools import singledispatch

from fxreel.headless_gl.draw_list.batch import Batch
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.lighting.shadow_bounds import BOUNDS_CELL
from fxreel.headless_gl.draw_list.meshes.outlines import Outline
from fxreel.headless_gl.draw_list.meshes.shadow_casters import ShadowCasters
from fxreel.headless_gl.draw_list.meshes.static_layer import StaticLayer
from fxreel.headless_gl.draw_list.post.background import Background, Clear
from fxreel.headless_gl.draw_list.post.batches import Accumulate, BloomBlur, BloomPrefilter, Resolve
from fxreel.headless_gl.draw_list.post.footage import LoadPlate, Plate
from fxreel.headless_gl.draw_list.post.overlays import Overlay
from fxreel.headless_gl.draw_list.sprites.half_resolution import Upsample
from fxreel.headless_gl.draw_list.sprites.runs import Distort
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import NO_VARIANT, Blend, ScreenPass, Uniforms, Variant
from fxreel.headless_gl.pipeline.targets import RenderTarget
from fxreel.headless_gl.pipeline.uniforms import attributes_of

Passes = Iterator[ScreenPass]
_MAPPINGS = {"down": Variant.GRADIENT_DOWN, "outwards": Variant.GRADIENT_OUTWARDS}


@singledispatch
def screen_passes(batch: Batch, context: PassContext) -> Passes:
    """Of a batch that a back end draws in its own way, these are the steps that follow."""
    raise NotImplementedError(type(batch))


def _texel(target: RenderTarget) -> tuple[float, float]:
    return 1 / target.size[0], 1 / target.size[1]


@screen_passes.register
def _background(batch: Background, context: PassContext) -> Passes:
    (target := context.write("background")).clear(batch.color)
    if batch.texels is not None:
        variant = _MAPPINGS.get(batch.mapping, NO_VARIANT)
        variant |= Variant.CLAMP_TO_EDGE if batch.extends else NO_VARIANT
        uniforms = {"image": batch.texels, "uv_transform": batch.uv_transform}
        yield ScreenPass("post/background.frag", target, uniforms, variant=variant)


@screen_passes.register
def _clear(batch: Clear, context: PassContext) -> Passes:
    """The copy is left to whichever back end draws first."""
    context.write("color").clear(context.read(batch.start))
    yield from ()


@screen_passes.register
def _drawn_off_screen(batch: StaticLayer | Plate, context: PassContext) -> Passes:
    yield from ()


@screen_passes.register
def _load_plate(batch: LoadPlate, context: PassContext) -> Passes:
    uniforms = {"footage": batch.frame, "supersample": batch.supersample}
    yield ScreenPass(
        "post/plate.frag", context.write("color"), uniforms, context.draw_list.features
    )


@screen_passes.register
def _shadow_bounds(batch: ShadowCasters, context: PassContext) -> Passes:
    shader, cells = "lights/shadow_bounds.frag", context.scratch("cells", batch.bounds_size)
    reduce = {"window": (BOUNDS_CELL, 0, BOUNDS_CELL), "max_channel": 0}
    yield ScreenPass(shader, cells, reduce | {"source": context.read("shadow_map")})
    bounds = context.write("shadow_bounds", batch.bounds_size)
    yield ScreenPass(shader, bounds, {"source": cells, "window": (1, -1, 3), "max_channel": 1})


@screen_passes.register
def _upsample(batch: Upsample, context: PassContext) -> Passes:
    layer = context.read("half_resolution")
    uniforms = {"layer": layer, "scale": tuple(side / 2 for side in _texel(layer))}
    yield ScreenPass("post/upsample.frag", context.write("color"), uniforms, blend=Blend.OVER)


@screen_passes.register
def _distort(batch: Distort, context: PassContext) -> Passes:
    distorted = context.scratch("distorted", (color := context.write("color")).size)
    uniforms = {"scene": color, "offsets": context.read("offsets")}
    yield ScreenPass("post/distort.frag", distorted, uniforms, box=batch.box)
    yield ScreenPass("post/copy.frag", color, {"source": distorted}, box=batch.box)


def outline_mask(context: PassContext) -> RenderTarget:
    return context.scratch("mask", context.draw_list.view.size)


@screen_passes.register
def _outline(batch: Outline, context: PassContext) -> Passes:
    """A separable distance transform of the mask."""
    rows, (left, _, width, _) = context.scratch("rows", context.draw_list.view.size), batch.box
    searched = left, batch.mask_box[1], width, batch.mask_box[3]
    uniforms = {"mask": outline_mask(context), "radius": batch.radius}
    yield ScreenPass("meshes/outline_rows.frag", rows, uniforms, box=searched)
    yield ScreenPass(
        "meshes/outline.frag",
        context.write("color"),
        attributes_of(batch, "radius width color highlight") | {"rows": rows},
        context.draw_list.features,
        blend=Blend.OVER,
        box=batch.box,
    )


@screen_passes.register
def _overlay(batch: Overlay, context: PassContext) -> Passes:
    own = "textures texture mask_texture center uv_rect color blend_mode intensity fisheye fill"
    yield ScreenPass(
        "post/overlay.frag",
        context.write("color"),
        attributes_of(batch, own) | {"to_local": tuple(batch.to_local.T.ravel())},
        batch.features | context.draw_list.features,
        blend=Blend.for_transparent(batch.features),
        box=batch.box,
    )


@screen_passes.register
def _accumulate(batch: Accumulate, context: PassContext) -> Passes:
    yield ScreenPass(
        "post/accumulate.frag",
        context.write("accumulated", batch.size),
        attributes_of(batch, "supersample weight") | {"source": context.read("color")},
        blend=Blend.REPLACE if batch.is_first else Blend.ADD,
    )


@screen_passes.register
def _bloom_prefilter(batch: BloomPrefilter, context: PassContext) -> Passes:
    scene, target = context.read("color"), context.write("bloom", batch.size)
    ratio = scene.size[0] / batch.size[0], scene.size[1] / batch.size[1]
    uniforms = {"scene": scene, "ratio": ratio, "threshold": batch.threshold}
    yield ScreenPass("post/bloom_prefilter.frag", target, uniforms, context.draw_list.features)


@screen_passes.register
def _bloom_blur(batch: BloomBlur, context: PassContext) -> Passes:
    levels = [context.write("bloom"), *(context.scratch("bloom", each) for each in batch.sizes[1:])]
    for step in batch.steps:
        source, target = levels[step.source], levels[step.target]
        yield ScreenPass(
            "post/bloom_blur.frag",
            target,
            {"source": source, "source_texel": _texel(source), "target_texel": _texel(target)}
            | {"weights": (step.gain, step.kept)},
            variant=Variant.FOUR_TAPS if step.has_four_taps else NO_VARIANT,
            blend=Blend.OVER if step.kept else Blend.REPLACE,
        )


def resolve_pass(batch: Resolve, context: PassContext) -> ScreenPass:
    """Its target is only the scene that it reads. A back end draws it to an image of its own."""
    scene, features = context.read("color"), batch.features | context.draw_list.features
    uniforms: Uniforms = {"scene": scene, "texel": _texel(scene)}
    uniforms |= attributes_of(batch, "gain vignette")
    if Feature.FOOTAGE in features:
        uniforms["plate"] = (
            context.read("plate") if Feature.PLATE_TARGET in features else batch.footage
        )
    if Feature.BLOOM in features:
        uniforms["bloom"] = context.read("bloom")
    return ScreenPass("post/resolve.frag", scene, uniforms, features)
