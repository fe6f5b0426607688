vec3 srgb_to_linear(vec3 encoded) {
    if (!SOME(any(greaterThanEqual(encoded, vec3(0.04045))))) return encoded / 12.92;
    vec3 curve = pow((max(encoded, 0.0) + 0.055) / 1.055, vec3(2.4));
    return mix(curve, encoded / 12.92, lessThan(encoded, vec3(0.04045)));
}

vec3 linear_to_srgb(vec3 light) {
    if (!SOME(any(greaterThanEqual(light, vec3(0.0031308))))) return light * 12.92;
    vec3 curve = 1.055 * pow(max(light, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, light * 12.92, lessThan(light, vec3(0.0031308)));
}

// As `linear_to_srgb` up to 1, within 1e-5, in half the time. The power is taken of the mantissa,
// by a minimax polynomial, and of each bit of the exponent.
vec3 linear_to_srgb8(vec3 light) {
    if (!SOME(any(greaterThanEqual(light, vec3(0.0031308))))) return light * 12.92;
    ivec3 bits = floatBitsToInt(light);
    vec3 m = intBitsToFloat(bits & 0x7FFFFF | 0x3F800000), squared = m * m;
    vec3 curve = 0.433847682 + 0.874445891 * m + squared * (0.0939344275 * m - 0.335791858 - 0.0114251499 * squared);
    vec3 scale = mix(vec3(1.0), vec3(0.749153538), equal(bits & 1 << 23, ivec3(0)));
    scale = mix(scale, scale * 0.561231024, equal(bits & 2 << 23, ivec3(0)));
    scale = mix(scale, scale * 0.314980262, equal(bits & 4 << 23, ivec3(0)));
    scale = mix(scale, scale * 0.0992125657, equal(bits & 8 << 23, ivec3(0)));
    return mix(curve * scale - 0.055, light * 12.92, lessThan(light, vec3(0.0031308)));
}

// The working space is the one that the effect blends in.
#ifdef LINEAR
#define srgb_to_working(color) srgb_to_linear(color)
#define working_to_linear(color) (color)
#else
#define srgb_to_working(color) (color)
#define working_to_linear(color) srgb_to_linear(color)
#endif
