"""Turns an emitter's particles into sprite attributes."""

import math

import numpy as np

from fxreel.compiler.gdshader.programs import Program
from fxreel.core.exact import Floats
from fxreel.effects.assets import textures
from fxreel.effects.schema.looks.material import Flipbook, Material
from fxreel.effects.schema.shot.output import Output
from fxreel.headless_gl.draw_list.attributes import (
    DEFAULTS,
    SPRITE_ATTRIBUTES,
    Columns,
    attribute,
    columns,
)
from fxreel.headless_gl.draw_list.billboards import billboard_axes, fit_to_pixels, sprite_width
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.features import Feature, layer_features
from fxreel.headless_gl.draw_list.shading import instance_custom
from fxreel.headless_gl.draw_list.shutter import MotionInterval
from fxreel.headless_gl.draw_list.textures.layers import particle_uv_transform
from fxreel.headless_gl.draw_list.textures.ramps import ramp_settings, ramp_use, styled_use
from fxreel.headless_gl.draw_list.textures.sets import TextureSet, TextureUse
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.snapshot import EmitterSnapshot

_PLACEMENT = [name for key in ("center", "right", "up", "color") for name in SPRITE_ATTRIBUTES[key]]


def _color_texture(texture: textures.Texture, material: Material) -> TextureUse:
    is_file = texture is not textures.BUILT_IN.get(texture.name)
    is_premultiplied = material.blend == "premultiplied" and is_file
    grid = material.flipbook.grid if material.flipbook else (1, 1)
    if material.six_way and not texture.computed:
        return TextureUse(texture, "lightmaps", grid, coverage=texture)
    return styled_use(texture, material, is_premultiplied, grid)


def _other_sheets(material: Material) -> dict[str, TextureUse]:
    """Return a flipbook's, by the column that names each."""
    book, first, sheets = material.flipbook, material.textures[0], {}
    if book is not None and book.motion is not None:
        sheets["vector_texture"] = TextureUse(
            book.motion, "vectors", book.grid, scale=book.motion_scale
        )
    if book is not None and book.six_way is not None and not first.computed:
        sheets["six_way_texture"] = TextureUse(book.six_way, "lightmaps", book.grid, coverage=first)
    return sheets


def _base_textures(material: Material) -> list[TextureUse]:
    if material.layers:
        return [
            TextureUse(
                material.mask or textures.BUILT_IN["square"],
                "mask",
                is_nearest=material.filter == "nearest",
            )
        ]
    return [_color_texture(texture, material) for texture in material.textures]


def _layer_textures(material: Material) -> list[TextureUse]:
    return [_color_texture(layer.texture, material) for layer in material.layers]


def textures_of(material: Material) -> list[TextureUse]:
    own = _base_textures(material) + _layer_textures(material)
    return [*own, *ramp_use(material), *_other_sheets(material).values()]


