// All mip levels of a batch's images lie in one texture; see atlas.py.
uniform sampler2D u_atlas;
uniform vec2 u_atlas_texel;
uniform sampler2D u_mip_rects;  // by level and texture

vec4 mip_rect(float source, float level) {
    return texelFetch(u_mip_rects, ivec2(min(level, 15.0), max(source, 0.0)), 0);
}

vec4 atlas_texel(vec4 rect, vec2 at) {
    return textureLod(u_atlas, (rect.xy + at) * u_atlas_texel, 0.0);
}

vec4 trilinear(float source, vec2 uv, vec2 texels, bool tiled, vec2 wrap) {
    float level = mip_level(texels);
    vec4 fine = level_texel(source, level, uv, tiled, wrap);
    return mix(fine, level_texel(source, level + 1.0, uv, tiled, wrap), fract(level));
}
