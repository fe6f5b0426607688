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

// The working space is the one that the effect blends in.
#ifdef LINEAR
#define srgb_to_working(color) srgb_to_linear(color)
#define working_to_linear(color) (color)
#else
#define srgb_to_working(color) (color)
#define working_to_linear(color) srgb_to_linear(color)
#endif
