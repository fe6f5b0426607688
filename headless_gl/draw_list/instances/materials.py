"""What stays the same about a mesh from frame to frame: its vertex arrays and its materials."""

import math
from functools import cached_property, partial

import numpy as np
from msgspec import Struct

from fxreel.core.exact import dot, length, normalize
from fxreel.effects.assets.models.model import REPEAT, Model, Part, face_normals
from fxreel.effects.assets.models.tangents import corner_tangents
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.mesh import Surface
from fxreel.headless_gl.draw_list.attributes import Packed, pack
from fxreel.headless_gl.draw_list.features import Feature, layer_features
from fxreel.headless_gl.draw_list.shading import ShaderMaterial
from fxreel.headless_gl.draw_list.textures.sets import TextureSet, TextureUse
from fxreel.headless_gl.draw_list.textures.shapes import WHITE

MeshKey = tuple[str, str]  # the effect's section, and the name in it


class Submesh(Struct, frozen=True):
    """The triangles that share a material."""

    part: Part
    features: Feature
    textures: TextureSet
    layer_textures: tuple[float, ...] = (WHITE,) * 4  # a lone texture is the first
    mask_texture: float = WHITE
    emissive_texture: float = WHITE
    normal_texture: float = WHITE
    wrap: tuple[float, ...] = (0.0, 0.0)  # the modes along u and v
    gain: float = 1.0
    alpha_cutoff: float = 0.0
    metallic: float = 0.0
    roughness: float = 1.0


def _shaded_submesh(
    surface: Surface, part: Part, shared: Feature, shader: ShaderMaterial
) -> Submesh:
    modes, is_opaque = shader.program.modes, surface.blend == "opaque"
    shows_both = "cull_disabled" in modes or not shader.program.is_spatial
    shows_both = shows_both if surface.double_sided is None else surface.double_sided
    features = (
        Feature.OPAQUE.when(is_opaque)
        | Feature.ALPHA_TEST.when(is_opaque and "discard" in shader.program.uses)
        | Feature.ONE_SIDED.when(not shows_both)
        | Feature.CULL_FRONT.when(not shows_both and "cull_front" in modes)
        | Feature.SAMPLE_SHADING.when("edges" in shader.program.uses)
        | Feature.RIM.when(surface.rim)
        | Feature.WIREFRAME.when(surface.wire_width)
    )
    return Submesh(part, shared | features | shader.features, shader.textures, alpha_cutoff=0.5)


def _submesh(surface: Surface, part: Part, shared: Feature, is_double_sided: bool) -> Submesh:
    own, emissive_map, normal_map = (
        surface.model.textures[index] if index >= 0 else None
        for index in (part.image, part.emissive_image, part.normal_image)
    )
    base, is_opaque = None if surface.layers else surface.texture or own, surface.blend == "opaque"
    use = partial(TextureUse, texture_alpha=surface.texture_alpha)
    layers = [use(layer.texture) for layer in surface.layers]
    if base is own and own:  # a model's opaque material may keep anything in its alpha
        ignores_alpha = part.alpha_mode == "opaque" or (is_opaque and not part.cutoff)
        layers = [use(own, "opaque" if ignores_alpha else "straight", is_nearest=part.nearest)]
    elif base:
        layers = [use(base)]
    masks = [TextureUse(surface.mask, "mask")] if surface.mask else []
    emissive_maps = (
        [TextureUse(emissive_map, "opaque", is_nearest=part.nearest)] if emissive_map else []
    )
    is_lit = surface.is_lit and (surface.lit or not part.unlit)
    has_normal_map = normal_map and is_lit and not surface.layers
    normal_maps = [TextureUse(normal_map, "raw")] if normal_map and has_normal_map else []
    textures = TextureSet(layers + masks + emissive_maps + normal_maps, linear=True)
    has_own_images = textures.images and not (surface.layers or surface.texture)
    wrap = tuple(map(float, part.wrap)) if has_own_images else (0.0, 0.0)
    cutoff = part.cutoff or (0.5 if masks else 0.0)
    features = (
        Feature.TEXTURE.when(base)
        | Feature.MASK.when(masks)
        | Feature.OPAQUE.when(is_opaque)
        | Feature.ALPHA_TEST.when(cutoff and is_opaque)
        | Feature.LIT.when(is_lit)
        | Feature.NORMAL_MAP.when(normal_maps)
        | Feature.ONE_SIDED.when(not is_double_sided)
        | Feature.WRAPPED.when(any(wrap))
        | Feature.EMISSIVE_MAP.when(emissive_maps)
        | Feature.RIM.when(surface.rim)
        | Feature.WIREFRAME.when(surface.wireframe)
    )
    return Submesh(
        part,
        shared | features | textures.features | layer_features(len(surface.layers)),
        textures,
        layer_textures=(*map(textures.number, layers), *[WHITE] * 4)[:4],
        mask_texture=textures.number(masks[0]) if masks else WHITE,
        emissive_texture=textures.number(emissive_maps[0]) if emissive_maps else WHITE,
        normal_texture=textures.number(normal_maps[0]) if normal_maps else WHITE,
        wrap=wrap,
        gain=math.prod(layer.gain for layer in surface.layers),
        alpha_cutoff=cutoff,
        metallic=part.metallic if surface.metallic is None else surface.metallic,
        roughness=part.roughness if surface.roughness is None else surface.roughness,
    )


