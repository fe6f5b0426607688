"""Writes a StandardMaterial3D as a shader, whose uniforms have the names of its properties."""

import re
from collections.abc import Iterator

from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.resources.shader_code import Code

BLEND_MODES = "blend_mix", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"
_SWITCHES = {
    "depth_test_disabled": ("no_depth_test", "flags_no_depth_test"),
    "ambient_light_disabled": ("disable_ambient_light", "flags_disable_ambient_light"),
    "shadows_disabled": ("disable_receive_shadows", "flags_do_not_receive_shadows"),
}
_UNIFORMS = {
    "vec4 albedo_color": " : source_color = vec4(1.0)",
    "vec3 emission": " : source_color",
    "vec3 backlight": " : source_color",
    "vec3 uv1_scale": " = vec3(1.0)",
    "vec3 uv1_offset": "",
    **{f"float {name}": " = 1.0" for name in ("roughness", "normal_scale", "rim")},
    **{
        f"float {name}": " = 1.0"
        for name in ("emission_energy_multiplier", "uv1_triplanar_sharpness")
    },
    **{f"float {name}": " = 1.0" for name in ("proximity_fade_distance",)},
    **{
        f"float {name}": " = 0.5"
        for name in ("metallic_specular", "rim_tint", "alpha_scissor_threshold")
    },
    **{f"float {name}": "" for name in ("metallic", "grow_amount", "distance_fade_min_distance")},
    "float distance_fade_max_distance": " = 10.0",
    "float refraction_scale": " = 0.05",
    "sampler2D screen": " : hint_screen_texture",
    "sampler2D depth": " : hint_depth_texture",
}
_TEXTURES = {
    **dict.fromkeys(("albedo_texture", "emission_texture"), "source_color"),
    "normal_texture": "hint_normal",
    **dict.fromkeys(
        ("metallic_texture", "roughness_texture", "ao_texture", "orm_texture"), "hint_default_white"
    ),
}
_CAMERA = "mat3(INV_VIEW_MATRIX)"
_BILLBOARDS = {
    1: [f"mat3 axes = {_CAMERA};"],
    2: [
        "vec3 side = normalize(vec3(INV_VIEW_MATRIX[2].z, 0.0, 1e-6 - INV_VIEW_MATRIX[2].x));",
        "mat3 axes = mat3(side, vec3(0.0, 1.0, 0.0), vec3(-side.z, 0.0, side.x));",
    ],
    3: [
        "vec2 roll = vec2(cos(INSTANCE_CUSTOM.x), sin(INSTANCE_CUSTOM.x));",
        f"mat3 axes = {_CAMERA} * mat3(mat2(vec2(roll.x, -roll.y), roll.yx));",
    ],
}
_TRIPLANAR = """varying vec3 place, weights;

vec4 triplanar(sampler2D image) {
    vec4 sum = texture(image, place.xy) * weights.z + texture(image, place.xz) * weights.y;
    return sum + texture(image, place.zy * vec2(-1.0, 1.0)) * weights.x;
}
"""


def blend_mode(material: Resource) -> int:
    return int(material.number("blend_mode", 0, "params_blend_mode")) % len(BLEND_MODES)


def billboard_mode(material: Resource) -> int:
    return int(material.number("billboard_mode", 0, "params_billboard_mode"))


def keeps_scale(material: Resource) -> bool:
    is_old_particle = billboard_mode(material) == 3 and material.version < 4
    return material.flag("billboard_keep_scale", "params_billboard_keep_scale") or is_old_particle


def is_shaded(material: Resource) -> bool:
    return bool(material.number("shading_mode", 1)) and not material.flag("flags_unshaded")


def is_cut_out(material: Resource) -> bool:
    return material.number("transparency") in (2, 3) or material.flag("params_use_alpha_scissor")


def priority(material: Resource) -> int:
    return int(min(max(material.number("render_priority"), -128), 127))


def sheet_grid(material: Resource) -> list[int]:
    return [max(int(material.number(f"particles_anim_{n}_frames", 1)), 1) for n in "hv"]


