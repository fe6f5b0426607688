#include <blend_modes>
#include "shaders/common/color.glsl"
#include "shaders/common/view.glsl"
#include "shaders/common/shapes.glsl"
#include "shaders/common/textures.glsl"
#include "shaders/common/ramp.glsl"
#include "shaders/common/blend.glsl"
#include "shaders/common/occlusion.glsl"
#include "shaders/common/data.glsl"

#define VARYING(type, name) flat type name;
in Sprite {
#include "varyings.glsl"
} sprite;
#include <user_fragment>

#ifdef SIX_WAY
#define IS_SIX_WAY (sprite.sheets.y >= 0.0)
#else
#define IS_SIX_WAY false
#endif

#ifdef IMAGES
vec4 in_cell(vec4 rect, vec2 cell) {
#ifdef FLIPBOOK
    rect.xy += cell * (rect.zw + 1.0);
#endif
    return rect;
}

vec4 cell_texel(vec4 fine, vec4 coarse, vec2 cell, vec2 uv) {
#ifdef FLIPBOOK
    uv = clamp(uv, sprite.inset, 1.0 - sprite.inset);
#endif
    vec4 texel = bilinear(in_cell(fine, cell), uv, false);
    if (SOME(sprite.source.y > 0.0)) texel = mix(texel, bilinear(in_cell(coarse, cell), uv, false), sprite.source.y);
    return texel;
}

