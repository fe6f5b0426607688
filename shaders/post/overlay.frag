// A 2D sprite; or a user's shader over the whole frame.
#include "shaders/common/color.glsl"
#include "shaders/common/tint.glsl"
#include "shaders/common/shapes.glsl"
#include "shaders/common/textures.glsl"
#include "shaders/common/blend.glsl"

uniform vec2 u_center;
uniform mat2 u_to_local;  // from pixels to -1..1, with y up
uniform vec4 u_color, u_uv_rect;
uniform float u_texture, u_mask_texture;
uniform float u_intensity, u_blend_mode, u_fisheye, u_fill;

const float PI = 3.14159265;

#ifdef USER_SHADER
uniform mat4 u_model;
uniform float u_half_size;  // of the quad, in the model's space
#define VARYING(type, name) type name;
struct Sprite {
    float unused;  // a struct cannot be empty
#include <user_varyings>
} sprite;
#include <user_vertex>
#include <user_fragment>

vec3 in_pixels(vec3 point) {
    vec4 clip = u_fxr_projection * vec4(point * FLIP_Z, 1.0);
    return vec3((clip.xy / clip.w * 0.5 + 0.5) * u_fxr_viewport * u_fxr_zoom, 0.0);
}

// Run vertex(), and return where in the quad this pixel lies.
vec2 shade_corners(inout mat2 to_local) {
#ifdef POST_SHADER
    fxr_is_post = true;
#endif
    fxr_model = u_model;
    mat4x3 corners = shaded_corners(u_half_size, u_uv_rect, u_color);
#ifdef DISPLACED
    vec3 center, across, up;
    corners = mat4x3(in_pixels(corners[0]), in_pixels(corners[1]), in_pixels(corners[2]), in_pixels(corners[3]));
    vec2 twist = fit_quad(corners, center, across, up);
    to_local = inverse(mat2(across.xy, up.xy));
    vec2 at = untwisted(to_local * (gl_FragCoord.xy - center.xy), twist);
    return dot(at, at) < 1e12 ? at : vec2(1e6);
#else
    return to_local * (gl_FragCoord.xy - u_center);
#endif
}
#endif

// The fraction of the pixel within the first `u_fill` of a turn, clockwise from the top.
float radial_fill(vec2 at, float rate) {
    vec2 hand = vec2(sin(2.0 * PI * u_fill), cos(2.0 * PI * u_fill));
    float after_top = clamp(at.x / rate + 0.5, 0.0, 1.0);
    float before_hand = clamp((hand.x * at.y - hand.y * at.x) / rate + 0.5, 0.0, 1.0);
    // Near 0 and 1 the two edges run together, and their ramps must cancel.
    float sliver = after_top + before_hand - 1.0;
    if (u_fill < 0.25) return at.y > 0.0 ? max(sliver, 0.0) : 0.0;
    if (u_fill > 0.75) return at.y > 0.0 ? min(sliver + 1.0, 1.0) : 1.0;
    return u_fill <= 0.5 ? min(after_top, before_hand) : max(after_top, before_hand);
}

void main() {
    mat2 to_local = u_to_local;
#ifdef USER_SHADER
    vec2 at = shade_corners(to_local);
#else
    vec2 at = to_local * (gl_FragCoord.xy - u_center);
#endif
    vec2 rate = vec2(length(vec2(1.0, 0.0) * to_local), length(vec2(0.0, 1.0) * to_local));
    vec2 covered = clamp((1.0 - abs(at)) / rate + 0.5, 0.0, 1.0);

    float r = clamp(length(at), 1e-4, 1.0);
    vec2 uv = at * mix(1.0, asin(r) / (0.5 * PI * r), u_fisheye) * 0.5 + 0.5;
#ifdef USER_SHADER
    read_varyings(corner_terms(at));
    vec3 point = (u_fxr_view * (u_model * vec4(at * u_half_size, 0.0, 1.0))).xyz * FLIP_Z;
    vec2 in_texture = u_uv_rect.xy + uv * u_uv_rect.zw;
    vec4 texel = premultiplied(user_color(point, vec3(0.0), gl_FragCoord.xy, in_texture, slopes_of(in_texture)));
    float shown = covered.x * covered.y * radial_fill(at, max(rate.x, rate.y));
    blend(untinted(u_intensity, u_blend_mode) * texel * (shown > 0.0 ? shown : 0.0), true);
#else
    // A texture that is shown whole does not show its other side at its edges.
    bool whole = all(greaterThanEqual(min(u_uv_rect.xy, 1.0 - u_uv_rect.xy - u_uv_rect.zw), vec2(0.0)));
    vec4 texel = sample_texture(u_texture, u_uv_rect.xy + uv * u_uv_rect.zw, 0.5 * rate * abs(u_uv_rect.zw), !whole);
    texel *= sample_texture(u_mask_texture, at * 0.5 + 0.5, 0.5 * rate, false);
    texel *= covered.x * covered.y * radial_fill(at, max(rate.x, rate.y));
    blend(tint(u_color, u_intensity, u_blend_mode) * texel, true);
#endif
}
