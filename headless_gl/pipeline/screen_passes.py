"""The batches that are only fragment shaders over a target, and so are alike for both back ends."""

from collections.abc import Iterator
from functools import singledispatch
from itertools import pairwise

from msgspec.structs import replace

from fxreel.headless_gl.draw_list.batch import Batch
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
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
from fxreel.headless_gl.pipeline.user_shaders import (
    screen_levels,
    screen_uniforms,
    user_includes,
    vertex_uniforms,
)

Passes = Iterator[ScreenPass]
_OF_THE_OUTPUT = (
    Feature.DITHER
    | Feature.TRANSPARENT
    | Feature.COVERAGE_ALPHA
    | Feature.UINT16_OUTPUT
    | Feature.FLOAT_OUTPUT
)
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


def _plate_pass(batch: LoadPlate, target: RenderTarget, context: PassContext) -> ScreenPass:
    uniforms = {"footage": batch.frame, "supersample": batch.supersample}
    return ScreenPass("post/plate.frag", target, uniforms, context.draw_list.features)


@screen_passes.register
def _load_plate(batch: LoadPlate, context: PassContext) -> Passes:
    yield _plate_pass(batch, context.write("color"), context)


def _blurred(levels: list[RenderTarget]) -> Passes:
    for source, target in pairwise(levels):
        texels = {"source_texel": _texel(source), "target_texel": _texel(target)}
        yield ScreenPass(
            "post/bloom_blur.frag", target, texels | {"source": source, "weights": (1, 0)}
        )


def screen_copies(features: Feature, context: PassContext) -> Passes:
    """What has been drawn so far, for a shader that reads it."""
    levels, blend = screen_levels(features, context.draw_list.view.size, context), Blend.REPLACE
    if isinstance(plate := context.draw_list.plate, LoadPlate):
        yield _plate_pass(plate, levels[0], context)
        blend = Blend.OVER
    yield ScreenPass("post/copy.frag", levels[0], {"source": context.read("color")}, blend=blend)
    yield from _blurred(levels)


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


def _overlay_pass(
    batch: Overlay, target: RenderTarget, features: Feature, context: PassContext
) -> ScreenPass:
    own = "textures texture mask_texture center uv_rect color blend_mode intensity fisheye fill"
    uniforms = attributes_of(batch, own) | {"to_local": tuple(batch.to_local.T.ravel())}
    if batch.shading is not None:
        uniforms |= {"model": tuple(batch.model.T.ravel()), "half_size": batch.half_size}
        uniforms |= vertex_uniforms(batch.shading, batch.view, batch.view)
        uniforms |= screen_uniforms(batch.features, batch.view.size, context)
    return ScreenPass(
        "post/overlay.frag",
        target,
        uniforms,
        batch.features | features,
        blend=Blend.for_transparent(batch.features),
        box=batch.box,
        user=user_includes(batch.shading, "quad"),
    )


@screen_passes.register
def _overlay(batch: Overlay, context: PassContext) -> Passes:
    yield _overlay_pass(batch, context.write("color"), context.draw_list.features, context)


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


def _graded(batch: Resolve, context: PassContext) -> ScreenPass:
    scene, features = context.read("color"), batch.features | context.draw_list.features
    uniforms: Uniforms = {"scene": scene, "texel": _texel(scene)}
    uniforms |= attributes_of(batch, "gain vignette")
    if Feature.TONE_CURVE in features and batch.curve is not None:
        uniforms |= batch.curve._asdict()
    if Feature.FOOTAGE in features:
        uniforms["plate"] = (
            context.read("plate") if Feature.PLATE_TARGET in features else batch.footage
        )
    if Feature.BLOOM in features:
        uniforms["bloom"] = context.read("bloom")
    return ScreenPass("post/resolve.frag", scene, uniforms, features)


@screen_passes.register
def _post_shader(batch: Resolve, context: PassContext) -> Passes:
    """These come before `resolve_pass`. The shader works in sRGB, as Godot's 2D does."""
    if (shader := batch.shader) is None:
        return
    graded, levels = (
        _graded(batch, context),
        screen_levels(shader.features, shader.view.size, context),
    )
    features = graded.features & ~Feature.DITHER | Feature.BEFORE_SHADER
    yield replace(graded, target=levels[0], features=features)
    yield from _blurred(levels)
    shaded = _overlay_pass(
        shader, context.scratch("shaded", shader.view.size), NO_FEATURES, context
    )
    assert shader.shading is not None
    program = shader.shading.program
    reads_frame = "screen" in program.uses or "u_fxr_texture[0]" in program.inputs
    if (
        Feature.TRANSPARENT in features
        and reads_frame
        and shader.blend_mode == BLEND_MODES["alpha"]
    ):
        # Laid over itself, the frame would grow more opaque.
        yield replace(shaded, features=shaded.features | Feature.PREMULTIPLIED, blend=Blend.REPLACE)
        return
    yield ScreenPass("post/copy.frag", shaded.target, {"source": levels[0]})
    yield shaded


def resolve_pass(batch: Resolve, context: PassContext) -> ScreenPass:
    """Its target is only the scene that it reads. A back end draws it to an image of its own."""
    if batch.shader is None:
        return _graded(batch, context)
    scene = context.scratch("shaded", batch.shader.view.size)
    uniforms = {"scene": scene, "texel": _texel(scene), "gain": 1.0, "vignette": 0.0}
    features = batch.features & _OF_THE_OUTPUT | Feature.GRADE.when(
        Feature.FLOAT_OUTPUT in batch.features
    )
    return ScreenPass("post/resolve.frag", scene, uniforms, features)