vec4 image_texel(vec4 fine, vec4 coarse, vec2 at) {
    vec2 uv = at * vec2(0.5, -0.5) + 0.5, next_uv = uv;
#ifdef FLIPBOOK_MOTION
    if (sprite.sheets.x >= 0.0) {  // this frame is carried forwards, and the next back
        vec4 vectors = in_cell(mip_rect(sprite.sheets.x, 0.0), sprite.cells.xy);
        // A vector is stored where it begins, so a second read looks there.
        vec2 moved = bilinear(vectors, uv - bilinear(vectors, uv, false).xy * sprite.frame_blend, false).xy;
        uv -= moved * sprite.frame_blend;
        next_uv = uv + moved;
    }
#endif
#if defined(FLIPBOOK_BLEND)
    vec4 texel = cell_texel(fine, coarse, sprite.cells.xy, uv);
    if (!SOME(sprite.frame_blend > 0.0)) return texel;
    return mix(texel, cell_texel(fine, coarse, sprite.cells.zw, next_uv), sprite.frame_blend);
#elif defined(FLIPBOOK)
    return cell_texel(fine, coarse, sprite.cells.xy, uv);
#else
    return cell_texel(fine, coarse, vec2(0.0), uv);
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

#if defined(LIT) || defined(DATA)
vec3 sphere_normal(vec3 point) {
    vec2 outwards = (point - unproject(sprite.center, sprite.sphere.x)).xy / max(sprite.sphere.y, 1e-9);
    return normalize(vec3(outwards, -sqrt(max(1.0 - dot(outwards, outwards), 0.0))));
}
#endif

#if defined(LIT) && !defined(USER_SHADER)
vec3 N, V;
vec3 positive, negative;  // six-way: how it looks when lit along each of its axes, and against it

vec3 brdf(vec3 L) {
#ifdef SIX_WAY
    if (IS_SIX_WAY) {
        vec3 back = cross(sprite.right.xyz, sprite.up);
        vec3 local = L * mat3(sprite.right.xyz, sprite.up, back.z < 0.0 ? -back : back);
        return vec3(dot(local * local, mix(negative, positive, step(0.0, local))));
    }
#endif
    return smoke_brdf(vec3(dot(N, L)), vec3(dot(V, L)));
}
#include "shaders/lights/lighting.glsl"

// Return what the lights multiply the sprite's colour by, at a point of it.
vec3 shading(vec3 point) {
    N = sphere_normal(point);
    V = to_eye(point);
    vec3 light = u_ambient * (IS_SIX_WAY ? dot(positive + negative, vec3(1.0 / 6.0)) : 1.0);
    light += direct_light(point, sunlight(point, -light_at(0).axis), 0.1 * sprite.sphere.y * sprite.sphere.y);
#ifdef LINEAR
    return light;
#else
    return pow(light, vec3(1.0 / 2.2));
#endif
}
#endif

#ifdef SUBPIXEL
// A tiny sprite is a box of the same total light; out of focus, a disc.
float spot_alpha(vec2 offset) {
    vec2 box = clamp(0.5 * sqrt(max(sprite.area, 1.0)) + 0.5 - abs(offset), 0.0, 1.0);
    float spot = box.x * box.y * min(sprite.area, 1.0);
#ifdef DEFOCUS
    float radius = sprite.bokeh.x, rim = sprite.bokeh.y;
    float disc = 1.0 - smoothstep(radius - rim, radius + rim, length(offset));
    disc *= sprite.area / (3.14159265 * (radius * radius + 0.2 * rim * rim));
    spot = mix(spot, disc, smoothstep(0.5, 1.5, sprite.bokeh.z));
#endif
    return spot;
}
#endif

vec2 at;               // in the sprite's -1..1
float inverse_w = 1.0;  // at that point, relative to the centre
vec4 image = vec4(0.0);

#if defined(OCCLUDED) || defined(LIT) || defined(DATA) || defined(READS_POINT)
vec3 point_at(vec2 pixel) {
    vec3 point = unproject(pixel, sprite.sphere.x / inverse_w);
#if defined(TILTED)
    if (u_perspective == 0.0) point.z += dot(sprite.z_gradient, at);
#endif
    return point;
}
#else
#define point_at(pixel) vec3(0.0)
#endif

#ifdef USER_SHADER
vec4 shaded_texel(vec2 pixel) {
    vec2 own = clamp(at, -0.9999, 0.9999);  // past its edge, a mesh would be given no fragment
#ifdef SUBPIXEL
    own = mix(vec2(0.5), own, sprite.detail);  // where a soft disc has its mean
#endif
#ifdef ROTATED
    fxr_is_front = determinant(mat2(sprite.to_local)) * determinant(mat3(u_fxr_view)) < 0.0;
#endif
    read_varyings(corner_terms(own));
    vec2 uv = own * 0.5 + 0.5;
#if defined(TILTED)
    mat2 slopes = slopes_of(at * 0.5);
#elif defined(ROTATED)  // these are the same for all its pixels, and so are its mip levels
    mat2 slopes = mat2(0.5 * sprite.to_local);
#else
    mat2 slopes = mat2(0.5, 0.0, 0.0, -0.5) * sprite.to_local;
#endif
#ifdef CELL_UV
    uv = sprite.uv_rect.xy + uv * sprite.uv_rect.zw;
    slopes = mat2(slopes[0] * sprite.uv_rect.zw, slopes[1] * sprite.uv_rect.zw);
#endif
#ifdef LIT
    return premultiplied(user_color(point_at(pixel), light_at(0).axis, gl_FragCoord.xy, uv, slopes));
#else
    return premultiplied(user_color(point_at(pixel), vec3(0.0), gl_FragCoord.xy, uv, slopes));
#endif
}
#endif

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
#ifdef DISPLACED
    at = untwisted(at, sprite.twist);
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
    if (SOME(sprite.detail < 1.0)) shape = mix(spot_alpha(offset), shape, sprite.detail);
#endif

    vec4 texel = vec4(shape);
#if defined(TILTED) || defined(MOTION_BLUR) || defined(LAYER_0)
    if (!SOME(shape > 0.0)) return texel;
#endif
#ifdef USER_SHADER
    texel *= shaded_texel(sprite.center + offset);
#endif
#ifdef IMAGES
    if (source >= 0.0) {
        image = image_texel(sprite.fine, sprite.coarse, at);
        texel *= IS_SIX_WAY ? vec4(1.0, 1.0, 1.0, image.a) : image;
    }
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
    if (sprite.ramp.x >= 0.0 && !IS_SIX_WAY) {
        vec4 color = ramp_color(sprite.ramp.x, texel.r, max(rate.x, rate.y) * sprite.ramp.z);
        color *= mix(texel.a, 1.0, sprite.ramp.y);
#ifdef SUBPIXEL
        // A dot has one colour, from past the ramp's middle.
        if (SOME(sprite.detail < 1.0)) color = mix(ramp_color(sprite.ramp.x, 0.6, 0.0) * texel.a, color, sprite.detail);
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

#ifdef SIX_WAY
// Read the other lightmaps, and return the light that it gives off.
vec3 six_way_emission() {
    vec4 other = image_texel(mip_rect(sprite.sheets.y, sprite.sheets.z), mip_rect(sprite.sheets.y, sprite.sheets.z + 1.0), at);
    positive = image.rgb / max(image.a, 1e-6);
    negative = other.rgb / max(image.a, 1e-6);
    vec3 light = vec3(other.a * sprite.right.w);
#ifndef LINEAR
    light = pow(light, vec3(1.0 / 2.2));
#endif
#ifdef RAMP
    if (sprite.ramp.x >= 0.0) light *= ramp_color(sprite.ramp.x, other.a, 0.0).rgb;
#endif
    return light;
}
#endif

void main() {
    vec2 offset = gl_FragCoord.xy - sprite.center;
    vec4 texel = texel_at(offset);
#if defined(LIT) || defined(DATA) || defined(EROSION)
    if (!SOME(texel != vec4(0.0))) discard;
#endif
#if defined(OCCLUDED) || defined(LIT) || defined(DATA)
    vec3 point = point_at(gl_FragCoord.xy);
#endif
#ifdef OCCLUDED
    texel *= soft_visibility(point, sprite.scene.x);
#endif
    vec4 emitted = vec4(0.0);
#ifdef SIX_WAY
    if (IS_SIX_WAY) {
        emitted.rgb = six_way_emission() * texel.r;
        texel.rgb = texel.aaa;
    }
#endif
#if defined(LIT) && !defined(USER_SHADER)
    if (sprite.scene.y > 0.0) texel.rgb *= shading(point);
#endif
#ifdef DEPTH_WRITE
    if (texel.a * sprite.alpha < 0.004) discard;  // what cannot be seen hides nothing
#endif
#if defined(DISTORTION)
    blend(vec4(-offset * sprite.scene.z * texel.a, 0.0, 0.0), false);
#elif defined(DATA)
    vec4 data = sprite.data;
#ifdef MOTION_LAYER
    data.xy += offset * data.z + vec2(-offset.y, offset.x) * data.w;
#endif
    vec3 normal = sphere_normal(point);
#ifdef USER_SHADER
    normal = user_normal(normal);
#endif
    blend(as_data(sprite.color * texel + emitted, point, normal, data.xyz), false);
#elif defined(MULTIPLY)
    blend(sprite.color * texel + emitted, sprite.mode == BLEND_MULTIPLY);
#else
    blend(sprite.color * texel + emitted, false);
#endif
}
