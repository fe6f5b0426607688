"""The texture, blend mode and tint of a material, by what is known of its shader."""

import re
from collections.abc import Container
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from fxreel.core.color import decode_srgb, encode_srgb
from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.effects.importers.unity import shader_graphs
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.images import Picture, picture_of
from fxreel.effects.importers.unity.models import is_built_in
from fxreel.effects.importers.unity.system import System
from fxreel.errors import InputError

# By file ID: the blend mode, and the colour that tints it. `_TintColor` counts twice.
_BUILT_IN_SHADERS = {
    **dict.fromkeys((200, 201), ("additive", "_TintColor")),
    **dict.fromkeys((202, 10720), ("additive", "")),
    **dict.fromkeys((203, 209), ("alpha", "_TintColor")),
    **dict.fromkeys((205, 206, 10723), ("multiply", "")),
    **dict.fromkeys((208, 10721, 10722, 10750, 10751), ("alpha", "")),
    **dict.fromkeys((10753, 10770), ("alpha", "_Color")),
    **dict.fromkeys((7, 10703, 10752, 10755), ("opaque", "_Color")),
    207: ("premultiplied", ""),
}
_STANDARD, _STANDARD_PARTICLES = (45, 46), (210, 211)
_WITHOUT_VERTEX_COLOR = *_STANDARD, 7, 10703, 10750, 10751, 10752, 10755
_STANDARD_MODES = "opaque", "alpha", "alpha", "alpha", "additive", "subtractive", "multiply"
_URP_PARTICLES = (
    "0406db5a14f94604a8c57ccfbc9f3b46",
    "b7839dad95683814aa64166edc107ae2",
    "8516d7a69675844a7a0b7095af7c46af",
)
_URP_OTHERS = "933532a4fcc9baf4fa0491de14d08ed7", "650dd9526735d5b46b79224bc6e94025"
_URP_MODES = "alpha", "alpha", "additive", "multiply"
_URP_DEFAULT_MATERIAL = "e823cd5b5d27c0f4b8256e7c12ee3e6d"
_ROUND_MATERIALS, _OPAQUE_MATERIALS = (10301, 10308), (10302, 10303)
_FACTORS = "zero", "one", "dstcolor", "srccolor", "oneminusdstcolor", "srcalpha", "oneminussrccolor"
_HDR_COLOR = re.compile(r"\[HDR\]\s*(?:\[\w+\]\s*)*(\w+)")
_BLEND_LINE = re.compile(r"^[^/\n]{0,200}?\bBlend[ \t]+(\[?\w+\]?)[ \t]*(\[?\w+\]?)", re.MULTILINE)


class Material(Struct, frozen=True):
    blend: str = "alpha"  # or opaque
    picture: Picture | None = None
    stand_in: str = "soft_disc"  # the built-in texture, if there is no picture
    tint: Floats = field(default_factory=lambda: np.ones(4))
    has_vertex_color: bool = True
    intensity: float = 1.0


def _properties(saved: Fields, key: str) -> Fields:
    """A list of single pairs; in old files, of `first` and `second`."""
    found: dict[str, Any] = {}
    for each in saved.items(key):
        is_old = "first" in each
        found |= {each["first"].text("name"): each.values.get("second")} if is_old else each.values
    return Fields(found)


def _custom_blend(system: System, shader: Fields, floats: Fields) -> tuple[str | None, str]:
    """Return the blend mode that a shader's text or its material's numbers show, and that text."""
    project, text = system.project, ""
    if path := project.guids.path_of(shader.text("guid")):
        with suppress(InputError):
            text = decode_text(read_bytes(path, limits.FILE_BYTES), path)
            project.document.files.append(path)
    system.drop(
        f"the shader {path.name if path else shader.text('guid')} is not run; a plain one stands in"
    )
    if path and path.suffix.lower() == ".shadergraph":
        return shader_graphs.blend_of(text, floats), text
    line = _BLEND_LINE.search(text)
    names = line.groups() if line else ("[_SrcBlend]", "[_DstBlend]")
    source, target = (
        dict(enumerate(_FACTORS)).get(int(floats.number(name[1:-1], -1)), "")
        if name[0] == "["
        else name.lower()
        for name in names
    )
    if target in ("one", "oneminussrccolor"):
        return "additive", text
    if source == "dstcolor" or target == "srccolor":
        return "multiply", text
    return (
        "premultiplied" if source == "one" else "alpha"
    ) if line and target != "zero" else None, text


class _Shading(NamedTuple):
    blend: str | None  # None if it is unknown
    tint: str  # a colour's name
    hdr_colors: Container[str] = ()  # which are stored as light, and not in sRGB