def is_nearest(material: Resource) -> bool:
    return material.number("texture_filter", 3) % 2 == 0


def fades_near_solids(material: Resource) -> bool:
    return material.flag("proximity_fade_enabled", "proximity_fade_enable")


def uses_alpha(material: Resource) -> bool:
    is_clear = material.flag("transparency", "flags_transparent") or is_cut_out(material)
    return is_clear or fades_near_solids(material) or material.flag("distance_fade_mode")


def _modes(material: Resource) -> Iterator[str]:
    yield BLEND_MODES[blend_mode(material)]
    yield ("cull_back", "cull_front", "cull_disabled")[
        int(material.number("cull_mode", 0, "params_cull_mode")) % 3
    ]
    yield from (mode for mode, keys in _SWITCHES.items() if material.flag(*keys))
    if not is_shaded(material):
        yield "unshaded"
        return
    is_old = material.version < 4  # which had more of each, before the same last ones
    diffuse = ["burley", "lambert", "lambert_wrap", *["burley"] * is_old, "toon"]
    specular = [*["schlick_ggx"] * (1 + 2 * is_old), "toon", "disabled"]
    for term, names in (("diffuse", diffuse), ("specular", specular)):
        mode = int(material.number(f"{term}_mode", 0, f"params_{term}_mode"))
        yield f"{term}_{names[mode % len(names)]}"


def _sheet(material: Resource) -> Iterator[str]:
    across, down = sheet_grid(material)
    count, loops = across * down, material.flag("particles_anim_loop")
    if count > 1:
        yield f"float cell = floor(INSTANCE_CUSTOM.z * {count}.0);"
        yield (
            f"cell = mod(cell, {count}.0);" if loops else f"cell = clamp(cell, 0.0, {count - 1}.0);"
        )
        corner = f"vec2(mod(cell, {across}.0), floor((cell + 0.5) / {across}.0))"
        yield f"UV = (UV + {corner}) / vec2({across}.0, {down}.0);"


def _vertex(material: Resource, is_on_trail: bool) -> Iterator[str]:
    if material.flag("vertex_color_is_srgb"):
        yield "vec3 decoded = pow((COLOR.rgb + 0.055) / 1.055, vec3(2.4));"
        yield "COLOR.rgb = mix(decoded, COLOR.rgb / 12.92, lessThan(COLOR.rgb, vec3(0.04045)));"
    if material.flag("uv1_triplanar"):
        is_in_world = material.flag("uv1_world_triplanar", "flags_world_triplanar")
        space = "MODEL_MATRIX" if is_in_world else "mat4(1.0)"
        yield f"place = ({space} * vec4(VERTEX, 1.0)).xyz * uv1_scale + uv1_offset;"
        yield "place.y = -place.y;"
        yield f"weights = abs(normalize(mat3({space}) * NORMAL)) + 1e-6;"
        yield "weights = pow(weights, vec3(uv1_triplanar_sharpness));"
        yield "weights /= weights.x + weights.y + weights.z;"
    elif {"uv1_scale", "uv1_offset"} & {*material.values} or material.is_animated(
        "uv1_scale", "uv1_offset"
    ):
        yield "UV = UV * uv1_scale.xy + uv1_offset.xy;"
    if material.flag("grow", "params_grow"):
        yield "VERTEX += NORMAL * grow_amount;"
    if (mode := billboard_mode(material)) in _BILLBOARDS and not is_on_trail:
        yield from _BILLBOARDS[mode]
        if keeps_scale(material):
            yield from (f"axes[{n}] *= length(MODEL_MATRIX[{n}].xyz);" for n in range(3))
        yield "mat4 placed = mat4(axes);"
        yield "placed[3] = MODEL_MATRIX[3];"
        yield "MODELVIEW_MATRIX = VIEW_MATRIX * placed;"
        yield "MODELVIEW_NORMAL_MATRIX = mat3(MODELVIEW_MATRIX);"
    yield from _sheet(material) if mode == 3 else ()


