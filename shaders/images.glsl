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

// Read a texture that repeats. `uv` has v up, and moves by `rate` from pixel to pixel.
vec4 tiled_texel(float source, vec2 uv, vec2 rate) {
    vec4 texel = vec4(shape_alpha(source, fract(uv) * 2.0 - 1.0, 2.0 * max(rate.x, rate.y)));
#ifdef IMAGES
    vec3 at = vec3(uv.x, 1.0 - uv.y, source);
    if (source >= 0.0) texel = textureLod(u_tiled, at, mip_level(rate * u_image_size));
#endif
    return texel;
}
