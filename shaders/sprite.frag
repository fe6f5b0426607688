#include <blend_modes>
#include "color.glsl"
#include "view.glsl"
#include "shapes.glsl"
#include "textures.glsl"
#include "ramp.glsl"
#include "blend.glsl"
#include "occlusion.glsl"

#define VARYING(type, name) flat type name;
in Sprite {
#include "sprite_varyings.glsl"
} sprite;

#ifdef IMAGES
vec4 cell_texel(vec2 cell, vec2 uv) {
    vec4 fine = sprite.fine, coarse = sprite.coarse;
#ifdef FLIPBOOK
    fine.xy += cell * (fine.zw + 1.0);
    coarse.xy += cell * (coarse.zw + 1.0);
#endif
    return mix(bilinear(fine, uv, false), bilinear(coarse, uv, false), sprite.source.y);
}

vec4 image_texel(vec2 at) {
    vec2 uv = at * vec2(0.5, -0.5) + 0.5;
#ifdef FLIPBOOK
    uv = clamp(uv, sprite.inset, 1.0 - sprite.inset);
#endif
#if defined(FLIPBOOK_BLEND)
    return mix(cell_texel(sprite.cells.xy, uv), cell_texel(sprite.cells.zw, uv), sprite.frame_blend);
#elif defined(FLIPBOOK)
    return cell_texel(sprite.cells.xy, uv);
#else
    return cell_texel(vec2(0.0), uv);
#endif
}
#endif

#ifdef LAYER_0
vec4 layer_texel(float source, vec4 uv_transform, vec2 at, vec2 rate) {
    vec2 uv = (at * 0.5 + 0.5) * uv_transform.xy + uv_transform.zw;
    return sample_texture(source, uv, 0.5 * rate * abs(uv_transform.xy), true);
}

vec4 layers_texel(vec2 at, vec2 rate) {
    vec4 texel = layer_texel(sprite.layer_textures[0], sprite.layer_0, at, rate);
#ifdef LAYER_1
    texel *= layer_texel(sprite.layer_textures[1], sprite.layer_1, at, rate);
#endif
#ifdef LAYER_2
    texel *= layer_texel(sprite.layer_textures[2], sprite.layer_2, at, rate);
#endif
#ifdef LAYER_3
    texel *= layer_texel(sprite.layer_textures[3], sprite.layer_3, at, rate);
#endif
    // The gain scales colour and alpha, so premultiplied colour twice; alpha stops at 1.
    texel *= sprite.gain;
    return vec4(texel.rgb * sprite.gain, texel.a) / max(texel.a, 1.0);
}
#endif

#ifdef LIT
vec3 sphere_normal, V;

// Half-Lambert wrap lighting, and forward scattering towards the eye.
vec3 brdf(vec3 L) {
    float wrapped = 0.5 + 0.5 * dot(sphere_normal, L);
    float forward = max(-dot(V, L), 0.0);
    return vec3(0.1 + 0.9 * wrapped * wrapped + 0.3 * forward * forward);
}
#include "lighting.glsl"

// Return what the lights multiply the sprite's colour by, at a point of it.
vec3 shading(vec3 point) {
    vec2 outwards = (point - unproject(sprite.center, sprite.sphere.x)).xy / max(sprite.sphere.y, 1e-9);
    sphere_normal = normalize(vec3(outwards, -sqrt(max(1.0 - dot(outwards, outwards), 0.0))));
    V = to_eye(point);
    vec3 light = u_ambient + direct_light(point, vec3(0.0), 0.1 * sprite.sphere.y * sprite.sphere.y);
#ifdef LINEAR
    return light;
#else
    return pow(light, vec3(1.0 / 2.2));
#endif
}
#endif

vec2 at;               // in the sprite's -1..1
float inverse_w = 1.0;  // at that point, relative to the centre

