#include "shapes.glsl"
#include "images.glsl"
#include "blend.glsl"

#define FIELD(type, name) flat type name;
in Sprite {
#include "sprite_fields.glsl"
} sprite;

#ifdef IMAGES
vec4 image_texel(vec2 at) {
    vec2 uv = at * vec2(0.5, -0.5) + 0.5;
    float layer = sprite.source.x, level = sprite.source.y;
#ifdef FLIPBOOK
    // Stay half a texel inside the cell, or its neighbours would show.
    vec2 inset = min(0.5 * exp2(ceil(level)) * sprite.grid.xy / u_image_size, 0.5);
    if (sprite.grid.xy != vec2(1.0)) uv = clamp(uv, inset, 1.0 - inset);
    vec4 texel = textureLod(u_clamped, vec3((sprite.cells.xy + uv) / sprite.grid.xy, layer), level);
#ifdef FLIPBOOK_BLEND
    vec4 next = textureLod(u_clamped, vec3((sprite.cells.zw + uv) / sprite.grid.xy, layer), level);
    texel = mix(texel, next, sprite.grid.z);
#endif
    return texel;
#else
    return textureLod(u_clamped, vec3(uv, layer), level);
#endif
}
#endif

#ifdef LAYER_0
vec4 layer_texel(float source, vec4 placing, vec2 at, vec2 rate) {
    vec2 uv = (at * 0.5 + 0.5) * placing.xy + placing.zw;
    return tiled_texel(source, uv, 0.5 * rate * abs(placing.xy));
}

vec4 layers_texel(vec2 at, vec2 rate) {
    vec4 texel = layer_texel(sprite.layer_sources[0], sprite.layer_0, at, rate);
#ifdef LAYER_1
    texel *= layer_texel(sprite.layer_sources[1], sprite.layer_1, at, rate);
#endif
#ifdef LAYER_2
    texel *= layer_texel(sprite.layer_sources[2], sprite.layer_2, at, rate);
#endif
#ifdef LAYER_3
    texel *= layer_texel(sprite.layer_sources[3], sprite.layer_3, at, rate);
#endif
    // The gain scales colour and alpha, so premultiplied colour twice; alpha stops at 1.
    texel *= sprite.gain;
    return vec4(texel.rgb * sprite.gain, texel.a) / max(texel.a, 1.0);
}
#endif

void main() {
    vec2 offset = gl_FragCoord.xy - sprite.center;
#ifdef TURNED
    mat2 to_local = mat2(sprite.to_local);
    vec2 at = to_local * offset;
#ifdef TILTED
    float nearness = max(1.0 - dot(sprite.recession, at), 1e-6);
    at /= nearness;
    to_local = (mat2(1.0) + outerProduct(at, sprite.recession)) * to_local / nearness;
#endif
    // How far `at` moves from pixel to pixel: along each axis, and away from the centre.
    vec2 rate = vec2(length(vec2(1.0, 0.0) * to_local), length(vec2(0.0, 1.0) * to_local));
    float radial_rate = length(normalize(at + 1e-6) * to_local);
#else
    vec2 at = offset * vec2(sprite.to_local, -sprite.to_local);
    vec2 rate = vec2(sprite.to_local);
    float radial_rate = sprite.to_local;
#endif

#if defined(IMAGES) || !defined(ONE_SOURCE)
    float source = sprite.source.x;
#else
    float source = 0.0;
#endif
    float shape = shape_alpha(source, at, radial_rate);
#ifdef CORNERED
    vec2 covered = clamp((1.0 - abs(at)) / rate + 0.5, 0.0, 1.0);
    if (source >= SQUARE) shape *= covered.x * covered.y;
#endif
#ifdef SMALL
    vec2 box = clamp(0.5 * sqrt(max(sprite.area, 1.0)) + 0.5 - abs(offset), 0.0, 1.0);
    shape = mix(box.x * box.y * min(sprite.area, 1.0), shape, sprite.detail);
#endif

    vec4 texel = vec4(shape);
#ifdef IMAGES
    if (source >= 0.0) texel *= image_texel(at);
#endif
#ifdef LAYER_0
    texel *= layers_texel(at, rate);
#endif
#ifdef EROSION
    float eaten = sprite.erosion.x * (1.0 + sprite.erosion.y);
    texel *= clamp((texel.a - eaten) / sprite.erosion.y + 1.0, 0.0, 1.0);
#endif
#ifdef DEPTH_WRITE
    if (texel.a * sprite.alpha < 0.004) discard;  // what cannot be seen hides nothing
#endif
#ifdef MULTIPLY
    blend(sprite.color * texel, sprite.mode == MULTIPLY_MODE);
#else
    blend(sprite.color * texel, false);
#endif
}
