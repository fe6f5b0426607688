"""Accumulation, bloom, and the resolve to 8 bits."""

from functools import partial

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_rows
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.cpu.inputs import NO_IMAGE
from fxreel.headless_gl.draw_list.features import VIEW_FEATURES, Feature
from fxreel.headless_gl.draw_list.post.batches import Accumulate, BloomBlur, BloomPrefilter, Resolve
from fxreel.headless_gl.pipeline.backend import PassContext

_FOUR_TAPS = np.array([(x, y, 0.25) for y in (-0.7071, 0.7071) for x in (-0.7071, 0.7071)])
_TENT = np.array([(x, y, (2 - abs(x)) * (2 - abs(y)) / 16) for y in (-1, 0, 1) for x in (-1, 0, 1)])
_SPACES = Feature.LINEAR | Feature.DECODE_SRGB
_GRADES = Feature.GRADE | Feature.BLOOM | Feature.FILMIC | Feature.DITHER
_ALPHAS = Feature.TRANSPARENT | Feature.COVERAGE_ALPHA


@CpuBackend.draws(Accumulate, VIEW_FEATURES & ~Feature.CLIPPED)
def accumulate(batch: Accumulate, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.post import compositing

    source, target = context.read("color").host_pixels(), context.write("accumulated", batch.size)
    pixels = target.overwritten_pixels() if batch.is_first else target.host_pixels(writes=True)
    kernel, given = (
        compiled(compositing.accumulate),
        (batch.supersample, batch.weight, batch.is_first, batch.size),
    )
    parallel_rows(lambda rows: kernel(source, *given, rows, pixels), len(pixels))


@CpuBackend.draws(BloomPrefilter, _SPACES)
def prefilter(batch: BloomPrefilter, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.post import bloom

    scene, bloom_pixels = (
        context.read("color"),
        context.write("bloom", batch.size).overwritten_pixels(),
    )
    given = (
        scene.host_pixels(),
        scene.size,
        Feature.DECODE_SRGB in batch.features,
        float(batch.threshold),
    )
    kernel = compiled(bloom.prefilter)
    parallel_rows(lambda rows: kernel(*given, batch.size, rows, bloom_pixels), len(bloom_pixels))


@CpuBackend.draws(BloomBlur, Feature.LINEAR)
def blur(batch: BloomBlur, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.post import bloom

    kernel, sizes = compiled(bloom.blur), batch.sizes
    levels = [context.write("bloom").host_pixels(writes=True)]
    levels += (
        backend.scratch((height, width + -width % 4, 4), "bloom") for width, height in sizes[1:]
    )
    for step in batch.steps:
        taps = (_FOUR_TAPS if step.has_four_taps else _TENT) * (1, 1, step.gain)
        source, target = step.source, step.target
        draw = partial(
            kernel,
            levels[source],
            sizes[source],
            taps,
            step.kept,
            sizes[target],
            target=levels[target],
        )
        parallel_rows(draw, len(levels[target]))


@CpuBackend.draws(Resolve, _SPACES | _GRADES | _ALPHAS | Feature.FOOTAGE)
def resolve(batch: Resolve, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.post import resolve as kernels

    scene, features = context.read("color"), batch.features | context.draw_list.features
    bloom_pixels, bloom_size = NO_IMAGE, (1, 1)
    if Feature.BLOOM in features:
        bloom_pixels, bloom_size = context.read("bloom").host_pixels(), context.read("bloom").size
    grade = kernels.Grade(
        is_linear=bool(features & _SPACES),
        decodes=Feature.DECODE_SRGB in features,
        gain=batch.gain,
        vignette=float(batch.vignette),
        filmic=Feature.FILMIC in features,
        dither=Feature.DITHER in features,
        transparent=Feature.TRANSPARENT in features,
        coverage_alpha=Feature.COVERAGE_ALPHA in features,
    )
    pixels, kernel, (width, height) = scene.host_pixels(), compiled(kernels.resolve), scene.size
    frame = np.empty((height, width + -width % 16, 4), np.uint8)
    footage = batch.footage
    if footage is not None and footage.itemsize > 1:  # another output has 16 bits
        footage = ((footage + np.uint32(128)) // 257).astype(np.uint8)
    if footage is not None and width % 16:
        footage = np.pad(footage, ((0, 0), (0, -width % 16), (0, 0)))
    parallel_rows(
        lambda rows: kernel(
            pixels, scene.size, grade, bloom_pixels, bloom_size, rows, footage, frame
        ),
        height,
    )
    context.readbacks[batch.request] = lambda: np.ascontiguousarray(frame[:, :width])