// Return what the sprite shows at so many pixels from its centre.
vec4 texel_at(vec2 offset) {
#ifdef ROTATED
    mat2 to_local = mat2(sprite.to_local);
    at = to_local * offset;
#ifdef TILTED
    inverse_w = max(1.0 - dot(sprite.w_gradient, at), 1e-6);
    at /= inverse_w;
    to_local = (mat2(1.0) + outerProduct(at, sprite.w_gradient)) * to_local / inverse_w;
#endif
    // How far `at` moves from pixel to pixel: along each axis, and away from the centre.
    vec2 rate = vec2(length(vec2(1.0, 0.0) * to_local), length(vec2(0.0, 1.0) * to_local));
    float radial_rate = length(normalize(at + 1e-6) * to_local);
#else
    at = offset * vec2(sprite.to_local, -sprite.to_local);
    vec2 rate = vec2(sprite.to_local);
    float radial_rate = sprite.to_local;
#endif

#ifdef DEFOCUS
    float softness = max(1.5 * sprite.bokeh.z, 1.0);
    rate *= softness;
    radial_rate *= softness;
#endif

#if defined(MIXED_SOURCES)
    float source = sprite.source.x;
#else
    float source = 0.0;
#endif
    float shape = shape_alpha(source, at, radial_rate);
#if defined(ALIASED) && defined(DISC)
    if (uses(source, SHAPE_DISC)) shape = step(0.5, shape);
#endif
#ifdef SQUARE_EDGES
    vec2 covered = clamp((1.0 - abs(at)) / rate + 0.5, 0.0, 1.0);
#ifdef ALIASED
    covered = step(0.5, covered);
#endif
    if (source >= SHAPE_SQUARE) shape *= covered.x * covered.y;
#endif
#ifdef SUBPIXEL
    vec2 box = clamp(0.5 * sqrt(max(sprite.area, 1.0)) + 0.5 - abs(offset), 0.0, 1.0);
    float spot = box.x * box.y * min(sprite.area, 1.0);
#ifdef DEFOCUS
    float radius = sprite.bokeh.x, rim = sprite.bokeh.y;
    float disc = 1.0 - smoothstep(radius - rim, radius + rim, length(offset));
    disc *= sprite.area / (3.14159265 * (radius * radius + 0.2 * rim * rim));
    spot = mix(spot, disc, smoothstep(0.5, 1.5, sprite.bokeh.z));
#endif
    shape = mix(spot, shape, sprite.detail);
#endif

    vec4 texel = vec4(shape);
#ifdef IMAGES
    if (source >= 0.0) texel *= image_texel(at);
#endif
#ifdef LAYER_0
    texel *= layers_texel(at, rate);
#endif
#ifdef EROSION
    float threshold = sprite.erosion.x * (1.0 + sprite.erosion.y);
    float left = clamp((texel.a - threshold) / sprite.erosion.y + 1.0, 0.0, 1.0);
#ifdef SUBPIXEL
    // A dot has no texels to lose, so it loses the fraction of light that a soft disc would.
    float level = clamp(threshold - 0.5 * sprite.erosion.y, 0.0, 1.0);
    left = mix(1.0 - level * sqrt(level), left, sprite.detail);
#endif
    texel *= left;
#endif
#ifdef RAMP
    if (sprite.ramp.x >= 0.0) {
        vec4 color = ramp_color(sprite.ramp.x, texel.r, max(rate.x, rate.y) * sprite.ramp.z);
        color *= mix(texel.a, 1.0, sprite.ramp.y);
#ifdef SUBPIXEL
        // A dot has one colour, from past the ramp's middle.
        color = mix(ramp_color(sprite.ramp.x, 0.6, 0.0) * texel.a, color, sprite.detail);
#endif
        texel = color;
    }
#endif
    return texel;
}

#ifdef MOTION_BLUR
vec4 motion_blurred_texel(vec2 offset) {
    vec2 stride = sprite.streak.xy;
    float copies = sprite.streak.z, middle = 0.5 * (copies - 1.0), first = 0.0, last = copies - 1.0;
#ifndef TILTED
    if (copies > 2.0) {  // only those that reach this pixel
        float squared = dot(stride, stride), along = dot(offset, stride) / squared;
        float spare = (sprite.streak.w * sprite.streak.w - dot(offset, offset)) / squared + along * along;
        first = max(ceil(middle + along - sqrt(max(spare, 0.0))), first);
        last = min(floor(middle + along + sqrt(max(spare, 0.0))), last);
    }
#endif
    vec4 sum = vec4(0.0);
    for (float copy = first; copy <= last; copy++) sum += texel_at(offset - (copy - middle) * stride);
    return sum / copies;
}
#define texel_at motion_blurred_texel
#endif

void main() {
    vec2 offset = gl_FragCoord.xy - sprite.center;
    vec4 texel = texel_at(offset);
#if defined(OCCLUDED) || defined(LIT)
    vec3 point = unproject(gl_FragCoord.xy, sprite.sphere.x / inverse_w);
#if defined(TILTED)
    if (u_perspective == 0.0) point.z += dot(sprite.z_gradient, at);
#endif
#endif
#ifdef OCCLUDED
    texel *= soft_visibility(point, sprite.scene.x);
#endif
#ifdef LIT
    if (sprite.scene.y > 0.0) texel.rgb *= shading(point);
#endif
#ifdef DEPTH_WRITE
    if (texel.a * sprite.alpha < 0.004) discard;  // what cannot be seen hides nothing
#endif
#if defined(DISTORTION)
    blend(vec4(-offset * sprite.scene.z * texel.a, 0.0, 0.0), false);
#elif defined(MULTIPLY)
    blend(sprite.color * texel, sprite.mode == BLEND_MULTIPLY);
#else
    blend(sprite.color * texel, false);
#endif
}
