// Image textures: premultiplied, in the working space, top row first.
uniform sampler2DArray u_clamped;
uniform sampler2DArray u_tiled;
uniform vec2 u_image_size;

// The mipmap level for so many texels to a pixel along each axis. A stretched sprite stays a
// little sharper than its narrow axis asks for.
float mip_level(vec2 texels) {
    vec2 level = log2(max(texels, 1e-6));
    return max(min(level.x, level.y), max(level.x, level.y) - 1.0);
}

#ifdef SOFTPIPE  // its filter reads a wrong texel here and there, where a texture wraps round
vec4 tiled_level(vec3 at, float level) {
    vec2 size = max(floor(u_image_size / exp2(level)), 1.0), place = at.xy * size - 0.5;
    vec4 texel = vec4(0.0);
    for (int corner = 0; corner < 4; corner++) {
        vec2 near = floor(place) + vec2(corner & 1, corner >> 1), share = 1.0 - abs(place - near);
        texel += share.x * share.y * textureLod(u_tiled, vec3((near + 0.5) / size, at.z), level);
    }
    return texel;
}

vec4 tiled_lod(vec3 at, float level) {
    level = clamp(level, 0.0, floor(log2(max(u_image_size.x, u_image_size.y) + 0.5)));
    return mix(tiled_level(at, floor(level)), tiled_level(at, ceil(level)), fract(level));
}
#else
#define tiled_lod(at, level) textureLod(u_tiled, at, level)
#endif

// Read a texture that repeats. `uv` has v up, and moves by `rate` from pixel to pixel.
vec4 sample_tiled(float source, vec2 uv, vec2 rate) {
    vec4 texel = vec4(shape_alpha(source, fract(uv) * 2.0 - 1.0, 2.0 * max(rate.x, rate.y)));
#ifdef IMAGES
    vec3 at = vec3(uv.x, 1.0 - uv.y, source);
    if (source >= 0.0) texel = tiled_lod(at, mip_level(rate * u_image_size));
#endif
    return texel;
}
