"""The words of the language that are no variables, and what of it is not supported."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OF_BOTH = "unshaded skip_vertex_transform world_vertex_coords"
_BLENDS = "blend_mix blend_add blend_sub blend_mul blend_premul_alpha"
# Of each group, a shader may name one.
MODES = {
    "spatial": (
        _words(_BLENDS),
        _words("cull_back cull_front cull_disabled"),
        _words("depth_draw_opaque depth_draw_always depth_draw_never"),
        _words("depth_test_default depth_test_disabled"),
        _words("diffuse_lambert diffuse_lambert_wrap diffuse_burley diffuse_toon"),
        _words("specular_schlick_ggx specular_toon specular_disabled"),
        *map(_words, f"{_OF_BOTH} shadows_disabled ambient_light_disabled fog_disabled".split()),
        *map(_words, ("wireframe", "ensure_correct_normals", "particle_trails")),
        *map(_words, ("depth_prepass_alpha", "vertex_lighting")),
    ),
    "canvas_item": (_words(_BLENDS), *map(_words, _OF_BOTH.split())),
}

VALUE_HINTS = _words("source_color color_conversion_disabled hint_range hint_enum instance_index")
SAMPLER_HINTS = _words(
    """source_color hint_screen_texture hint_depth_texture hint_normal hint_anisotropy
    hint_default_white hint_default_black hint_default_transparent repeat_enable repeat_disable
    hint_roughness_r hint_roughness_g hint_roughness_b hint_roughness_a hint_roughness_gray
    hint_roughness_normal filter_nearest filter_nearest_mipmap filter_nearest_mipmap_anisotropic
    filter_linear filter_linear_mipmap filter_linear_mipmap_anisotropic"""
)

UNSUPPORTED = _words(
    """particles sky fog
    alpha_to_coverage alpha_to_coverage_and_one shadow_to_opacity sss_mode_skin light_only
    debug_shadow_splits depth_test_inverted blend_disabled hint_normal_roughness_texture
    isampler2D usampler2D sampler2DArray isampler2DArray usampler2DArray sampler3D isampler3D
    usampler3D samplerCube samplerCubeArray samplerExternalOES
    textureGather textureQueryLod textureQueryLevels texture_sdf texture_sdf_normal
    sdf_to_screen_uv screen_uv_to_sdf frexp ldexp bitCount findLSB findMSB bitfieldExtract
    bitfieldInsert bitfieldReverse uaddCarry usubBorrow umulExtended imulExtended
    packHalf2x16 packUnorm2x16 packSnorm2x16 packUnorm4x8 packSnorm4x8
    unpackHalf2x16 unpackUnorm2x16 unpackSnorm2x16 unpackUnorm4x8 unpackSnorm4x8
    DEPTH POINT_SIZE POINT_COORD LIGHT_VERTEX BONE_INDICES BONE_WEIGHTS Z_CLIP_SCALE
    CUSTOM0 CUSTOM1 CUSTOM2 CUSTOM3 CAMERA_VISIBLE_LAYERS IN_SHADOW_PASS BENT_NORMAL_MAP
    ALPHA_HASH_SCALE ALPHA_ANTIALIASING_EDGE ALPHA_TEXTURE_COORDINATE CLEARCOAT
    CLEARCOAT_ROUGHNESS ANISOTROPY ANISOTROPY_FLOW SSS_STRENGTH SSS_TRANSMITTANCE_COLOR
    SSS_TRANSMITTANCE_DEPTH SSS_TRANSMITTANCE_BOOST FOG RADIANCE IRRADIANCE
    NORMAL_TEXTURE SPECULAR_SHININESS SPECULAR_SHININESS_TEXTURE SHADOW_VERTEX REGION_RECT"""
)
# Godot 3's words, and what stands for each now.
RENAMED = {
    "hint_color": "source_color",
    "hint_albedo": "source_color",
    "hint_white": "hint_default_white",
    "hint_black": "hint_default_black",
    "hint_black_albedo": "source_color, hint_default_black",
    "depth_test_disable": "depth_test_disabled",
    "depth_draw_alpha_prepass": "depth_prepass_alpha",
    "WORLD_MATRIX": "MODEL_MATRIX",
    "CAMERA_MATRIX": "INV_VIEW_MATRIX",
    "INV_CAMERA_MATRIX": "VIEW_MATRIX",
    "NORMALMAP": "NORMAL_MAP",
    "NORMALMAP_DEPTH": "NORMAL_MAP_DEPTH",
    "ALPHA_SCISSOR": "ALPHA_SCISSOR_THRESHOLD",
    "TRANSMISSION": "BACKLIGHT",
    "SCREEN_TEXTURE": "a sampler2D uniform with hint_screen_texture",
    "DEPTH_TEXTURE": "a sampler2D uniform with hint_depth_texture",
}


def refusal(word: str) -> str | None:
    """Say why a word of Godot's is not taken."""
    if word in RENAMED:
        return f"{word} is Godot 3's; use {RENAMED[word]}"
    return f"{word} is not supported; do without it" if word in UNSUPPORTED else None
