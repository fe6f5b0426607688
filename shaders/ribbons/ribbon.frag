#include "shaders/common/color.glsl"
#include "shaders/common/view.glsl"
#include "shaders/common/shapes.glsl"
#include "shaders/common/textures.glsl"
#include "shaders/common/ramp.glsl"
#include "shaders/common/blend.glsl"
#include "shaders/common/occlusion.glsl"
#include "shaders/common/data.glsl"

#define VARYING(type, name) in type name;
#define FLAT(type, name) flat in type name;
#include "varyings.glsl"
#include <user_fragment>

uniform float u_texture, u_soft, u_erosion_softness, u_layer_gain;
uniform vec4 u_layer_textures;
uniform vec3 u_ramp;

#ifdef LAYER_0
vec4 layer_texel(int layer, vec2 uv, vec2 rate) {
    vec4 transform = v_layers[layer];
    return sample_texture(u_layer_textures[layer], uv * transform.xy + transform.zw, rate * abs(transform.xy), true);
}
#endif

void main() {
    // Dividing here, not at the vertices, keeps the middle straight where the ribbon tapers.
    float across = v_across.x / max(v_across.y, 1e-12);
    vec2 uv = vec2(across * 0.5 + 0.5, 1.0 - v_along);
    vec2 rate = max(sqrt(dFdx(uv) * dFdx(uv) + dFdy(uv) * dFdy(uv)), 1e-6);
    float edge = 1.0;
#if (defined(TEXTURE) || defined(USER_SHADER)) && !defined(ALIASED)
    edge = clamp((1.0 - abs(across)) * 0.5 / rate.x, 0.0, 1.0);
#endif
#if defined(USER_SHADER)
    fxr_is_ribbon = true;
    vec4 texel = premultiplied(user_color(v_point, cross(dFdx(v_point), dFdy(v_point)), gl_FragCoord.xy, uv, slopes_of(uv)));
    float covered = clamp((1.0 - abs(v_overlap.x)) * 0.5 / rate.x, 0.0, 1.0);
#elif defined(TEXTURE)
#ifdef IMAGES
    float inset = 0.5 / max(mip_rect(u_texture, 0.0).z, 64.0);
#else
    float inset = 0.5 / 64.0;
#endif
    vec4 texel = sample_texture(u_texture, vec2(clamp(uv.x, inset, 1.0 - inset), uv.y), rate, true);
    float covered = clamp((1.0 - abs(v_overlap.x)) * 0.5 / rate.x, 0.0, 1.0);
#else
    vec4 texel = vec4(quartic_falloff(across * across));
    float covered = min(quartic_falloff(v_overlap.x * v_overlap.x) / max(texel.a, 1e-6), 1.0);
#endif
#ifdef LAYER_0
    vec4 layers = layer_texel(0, uv, rate) * u_layer_gain;
#ifdef LAYER_1
    layers *= layer_texel(1, uv, rate);
#endif
#ifdef LAYER_2
    layers *= layer_texel(2, uv, rate);
#endif
#ifdef LAYER_3
    layers *= layer_texel(3, uv, rate);
#endif
    texel *= vec4(layers.rgb * u_layer_gain, layers.a) / max(layers.a, 1.0);
#endif
#ifdef EROSION
    texel *= clamp((texel.a - v_erosion * (1.0 + u_erosion_softness)) / u_erosion_softness + 1.0, 0.0, 1.0);
#endif
#ifdef RAMP
    texel = ramp_color(u_ramp.x, texel.r, 2.0 * rate.x * u_ramp.z) * mix(texel.a, 1.0, u_ramp.y);
#endif
#ifdef OCCLUDED
    texel *= soft_visibility(v_point, u_soft);
#endif
    // Under a newer part of itself, it adds only what that lacks.
    float weight = edge * (1.0 - covered * clamp(v_overlap.y, 0.0, 1.0)) * clamp(min(v_to_ends.x, v_to_ends.y), 0.0, 1.0);
    vec4 color = v_color * texel * weight;
#ifdef DATA
    vec3 normal = normalize(cross(dFdx(v_point), dFdy(v_point)) + 1e-18), own = vec3(1.0);
#ifdef MOTION_LAYER
    own.xy = v_motion;
#endif
    normal *= sign(dot(normal, to_eye(v_point)));
#ifdef USER_SHADER
    normal = user_normal(normal);
#endif
    color = as_data(color, v_point, normal, own);
#endif
    blend(color, true);
}
