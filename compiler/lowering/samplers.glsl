// Textures. A source that names sampler2D begins with this file; textures.py fills the struct.
#define RGBA32F 0
#define R32F 1
#define RGBA8 2
#define RGBA16 3

struct sampler2D {
    float floats[];
    uint words[];
    ivec2 size;
    int pitch;       // texels from one row to the next
    ivec3 levels[];  // with mipmaps: the first texel, width and height of each
    const int format;
    const bool repeats, is_nearest, has_mipmaps;
};

vec4 decoded_rgba8(uint bits) {
    return vec4(ivec4(uvec4(bits) >> uvec4(0, 8, 16, 24) & 255u)) / 255.0;
}

vec4 stored_texel(sampler2D image, int index) {
    if (image.format == RGBA32F) return load_clamped(vec4[](image.floats), index);
    if (image.format == R32F) return vec4(load_clamped(image.floats, index), 0.0, 0.0, 1.0);
    if (image.format == RGBA8) return decoded_rgba8(load_clamped(image.words, index));
    uvec2 bits = load_clamped(uvec2[](image.words), index);
    return vec4(ivec4(bits.xxyy >> uvec4(0, 16, 0, 16) & 65535u)) / 65535.0;
}

ivec3 stored_level(sampler2D image, int level) {
    return image.has_mipmaps ? load_clamped(image.levels, max(level, 0)) : ivec3(0, image.size);
}

ivec2 textureSize(sampler2D image, int level) {
    return stored_level(image, level).yz;
}

vec4 texelFetch(sampler2D image, ivec2 at, int level) {
    ivec3 stored = stored_level(image, level);
    return stored_texel(image, stored.x + at.y * (image.has_mipmaps ? stored.y : image.pitch) + at.x);
}

vec4 filtered_level(sampler2D image, vec2 uv, int level) {
    vec2 size = vec2(textureSize(image, level)), at = (image.repeats ? fract(uv) : uv) * size;
    if (image.is_nearest) return texelFetch(image, ivec2(clamp(at, vec2(0.0), size - 1.0)), level);
    at = image.repeats ? at - 0.5 : clamp(at - 0.5, vec2(0.0), size - 1.0);
    if (image.format == RGBA32F && !image.repeats && !image.has_mipmaps) {
        vec2 corner = min(floor(at), max(size - 2.0, 0.0));
        int index = int(corner.y) * image.pitch + int(corner.x);
        return interpolate(vec4[](image.floats), index, size.y > 1.0 ? image.pitch : 0, at - corner);
    }
    vec2 weight = fract(at), before = floor(at), after = min(before + 1.0, size - 1.0);
    if (image.repeats) {
        after = mix(after, vec2(0.0), equal(before, size - 1.0));
        before = mix(before, size - 1.0, lessThan(before, vec2(0.0)));
    }
    ivec2 low = ivec2(before), high = ivec2(after);
    vec4 upper = mix(texelFetch(image, low, level), texelFetch(image, ivec2(high.x, low.y), level), weight.x);
    vec4 lower = mix(texelFetch(image, ivec2(low.x, high.y), level), texelFetch(image, high, level), weight.x);
    return mix(upper, lower, weight.y);
}

vec4 textureLod(sampler2D image, vec2 uv, float lod) {
    if (!image.has_mipmaps) return filtered_level(image, uv, 0);
    lod = clamp(lod, 0.0, float(image.levels.length() - 1));
    vec4 sum = vec4(0.0);
    for (float level = floor(lod); level < lod + 1.0; level++)
        sum += filtered_level(image, uv, int(level)) * (1.0 - abs(lod - level));
    return sum;
}

float level_of_detail(sampler2D image, vec2 across, vec2 down) {
    across *= vec2(image.size);
    down *= vec2(image.size);
    return 0.5 * log2(max(max(dot(across, across), dot(down, down)), 1e-30));
}

vec4 textureGrad(sampler2D image, vec2 uv, vec2 across, vec2 down) {
    return textureLod(image, uv, level_of_detail(image, across, down));
}

vec4 texture(sampler2D image, vec2 uv, float bias) {
    return textureLod(image, uv, image.has_mipmaps ? level_of_detail(image, dFdx(uv), dFdy(uv)) + bias : 0.0);
}

vec4 texture(sampler2D image, vec2 uv) {
    return texture(image, uv, 0.0);
}
