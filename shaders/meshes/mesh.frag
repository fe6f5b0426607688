// Meshes are drawn at twice the frame's size. Their textures are in linear light.
#include "shaders/common/color.glsl"
#include "shaders/common/view.glsl"
#include "shaders/common/shapes.glsl"
#include "shaders/common/textures.glsl"
#include "shaders/common/data.glsl"
#if defined(LIT) && defined(SHADOW_CATCHER)
vec3 catcher_normal;
vec3 brdf(vec3 L) {
    return vec3(max(dot(catcher_normal, L), 0.0));
}
#elif defined(LIT) && !defined(USER_SHADER)
#include "shaders/lights/brdf.glsl"
#endif
#if defined(LIT) && !defined(USER_SHADER)
#include "shaders/lights/lighting.glsl"
#endif

#define VARYING(type, name) in type name;
#define FLAT(type, name) flat in type name;
#include "varyings.glsl"
#include <user_fragment>

uniform vec4 u_base_color;
uniform vec3 u_emissive;
uniform float u_metallic, u_roughness;
uniform vec4 u_uv_transform;  // scale and shift
uniform vec4 u_layer_textures;
uniform float u_mask_texture, u_emissive_texture, u_layer_gain;
uniform float u_normal_texture, u_normal_scale;
uniform vec2 u_wrap;  // repeat (0), clamp (1) or mirror (2) along u and v
uniform vec3 u_rim_light;
uniform float u_rim_power, u_rim_fade;
uniform float u_intensity, u_alpha_cutoff, u_wire_half_width;
uniform float u_coverage;  // 0 if additive
uniform float u_facing;    // draw only front faces (1), only back faces (-1), or both (0)
uniform sampler2D u_scene_depth;

layout(location = 0) out vec4 o_color;
#ifdef OPAQUE
layout(location = 1) out float o_depth;
#endif

vec4 texel_at(float source, vec2 uv, vec2 wrap) {
    vec2 rate = max(sqrt(dFdx(uv) * dFdx(uv) + dFdy(uv) * dFdy(uv)), 1e-9);
    return sample_texture(source, uv, rate, true, wrap);
}

vec4 layer_texel(int layer, vec2 uv) {
#ifdef LAYER_0
    uv = uv * v_layers[layer].xy + v_layers[layer].zw;
#endif
    return texel_at(u_layer_textures[layer], uv, u_wrap);
}

// Towards a pole, u runs ever faster, and the mip level that it asks for would blur v too.
vec4 mask_at(vec2 uv) {
    vec2 rate = max(sqrt(dFdx(uv) * dFdx(uv) + dFdy(uv) * dFdy(uv)), 1e-9);
    rate.x = min(rate.x, 4.0 * rate.y);
    // Kept off the border, where a procedural shape would show its other side.
    return sample_texture(u_mask_texture, clamp(uv, 0.004, 0.996), rate, false);
}

// Return colour and straight alpha.
vec4 sample_material(vec2 uv) {
    vec4 texel = vec4(1.0);
#if defined(TEXTURE) || defined(LAYER_0)
    texel = layer_texel(0, uv);
#endif
#ifdef LAYER_1
    texel *= layer_texel(1, uv);
#endif
#ifdef LAYER_2
    texel *= layer_texel(2, uv);
#endif
#ifdef LAYER_3
    texel *= layer_texel(3, uv);
#endif
#ifdef MASK
    texel *= mask_at(v_uv);
#endif
#if defined(OPAQUE) && !defined(ALPHA_TEST)
    return vec4(texel.rgb * u_layer_gain, 1.0);  // what is clear is dark
#else
    return vec4(texel.rgb / max(texel.a, 1e-6), texel.a) * u_layer_gain;
#endif
}

#ifdef NORMAL_MAP
// The map is in tangent space, with green up, as glTF has it.
vec3 mapped_normal(vec2 uv) {
    vec3 map = (texel_at(u_normal_texture, uv, u_wrap).rgb * 2.0 - 1.0) * vec3(u_normal_scale, u_normal_scale, 1.0);
    vec3 normal = normalize(v_normal), tangent = normalize(v_tangent.xyz - normal * dot(normal, v_tangent.xyz) + 1e-18);
    return normalize(mat3(tangent, cross(normal, tangent) * v_tangent.w, normal) * map + 1e-18);
}
#endif

// The share of its light that a shadow takes from a white surface.
float caught_shadow(vec3 normal) {
#if defined(SHADOW_CATCHER) && (defined(SHADOW) || defined(SMOKE_SHADOW))
    const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);
    catcher_normal = normal;
    float lost = dot(light_at(0).color * brdf(-light_at(0).axis), LUMINANCE) * (1.0 - sunlight(v_point, normal));
    if (!SOME(lost > 0.0)) return 0.0;
    float share = min(lost / max(dot(u_ambient + direct_light(v_point, 1.0, 0.0), LUMINANCE), 1e-9), 1.0);
#ifndef LINEAR
    share = 1.0 - pow(max(1.0 - share, 1e-9), 1.0 / 2.2);
