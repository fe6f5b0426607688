// Image textures: premultiplied, in the working space, top row first. All mip levels lie in one
// atlas, each cell followed by a column and a row that wrap round.
uniform sampler2D u_atlas;
uniform vec2 u_atlas_texel;
uniform sampler2D u_mip_rects;  // by level and texture: the corner in the atlas, and a cell's size

vec4 mip_rect(float source, float level) {
    return texelFetch(u_mip_rects, ivec2(min(level, 15.0), max(source, 0.0)), 0);
}

// The mip level for so many texels to a pixel along each axis. A stretched texture stays a little
// sharper than its narrow axis asks for.
float mip_level(vec2 texels) {
    vec2 level = log2(max(texels, 1e-6));
    return max(max(min(level.x, level.y), max(level.x, level.y) - 1.0), 0.0);
}

// `uv` has v down.
vec4 bilinear(vec4 rect, vec2 uv, bool tiled) {
    vec2 at = tiled ? fract(uv - 0.5 / rect.zw) * rect.zw + 0.5 : clamp(uv * rect.zw, vec2(0.5), rect.zw - 0.5);
#ifdef NEAREST
    // Such a level's corner is given half a texel lower. The bias keeps ties on one side.
    if (fract(rect.y) > 0.0) at = floor(at + 0.001) + vec2(0.5, 0.0);
#endif
    return textureLod(u_atlas, (rect.xy + at) * u_atlas_texel, 0.0);
}

// Read an image or a procedural shape. `uv` has v up, and moves by `rate` from pixel to pixel.
vec4 sample_texture(float source, vec2 uv, vec2 rate, bool tiled) {
    vec4 texel = vec4(shape_alpha(source, fract(uv) * 2.0 - 1.0, 2.0 * max(rate.x, rate.y)));
#ifdef IMAGES
    float level = mip_level(rate * mip_rect(source, 0.0).zw);
    vec2 at = vec2(uv.x, 1.0 - uv.y);
    vec4 fine = bilinear(mip_rect(source, level), at, tiled);
    vec4 coarse = bilinear(mip_rect(source, level + 1.0), at, tiled);
    if (source >= 0.0) texel = mix(fine, coarse, fract(level));
#endif
    return texel;
}