def _texel(material: Resource, key: str) -> str | None:
    if material.resource(key) is None:
        return None
    return f"triplanar({key})" if material.flag("uv1_triplanar") else f"texture({key}, UV)"


def _channel(material: Resource, name: str, of_orm: str) -> str:
    if orm := _texel(material, "orm_texture"):
        return f"{orm}.{of_orm}"
    texel, factor = _texel(material, f"{name}_texture"), "1.0" if name == "ao" else name
    channel = "rgbag"[int(material.number(f"{name}_texture_channel")) % 5]
    return f"{factor} * {texel}.{channel}" if texel else factor


def _lighting(material: Resource) -> Iterator[str]:
    yield f"METALLIC = {_channel(material, 'metallic', 'b')};"
    yield f"ROUGHNESS = {_channel(material, 'roughness', 'g')};"
    yield "SPECULAR = metallic_specular;"
    if material.flag("emission_enabled"):
        texel, sign = _texel(material, "emission_texture"), "+*"[material.flag("emission_operator")]
        other = f"{texel}.rgb" if texel else "0.0"
        yield f"EMISSION = (emission {sign} {other}) * emission_energy_multiplier;"
    if material.flag("normal_enabled") and (texel := _texel(material, "normal_texture")):
        yield f"NORMAL_MAP = {texel}.rgb;"
        yield "NORMAL_MAP_DEPTH = normal_scale;"
    if material.flag("rim_enabled"):
        yield "RIM = rim;"
        yield "RIM_TINT = rim_tint;"
    if material.flag("backlight_enabled"):
        yield "BACKLIGHT = backlight;"
    if material.flag("ao_enabled"):
        yield f"AO = {_channel(material, 'ao', 'r')};"


def _fragment(material: Resource) -> Iterator[str]:
    tint = "COLOR" if material.flag("vertex_color_use_as_albedo") else None
    factors = filter(None, ("albedo_color", _texel(material, "albedo_texture"), tint))
    yield f"vec4 albedo = {' * '.join(factors)};"
    yield "ALBEDO = albedo.rgb;"
    yield from _lighting(material) if is_shaded(material) else ()
    if material.flag("refraction_enabled") and is_shaded(material):
        yield "vec2 bent = SCREEN_UV - NORMAL.xy * refraction_scale;"
        yield "EMISSION += textureLod(screen, bent, 8.0 * ROUGHNESS).rgb * (1.0 - albedo.a);"
        yield "ALBEDO *= albedo.a;"
    elif uses_alpha(material):
        yield "ALPHA = albedo.a;"
    if is_cut_out(material):
        yield "ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;"
    if fades_near_solids(material):
        yield "vec4 solid = vec4(0.0, 0.0, texture(depth, SCREEN_UV).r, 1.0);"
        yield "solid = INV_PROJECTION_MATRIX * solid;"
        yield "ALPHA *= smoothstep(0.0, proximity_fade_distance, VERTEX.z - solid.z / solid.w);"
    if material.flag("distance_fade_mode"):
        ends = "distance_fade_min_distance, distance_fade_max_distance"
        yield f"ALPHA *= smoothstep({ends}, length(VERTEX));"


def standard_code(material: Resource, is_on_trail: bool = False) -> Code:
    stages = {"vertex": [*_vertex(material, is_on_trail)], "fragment": [*_fragment(material)]}
    functions = _TRIPLANAR * material.flag("uv1_triplanar") + "".join(
        f"\nvoid {name}() {{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"
        for name, lines in stages.items()
        if lines
    )
    sampling = ", filter_nearest" * is_nearest(material)
    sampling += ", repeat_disable" * (not material.flag("texture_repeat", default=True))
    known = _UNIFORMS | {f"sampler2D {k}": f" : {hint}{sampling}" for k, hint in _TEXTURES.items()}
    words = {*re.findall(r"\w+", functions)}
    uniforms = (
        f"uniform {head}{rest};\n" for head, rest in known.items() if head.split()[1] in words
    )
    head = f"shader_type spatial;\nrender_mode {', '.join(_modes(material))};\n\n"
    return Code("material", head + "".join(uniforms) + functions)