def placement(
    material: Material, particles: EmitterSnapshot, view: View, output: Output
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the centres, widths and two axes, in view space."""
    center = view.points(particles.position)
    width = sprite_width(material, particles.appearance.size, center, view)
    right, up = billboard_axes(material, particles, view, center, width)
    if output.snap or not output.antialias:
        width, right, up = fit_to_pixels(center, width, right, up, view, output)
    return center, width, right, up


def constant_columns(
    material: Material, texture_set: TextureSet, output: Output
) -> tuple[Columns, Feature]:
    """Return what stays the same for an emitter over the whole clip."""
    values = DEFAULTS | columns(
        blend_mode=BLEND_MODES[material.blend], soft=material.soft, distortion=material.distortion
    )
    features = Feature.ALIASED.when(not output.antialias)
    features |= Feature.TILTED.when(material.facing in ("upright", "fixed"))
    if material.program is not None:
        return values | columns(lit=material.is_lit_by_shader), features
    values |= columns(
        texture=[texture_set.number(use) for use in _base_textures(material)],  # to choose from
        layer_gain=math.prod(layer.gain for layer in material.layers),
        lit=material.lit,
        **{name: texture_set.number(use) for name, use in _other_sheets(material).items()},
    )
    features |= Feature.LIT.when(material.lit) | layer_features(len(material.layers))
    if (book := material.flipbook) is not None:
        features |= Feature.FLIPBOOK | Feature.FLIPBOOK_BLEND.when(book.blends)
        features |= Feature.FLIPBOOK_MOTION.when(book.motion)
        if "six_way_texture" in _other_sheets(material):
            values |= columns(lit=1, emission_scale=book.emission_scale)
            features |= Feature.SIX_WAY | Feature.LIT
    for index, use in enumerate(_layer_textures(material)):
        values[f"layer_{index}_texture"] = np.full(1, texture_set.number(use))
    if material.erosion is not None:
        values |= columns(erosion_softness=material.erosion_softness)
        features |= Feature.EROSION
    for use in ramp_use(material):
        replaces, is_smooth = ramp_settings(material)
        values |= attribute(
            "gradient_map", texture_set.number(use), replaces, is_smooth and output.antialias
        )
        features |= Feature.RAMP
    return values, features


def sprite_columns(
    material: Material,
    particles: EmitterSnapshot,
    view: View,
    motion: MotionInterval | None,
    constants: tuple[Columns, Feature],
    output: Output,
) -> tuple[Columns, Feature]:
    appearance, values, features = particles.appearance, dict(constants[0]), constants[1]
    center, width, right, up = placement(material, particles, view, output)
    values.update(zip(_PLACEMENT, (*center, width, *right, *up, *appearance.color), strict=True))
    values["intensity"] = np.maximum(appearance.now(material.intensity, "material.intensity")[0], 0)
    if material.facing != "camera" or np.count_nonzero((right[0] != 1) | (up[1] != 1)):
        features |= Feature.ROTATED
    if view.lens_radius:
        features |= Feature.DEFOCUS
    if motion is not None and not material.six_way:
        values["motion_x"], values["motion_y"] = motion.pixels_moved(particles)
        features |= Feature.MOTION_BLUR
    if material.program is not None:
        own, more = _for_shader(material, material.program, particles)
        return values | own, features | more
    if len(choices := values["texture"]) > 1:
        values["texture"] = choices[appearance.rng.integers("material.texture", len(choices))]
    if material.flipbook is not None:
        values |= _flipbook(material.flipbook, appearance)
    for index, layer in enumerate(material.layers):
        scale, shift = particle_uv_transform(layer, f"material.layers.{index}", appearance)
        values |= attribute(f"layer_{index}", *scale, *shift)
    if material.erosion is not None:
        values["erosion_amount"] = appearance.now(material.erosion, "material.erosion")[0]
    return values, features


def _for_shader(
    material: Material, program: Program, particles: EmitterSnapshot
) -> tuple[Columns, Feature]:
    """See sprite.vert. A shader that reads the flipbook's phase finds its cell by itself."""
    values, phase = Columns(), np.zeros(1)
    features = (Feature.ROTATED | Feature.TILTED).when("displacement" in program.uses)
    if (book := material.flipbook) is not None:
        cell, (across, down) = _flipbook(book, particles.appearance), book.grid
        frame = cell["row"] * across + cell["column"] + cell["frame_blend"]
        phase = (frame + 1e-3) / (book.frames or across * down)
        if "fxr_custom[2]" not in program.inputs:
            corner = cell["column"] / across, 1 - (cell["row"] + 1) / down
            values |= attribute("layer_2", *corner, 1 / across, 1 / down)
            features |= Feature.CELL_UV
    if {"fxr_custom", "fxr_instance"} & program.names:
        values |= attribute("layer_0", *instance_custom(particles.appearance, phase))
    return values | attribute("layer_1", *particles.position, 0), features


def _flipbook(flipbook: Flipbook, appearance: Appearance) -> Columns:
    across, down = flipbook.grid
    frames = flipbook.frames or across * down
    if flipbook.frame is not None:
        playhead = appearance.now(flipbook.frame, "material.flipbook.frame")[0]
    elif flipbook.fps is None:
        playhead = appearance.life * flipbook.cycles * frames
    else:
        playhead = appearance.age * flipbook.fps
    first = appearance.at_birth(flipbook.start_frame, "material.flipbook.start_frame")[0]
    playhead = playhead + first
    frame = np.floor(playhead + 1e-6)
    following = frame + 1
    if flipbook.fps is None and flipbook.frame is None:  # a life does not fade back to the first
        following = np.minimum(following, np.ceil(flipbook.cycles * frames + first) - 1)
        frame = np.minimum(frame, following)
    start = appearance.rng.integers("material.flipbook", frames) if flipbook.random_start else 0
    (row, column), (next_row, next_column) = (
        np.divmod(each % frames if flipbook.loop else each.clip(0, frames - 1), across)
        for each in (frame + start, following + start)
    )
    blend = np.clip(playhead - frame, 0, 1) if flipbook.blends else 0
    cells = attribute("cells", column, row, next_column, next_row)
    return cells | columns(frame_blend=blend, is_cell=across * down > 1)
