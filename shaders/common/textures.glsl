// Image textures: premultiplied, in the working space, top row first. All mip levels lie in one
// atlas, each cell followed by a column and a row that wrap round.

// The back end's texture unit. A rect is a level's corner in the atlas, and a cell's size.
vec4 mip_rect(float source, float level);
vec4 atlas_texel(vec4 rect, vec2 at);
vec4 trilinear(float source, vec2 uv, vec2 texels, bool tiled, vec2 wrap);

// The mip level for so many texels to a pixel along each axis. A stretched texture stays a little
// sharper than its narrow axis asks for.
float mip_level(vec2 texels) {
    return log2(max(max(min(texels.x, texels.y), 0.5 * max(texels.x, texels.y)), 1.0));
}

// Return the place within a cell, in texels. `uv` has v down.
vec2 texel_position(vec4 rect, vec2 uv, bool tiled) {
    vec2 at = tiled ? fract(uv - 0.5 / rect.zw) * rect.zw + 0.5 : clamp(uv * rect.zw, vec2(0.5), rect.zw - 0.5);
#ifdef NEAREST
    // Such a level's corner is given half a texel lower. The bias keeps ties on one side.
    if (fract(rect.y) > 0.0) at = floor(at + 0.001) + vec2(0.5, 0.0);
#endif
    return at;
}

vec4 bilinear(vec4 rect, vec2 uv, bool tiled) {
    return atlas_texel(rect, texel_position(rect, uv, tiled));
}

// `uv` has v up. Along each axis, `wrap` is repeat (0), clamp (1) or mirror (2).
vec2 wrapped_position(vec4 rect, vec2 uv, bool tiled, vec2 wrap) {
#ifdef WRAPPED
    vec2 folded = mix(uv, 1.0 - abs(1.0 - 2.0 * fract(0.5 * uv)), step(1.5, wrap));
    uv = mix(uv, clamp(folded, 0.5 / rect.zw, 1.0 - 0.5 / rect.zw), step(0.5, wrap));
#endif
    return texel_position(rect, vec2(uv.x, 1.0 - uv.y), tiled);
}

vec4 level_texel(float source, float level, vec2 uv, bool tiled, vec2 wrap) {
    vec4 rect = mip_rect(source, level);
    return atlas_texel(rect, wrapped_position(rect, uv, tiled, wrap));
}

#include <atlas>

// Read an image or a procedural shape. `uv` has v up, and moves by `rate` from pixel to pixel.
vec4 sample_texture(float source, vec2 uv, vec2 rate, bool tiled, vec2 wrap) {
    float shape = 0.0, fastest = max(rate.x, rate.y);
    if (SOME(source < 0.0)) {
        float curvature = source == SHAPE_SQUARE ? 0.0 : source == SHAPE_SOFT_DISC ? 4.0 : 40.0;
        OVER_SAMPLES(shape, fastest * curvature > 0.04, shape_alpha(source, fract(TAP(uv)) * 2.0 - 1.0, 2.0 * fastest));
    }
    vec4 texel = vec4(shape);
#ifdef IMAGES
    if (SOME(source >= 0.0)) {
        vec4 image = trilinear(source, uv, rate * mip_rect(source, 0.0).zw, tiled, wrap);
        if (source >= 0.0) texel = image;
    }
#endif
    return texel;
}

vec4 sample_texture(float source, vec2 uv, vec2 rate, bool tiled) {
    return sample_texture(source, uv, rate, tiled, vec2(0.0));
}
