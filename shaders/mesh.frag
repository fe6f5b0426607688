// Meshes are drawn at twice the frame's size. Their textures are in linear light.
#include "color.glsl"
#include "view.glsl"
#include "shapes.glsl"
#include "images.glsl"
#ifdef LIT
#include "surface.glsl"
#include "lighting.glsl"
#endif

in vec3 v_point;
in vec3 v_normal;
in vec2 v_uv;
in vec4 v_color;
#ifdef LAYER_0
flat in vec4 v_offsets[2];
flat in vec4 v_tilings[2];
#endif
#ifdef WIREFRAME
in vec3 v_inside;
#endif

uniform vec4 u_color;
uniform vec3 u_emissive;
uniform vec2 u_finish;      // metallic, roughness
uniform vec4 u_placing;     // tiling, offset
uniform vec4 u_sources;     // of the layers
uniform vec2 u_mask_gain;   // the mask's source, the layers' gain
uniform vec3 u_rim_light;
uniform vec2 u_rim;         // power, fade
uniform float u_intensity, u_cutoff, u_wire_width;
uniform float u_covers;     // 0 if additive
uniform float u_side;       // draw only what faces the eye (1) or what faces away (-1); 0 both
uniform sampler2D u_depths;
uniform vec4 u_above_water;

layout(location = 0) out vec4 o_color;
#ifdef OPAQUE
layout(location = 1) out float o_depth;
#endif

vec4 texel_at(float source, vec2 uv) {
    return tiled_texel(source, uv, max(sqrt(dFdx(uv) * dFdx(uv) + dFdy(uv) * dFdy(uv)), 1e-9));
}

// Return colour and straight alpha.
vec4 painted() {
    vec2 uv = v_uv * u_placing.xy + u_placing.zw;
    vec4 texel = vec4(1.0);
#ifdef TEXTURE
    texel = texel_at(u_sources[0], uv);
#endif
#ifdef LAYER_0
    texel = texel_at(u_sources[0], uv * v_tilings[0].xy + v_offsets[0].xy);
#endif
#ifdef LAYER_1
    texel *= texel_at(u_sources[1], uv * v_tilings[0].zw + v_offsets[0].zw);
#endif
#ifdef LAYER_2
    texel *= texel_at(u_sources[2], uv * v_tilings[1].xy + v_offsets[1].xy);
#endif
#ifdef LAYER_3
    texel *= texel_at(u_sources[3], uv * v_tilings[1].zw + v_offsets[1].zw);
#endif
#ifdef MASK
    // Kept off the border, where the repeating texture would show its other side.
    texel *= texel_at(u_mask_gain.x, clamp(v_uv, 0.004, 0.996));
#endif
#if defined(OPAQUE) && !defined(CUT_OUT)
    return vec4(texel.rgb * u_mask_gain.y, 1.0);  // what is clear is dark
#else
    return vec4(texel.rgb / max(texel.a, 1e-6), texel.a) * u_mask_gain.y;
#endif
}

void main() {
    vec3 eye = towards_eye(v_point);
    vec3 face = normalize(cross(dFdx(v_point), dFdy(v_point)) + 1e-30);
    face *= sign(dot(face, eye));
    float side = dot(v_normal, face) < 0.0 ? -1.0 : 1.0;
    vec3 normal = normalize(v_normal) * side;
    vec4 texel = painted();
    vec4 color = vec4(texel.rgb, min(texel.a, 1.0)) * v_color * u_color;

    bool hidden = dot(u_above_water, vec4(v_point, 1.0)) < 0.0 || side == -u_side;
#ifdef CUT_OUT
    hidden = hidden || color.a < u_cutoff;
#endif
#ifdef WIREFRAME
    vec3 across = dFdx(v_inside), down = dFdy(v_inside);
    vec3 pixels = v_inside / sqrt(across * across + down * down + 1e-20);
    float wire = clamp(u_wire_width + 0.5 - min(pixels.x, min(pixels.y, pixels.z)), 0.0, 1.0);
#ifdef OPAQUE
    hidden = hidden || wire < 0.5;
#else
    color.a *= wire;
#endif
#endif
#ifdef OCCLUDED
    ivec2 place = ivec2(gl_FragCoord.xy);
    float nearest = texelFetch(u_depths, place / 2, 0)[place.y % 2 * 2 + place.x % 2];
    hidden = hidden || v_point.z > nearest * 1.0001;
#endif
#if defined(CLIPPED) || defined(CUT_OUT) || defined(WIREFRAME) || defined(OCCLUDED)
    if (hidden) discard;
#endif

    vec3 light = color.rgb;
#ifdef LIT
    vec3 mirror = mix(vec3(0.04), color.rgb, u_finish.x);
    surface = Surface(0.99 * color.rgb * (1.0 - u_finish.x), mirror, u_finish.y, normal, eye);
    light = u_ambient * color.rgb + gathered_light(v_point, normal, 0.0);
#endif
    light = (light + u_emissive) * u_intensity;
#ifdef RIM
    float rim = pow(max(1.0 - abs(dot(normal, eye)), 1e-6), u_rim.x);
    light += u_rim_light * rim;
    color.a *= mix(1.0, u_rim.y > 0.0 ? rim : 1.0 - rim, abs(u_rim.y));
#endif
#ifndef LINEAR
    light = to_srgb(light);
#endif

#if defined(SILHOUETTE) && defined(OPAQUE)
    o_color = vec4(1.0);
#elif defined(SILHOUETTE)
    o_color = vec4(clamp(8.0 * color.a, 0.0, 1.0));
#elif defined(OPAQUE)
    o_color = vec4(light, 1.0);
    o_depth = v_point.z;
#else
    o_color = vec4(light, u_covers) * color.a;
#endif
}