def _shading(system: System, shader: Fields, floats: Fields, colors: Fields) -> _Shading:
    number, guid = shader.file_id, shader.text("guid")
    if is_built_in(shader) and number in (*_STANDARD, *_STANDARD_PARTICLES):
        return _Shading(
            _STANDARD_MODES[int(floats.number("_Mode")) % len(_STANDARD_MODES)], "_Color"
        )
    if is_built_in(shader) and number in _BUILT_IN_SHADERS:
        return _Shading(*_BUILT_IN_SHADERS[number])
    if guid in (*_URP_PARTICLES, *_URP_OTHERS):
        is_clear = floats.number("_Surface") or floats.number("_AlphaClip")
        blend = _URP_MODES[int(floats.number("_Blend")) % 4] if is_clear else "opaque"
        return _Shading(blend, "_BaseColor", ["_EmissionColor"])
    custom, text = _custom_blend(system, shader, floats)
    of_graph = shader_graphs.colors_in(text)
    names = [*(n for n in ("_TintColor", "_BaseColor", "_Color") if n in text), *of_graph]
    hdr_colors = [*_HDR_COLOR.findall(text), *filter(of_graph.get, of_graph)]
    return _Shading(custom, next((n for n in names if n in colors or not of_graph), ""), hdr_colors)


def _tint(system: System, shading: _Shading, colors: Fields, emits: bool) -> tuple[Floats, float]:
    """Return it in sRGB, and the intensity that makes up what is past 1."""
    is_linear, is_doubled = system.project.blends_linearly, shading.tint == "_TintColor"

    def light(name: str, default: float) -> Floats:
        color = colors.color(name, default).clip(0)
        if is_linear and name not in shading.hdr_colors:
            color[:3] = decode_srgb(color[:3])
        return color

    tint = 2 * light(shading.tint, 0.5) if is_doubled else light(shading.tint, 1)
    if emits and not is_doubled and (emission := light("_EmissionColor", 0)[:3]).any():
        system.approximate("its material's emission is approximated by a brighter colour")
        tint[:3] += emission
    if not is_linear:
        return tint, 1.0
    peak = max(float(tint[:3].max()), 1.0)
    return np.append(encode_srgb(tint[:3] / peak), tint[3]), peak


def _texture(system: System, textures: Fields, first: str, is_known: bool) -> Material:
    names = [first, "_MainTex", "_BaseMap", *([] if is_known else textures.values)]
    slot = next((textures[n] for n in names if textures[n]["m_Texture"].file_id), None)
    if slot is None:
        return Material(stand_in="square" if is_known else "soft_disc")
    if (slot.vector("m_Scale", (1, 1)) != 1).any() or slot.vector("m_Offset", (0, 0)).any():
        system.drop("its texture's tiling and offset are dropped")
    if is_built_in(reference := slot["m_Texture"]):
        return Material(stand_in="soft_disc" if reference.file_id < 10900 else "disc")
    return Material(picture=picture_of(reference, system.project))


def _of_file(system: System, fields: Fields) -> Material:
    saved, shader = fields["m_SavedProperties"], fields["m_Shader"]
    textures, floats, colors = (
        _properties(saved, f"m_{kind}") for kind in ("TexEnvs", "Floats", "Colors")
    )
    shading = _shading(system, shader, floats, colors)
    blend, tint_name, _ = shading
    is_known = is_built_in(shader) or shader.text("guid") in (*_URP_PARTICLES, *_URP_OTHERS)
    material = _texture(system, textures, "_BaseMap" if tint_name == "_BaseColor" else "", is_known)
    if blend is None:  # an image without alpha can only have been meant as light
        is_solid = material.picture is not None and material.picture.image[..., 3].min() == 255
        blend = "additive" if is_solid else "alpha"
    if blend == "subtractive":
        system.approximate("subtractive blending is approximated by alpha blending")
    keywords = f"{fields.text('m_ShaderKeywords')} {fields.values.get('m_ValidKeywords')}"
    tint, intensity = _tint(system, shading, colors, "_EMISSION" in keywords)
    ignores_color = shader.text("guid") in _URP_OTHERS
    ignores_color |= is_built_in(shader) and shader.file_id in _WITHOUT_VERTEX_COLOR
    blend = "alpha" if blend == "subtractive" else blend
    return replace(
        material, blend=blend, tint=tint, intensity=intensity, has_vertex_color=not ignores_color
    )


def material_of(system: System, reference: Fields) -> Material:
    project, guid = system.project, reference.text("guid")
    if is_built_in(reference):
        if reference.file_id in _OPAQUE_MATERIALS:
            return Material("opaque", stand_in="square", has_vertex_color=False)
        return Material(stand_in="soft_disc" if reference.file_id in _ROUND_MATERIALS else "square")
    if embedded := reference.file_id and system.component.referred(reference):
        return _of_file(system, embedded.fields)
    path = project.guids.path_of(guid) if guid else None
    if path is not None and path.suffix.lower() == ".mat":
        try:
            found = [each for each in project.records(path).values() if each.kind == "Material"]
            return _of_file(system, Fields(found[0].fields if found else {}))
        except InputError as error:
            system.drop(str(error))
    if guid != _URP_DEFAULT_MATERIAL:
        system.drop(f"its material {guid and f'{guid} '}cannot be found; a soft disc stands in")
    return Material()
