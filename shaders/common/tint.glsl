#include <blend_modes>

// Turn a particle's sRGB colour into the light and coverage that its blend mode calls for.
vec4 tint(vec4 color, float intensity, float mode) {
    float weight = mode == BLEND_PREMULTIPLIED ? 1.0 : color.a;
    vec3 light = srgb_to_working(color.rgb) * intensity * weight;
    return vec4(light, mode == BLEND_ADDITIVE ? 0.0 : color.a);
}

// A user's shader is given the colour, and what it returns is not multiplied by that again.
vec4 untinted(float intensity, float mode) {
    return vec4(vec3(intensity), mode == BLEND_ADDITIVE ? 0.0 : 1.0);
}
