// Bilinear textures of one level, clamped to their edges.
// A source that names sampler2D begins with this file; textures.py fills the struct.
#define RGBA32F 0
#define R32F 1
#define RGBA8 2
#define RGBA16 3

struct sampler2D {
    float floats[];
    uint words[];
    ivec2 size;
    int pitch;  // texels from one row to the next
    const int format;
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

ivec2 textureSize(sampler2D image, int level) {
    return image.size;
}

vec4 texelFetch(sampler2D image, ivec2 at, int level) {
    return stored_texel(image, at.y * image.pitch + at.x);
}

vec4 texture(sampler2D image, vec2 uv) {
    vec2 size = vec2(image.size), at = clamp(uv * size - 0.5, vec2(0.0), size - 1.0);
    if (image.format == RGBA32F) {
        vec2 corner = min(floor(at), max(size - 2.0, 0.0));
        int index = int(corner.y) * image.pitch + int(corner.x);
        return interpolate(vec4[](image.floats), index, size.y > 1.0 ? image.pitch : 0, at - corner);
    }
    vec2 weight = fract(at);
    ivec2 low = ivec2(floor(at)), high = min(low + 1, image.size - 1);
    vec4 upper = mix(texelFetch(image, low, 0), texelFetch(image, ivec2(high.x, low.y), 0), weight.x);
    vec4 lower = mix(texelFetch(image, ivec2(low.x, high.y), 0), texelFetch(image, high, 0), weight.x);
    return mix(upper, lower, weight.y);
}

vec4 textureLod(sampler2D image, vec2 uv, float lod) {
    return texture(image, uv);
}