#endif
    return share;
#else
    return 0.0;
#endif
}

void main() {
    vec3 V = to_eye(v_point);
    vec3 face_normal = cross(dFdx(v_point), dFdy(v_point));
    float facing = dot(v_normal, face_normal) * sign(dot(face_normal, V)) < 0.0 ? -1.0 : 1.0;
    vec3 normal = normalize(v_normal) * facing;
    vec2 uv = v_uv * u_uv_transform.xy + u_uv_transform.zw;
#ifdef USER_SHADER
    fxr_is_front = gl_FrontFacing != (v_handedness < 0.0);
    vec4 color = user_color(v_point, face_normal, 2.0 * floor(0.5 * gl_FragCoord.xy) + 1.0, uv, slopes_of(uv));
    color.rgb = shader_to_linear(color.rgb);
    normal = user_normal(normal);
    vec3 emissive = vec3(0.0);
#else
    vec4 texel = sample_material(uv);
    vec3 emissive = u_emissive;
#ifdef EMISSIVE_MAP
    emissive *= texel_at(u_emissive_texture, uv, u_wrap).rgb;
#endif
    vec4 color = vec4(texel.rgb, min(texel.a, 1.0)) * v_color * u_base_color;
#endif
    vec3 receiver = normal;
#ifdef NORMAL_MAP
    normal = mapped_normal(uv) * facing;
#endif

    bool hidden = dot(u_clip_plane, vec4(v_point, 1.0)) < 0.0 || facing == -u_facing;
#if defined(CULL_FRONT)
    hidden = hidden || fxr_is_front;
#elif defined(ONE_SIDED)
    hidden = hidden || gl_FrontFacing == (v_handedness < 0.0);
#endif
#ifdef ALPHA_TEST
    hidden = hidden || color.a < u_alpha_cutoff;
#endif
#ifdef WIREFRAME
    vec3 across = dFdx(v_barycentric), down = dFdy(v_barycentric);
    vec3 pixels = v_barycentric / sqrt(across * across + down * down + 1e-20);
    float wire = clamp(u_wire_half_width + 0.5 - min(pixels.x, min(pixels.y, pixels.z)), 0.0, 1.0);
#ifdef OPAQUE
    hidden = hidden || wire < 0.5;
#else
    color.a *= wire;
#endif
#endif
#if defined(OCCLUDED) && !defined(NO_DEPTH_TEST)
    ivec2 position = ivec2(gl_FragCoord.xy);
    float nearest = texelFetch(u_scene_depth, position / 2, 0)[position.y % 2 * 2 + position.x % 2];
    hidden = hidden || v_point.z > nearest * 1.0001;
#endif
#if defined(CLIPPED) || defined(ALPHA_TEST) || defined(WIREFRAME) || defined(OCCLUDED) || defined(ONE_SIDED)
    if (hidden) discard;
#endif
#if !defined(OPAQUE) && !defined(PREMULTIPLIED)
    if (!SOME(color.a != 0.0)) discard;
#endif

    vec3 light = color.rgb;
#if defined(LIT) && !defined(USER_SHADER) && !defined(HOLDOUT)
    vec3 f0 = mix(vec3(0.04), color.rgb, u_metallic);
    surface = Surface(0.99 * color.rgb * (1.0 - u_metallic), f0, u_roughness, normal, V);
    float sun = sunlight(v_point, receiver, dot(normal, -light_at(0).axis) > 0.0);
    light = u_ambient * color.rgb + direct_light(v_point, sun, 0.0);
#endif
    light = (light + emissive) * u_intensity;
#ifdef RIM
    float rim = pow(max(1.0 - abs(dot(normal, V)), 1e-6), u_rim_power);
    light += u_rim_light * rim;
    color.a *= mix(1.0, u_rim_fade > 0.0 ? rim : 1.0 - rim, abs(u_rim_fade));
#endif
#ifndef LINEAR
    light = linear_to_srgb(light);
#endif

#if defined(SILHOUETTE) && defined(OPAQUE)
    o_color = vec4(1.0);
#elif defined(SILHOUETTE)
    o_color = vec4(clamp(8.0 * color.a, 0.0, 1.0));
#elif defined(HOLDOUT)
    o_color = vec4(0.0, 0.0, 0.0, caught_shadow(normal));
    o_depth = v_point.z;
#elif defined(OPAQUE)
    o_color = vec4(light, 1.0);
    o_depth = v_point.z;
#elif defined(USER_SHADER)
    o_color = vec4(weighted(light, color.a), u_coverage * color.a);
#else
    o_color = vec4(light, u_coverage) * color.a;
#endif
#if defined(MOTION_LAYER)
    vec2 moved = v_later.z > 1e-6 ? v_later.xy / v_later.z - 0.5 * gl_FragCoord.xy : vec2(0.0);
    o_color = as_data(o_color, v_point, normal, vec3(moved, 0.0));
#elif defined(DATA)
    o_color = as_data(o_color, v_point, normal, vec3(1.0));
#endif
}