def _wire_barycentrics(model: Model) -> Packed:
    """Return barycentric coordinates, raised along edges that only split a flat quad."""
    vertices, triangles = model.rest_vertices, model.triangles
    ends = np.sort([np.roll(triangles, 1, axis=0), np.roll(triangles, 2, axis=0)], axis=0)
    spans = length(vertices[:, ends[0]] - vertices[:, ends[1]])  # of the edge opposite each corner
    faces, longest = np.arange(triangles.shape[1]), spans.argmax(axis=0)
    edges = ends[0, longest, faces].astype(np.int64) * vertices.shape[1] + ends[1, longest, faces]
    order, normals = np.argsort(edges, kind="stable"), normalize(face_normals(vertices, triangles))
    first, second = order[:-1], order[1:]
    split = (edges[first] == edges[second]) & (dot(normals[:, first], normals[:, second]) > 0.999)
    coordinates = np.tile(np.eye(3, dtype=np.float32), (len(faces), 1, 1))
    for face in (first[split], second[split]):
        coordinates[face, :, longest[face]] = 1
    return coordinates.reshape(-1, 3)


class Mesh(Struct, frozen=True, eq=False, dict=True):
    """Nothing is worked out until it is drawn."""

    surface: Surface
    features: Feature  # that all of its parts have
    parts: tuple[Part, ...]
    shows_back: bool  # even of the parts that have one side
    shader: ShaderMaterial | None = None

    @cached_property
    def vertex_arrays(self) -> dict[str, Packed]:
        """Three rows for each triangle, before skinning."""
        model, corners = self.surface.model, self.surface.model.corner_looks
        arrays = {"position": pack(*model.vertices[:, model.corners]), "normal": pack(*corners[:3])}
        arrays |= {"uv": pack(*corners[3:5]), "color": pack(*corners[5:])}
        if any(
            each.features & (Feature.NORMAL_MAP | Feature.USER_SHADER) for each in self.submeshes
        ):
            *tangents, signs = corner_tangents(model)
            arrays["tangent"] = pack(*tangents, signs * (model.corners + 1))
        if self.surface.wire_width:
            arrays["barycentric"] = _wire_barycentrics(model)
        return arrays

    @cached_property
    def submeshes(self) -> list[Submesh]:
        surface = self.surface
        if Feature.HOLDOUT in self.features:
            features = self.features | Feature.ONE_SIDED.when(not self.shows_back)
            return [Submesh(part, features, TextureSet([], linear=True)) for part in self.parts]
        if self.shader is not None:
            return [_shaded_submesh(surface, e, self.features, self.shader) for e in self.parts]
        return [
            _submesh(
                surface,
                part,
                self.features,
                self.shows_back or not (part.one_sided or surface.double_sided is False),
            )
            for part in self.parts
        ]


def _is_see_through(model: Model, part: Part) -> bool:
    """Exporters often mark a material BLEND that is opaque all over."""
    if part.alpha_mode != "blend":
        return False
    corners = model.corner_looks[8, 3 * part.first : 3 * (part.first + part.count)]
    return bool(
        min(part.color[3], corners.min(initial=1)) < 1
        or (part.image >= 0 and model.textures[part.image].pixels()[..., 3].min() < 1)
    )


def _split_by_blending(surface: Surface, shared: Feature, effect: Effect) -> list[Mesh]:
    """A model's own blended parts are drawn as a second mesh, after the opaque ones."""
    parts, shows_back = surface.model.parts, surface.double_sided
    if surface.is_holdout:
        casts = surface.cast_shadow and "cast_shadow" in surface.model_fields_set
        shared |= Feature.HOLDOUT | Feature.OPAQUE
        shared |= (Feature.SHADOW_CATCHER | Feature.LIT).when(surface.blend == "shadow")
        solid = surface.model_copy(update={"blend": "opaque", "cast_shadow": casts})
        return [Mesh(solid, shared, parts, shows_back is not False)]
    if surface.shader is not None:
        own = surface.model.textures[parts[0].image] if parts[0].image >= 0 else None
        repeats = surface.texture is not None or parts[0].wrap[0] == REPEAT
        is_nearest = surface.texture is None and parts[0].nearest
        shader = ShaderMaterial(surface, effect, surface.texture or own, repeats, is_nearest)
        return [Mesh(surface, shared, parts, True, shader)]
    if shows_back is None:
        shows_back = surface.blend != "opaque" or bool(surface.wireframe)
    if "blend" in surface.model_fields_set:
        return [Mesh(surface, shared, parts, shows_back)]
    blended = tuple(part for part in parts if _is_see_through(surface.model, part))
    opaque = tuple(part for part in parts if part not in blended)
    return [
        Mesh(surface.model_copy(update={"blend": blend}), shared, some, shows_back)
        for blend, some in (("opaque", opaque), ("alpha", blended))
        if some
    ]


def meshes_of(effect: Effect) -> dict[MeshKey, list[Mesh]]:
    shared = Feature.SAMPLE_SHADING.when(effect.output.shading == "sample")
    surfaces: dict[MeshKey, Surface] = {("meshes", n): mesh for n, mesh in effect.meshes.items()}
    surfaces |= {("emitters", n): e.mesh for n, e in effect.emitters.items() if e.mesh}
    return {key: _split_by_blending(surface, shared, effect) for key, surface in surfaces.items()}
