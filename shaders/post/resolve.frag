// From the HDR frame to an output's pixels: sRGB in LEVELS steps, or else linear light.
#include "shaders/common/color.glsl"

#ifdef UINT16_OUTPUT
const float LEVELS = 65535.0;
#else
const float LEVELS = 255.0;
#endif

uniform sampler2D u_scene;
uniform sampler2D u_bloom;
uniform sampler2D u_plate;
uniform vec2 u_texel;
uniform float u_gain;
uniform float u_vignette;

out vec4 o_color;

// Narkowicz's ACES fit (2016), with a gentler toe, and scaled to approach white without
// reaching it. A little of each channel leaks into the others, so pure colours too burn out.
vec3 filmic(vec3 light) {
    const float EXPOSURE = 0.8, LEAK = 0.04, A = 2.43;
    vec3 x = light * (EXPOSURE * (1.0 - LEAK)) + (light.r + light.g + light.b) * (EXPOSURE * LEAK / 3.0);
    return x * (x + 0.085 / A) / (x * (x + 0.59 / A) + 0.14 / A);
}

// Just under half a level either way, so that a colour which needs no dither gets none.
float dither(uvec2 pixel) {
    uint phase = pixel.x * 3242174889u + pixel.y * 2447445414u;  // the R2 sequence (Roberts 2018)
    return (float(int(phase >> 8)) / 16777216.0 - 0.5) * (0.96 / 255.0);
}

#ifdef TONE_CURVE
uniform mat3 u_tone_before, u_tone_after;
uniform vec3 u_tone_numerator, u_tone_denominator;

vec3 quadratic(vec3 terms, vec3 x) {
    return (terms.x * x + terms.y) * x + terms.z;
}
#endif

vec3 tone_mapped(vec3 light) {
#if defined(FILMIC)
    light = filmic(clamp(light, 0.0, 1e6));
#elif defined(TONE_CURVE)
    vec3 x = u_tone_before * clamp(light, 0.0, 1e6);
    light = max(u_tone_after * (quadratic(u_tone_numerator, x) / quadratic(u_tone_denominator, x)), 0.0);
#endif
    return min(light, 1.0);
}

vec3 encoded(vec3 light) {
#if defined(UINT16_OUTPUT) || defined(BEFORE_SHADER)
    return linear_to_srgb(tone_mapped(light));
#else
    return linear_to_srgb8(tone_mapped(light));
#endif
}

#ifdef FOOTAGE
// Lay the graded effect over the footage. Both are in the working space.
vec3 over_plate(vec3 effect, float alpha) {
    vec3 plate = own_texel(u_plate).rgb;
#ifndef PLATE_TARGET
    plate = srgb_to_working(plate);
#endif
#if (defined(FILMIC) || defined(TONE_CURVE)) && !defined(FLOAT_OUTPUT)
    // As the screen blend mode: added light rolls off on bright footage too, and never clips.
    return effect + plate * (1.0 - max(effect, clamp(alpha, 0.0, 1.0)));
#else
    return effect + plate * (1.0 - clamp(alpha, 0.0, 1.0));
#endif
}
#endif

float brightest(vec3 color) {
    return max(max(color.r, color.g), color.b);
}

void main() {
    vec4 scene = drawn_texel(u_scene);
    vec3 color = scene.rgb;
#if defined(LINEAR) || defined(GRADE)
    vec3 light = working_to_linear(min(color, 1e6));
#ifdef BLOOM
    light += magnified(u_bloom, u_texel);
#endif
#ifdef GRADE
    vec2 outwards = gl_FragCoord.xy * u_texel * 2.0 - 1.0;
    light *= u_gain * (1.0 - u_vignette * smoothstep(0.0, 2.0, dot(outwards, outwards)));
#endif
#if defined(FOOTAGE) && !defined(PLATE_TARGET) && !defined(FLOAT_OUTPUT) && !defined(UINT16_OUTPUT)
    if (!SOME(brightest(abs(light)) + scene.a > 5e-5)) {  // less changes no level of the footage
        o_color = vec4(own_texel(u_plate).rgb, 1.0);
        return;
    }
#endif
#if defined(FLOAT_OUTPUT)
#ifdef FOOTAGE
    color = min(light, 65504.0);
#else
    color = clamp(light, 0.0, 65504.0);  // a shader may have subtracted more than there was
#endif
#elif defined(FOOTAGE) && defined(LINEAR)
    color = tone_mapped(light);
#else
    color = encoded(light);
#endif
#endif

    float dithered = 1.0;
#ifdef FOOTAGE
    dithered = min(4096.0 * (brightest(color) + scene.a), 1.0);  // not where it shows untouched
#if defined(FLOAT_OUTPUT) && !defined(LINEAR)
    color = srgb_to_linear(over_plate(linear_to_srgb(color), scene.a));
#elif defined(LINEAR) && !defined(FLOAT_OUTPUT)
    color = linear_to_srgb(min(over_plate(color, scene.a), 1.0));
#else
    color = over_plate(color, scene.a);
#endif
#endif
#ifdef DITHER
    color += dither(uvec2(ivec2(gl_FragCoord.xy))) * dithered;
#endif
#if defined(TRANSPARENT) && defined(LINEAR) && !defined(FLOAT_OUTPUT) && !defined(COVERAGE_ALPHA)
    // Viewers blend sRGB values. Take the alpha with which a half-covered pixel keeps its colour.
    float own = brightest(encoded(light / clamp(scene.a, 1e-6, 1.0)));
    scene.a = max(scene.a, brightest(encoded(light)) / max(own, 1e-6));
#endif
#if defined(BEFORE_SHADER)  // which takes premultiplied sRGB, and is followed by a plain resolve
#ifdef FLOAT_OUTPUT
    color = linear_to_srgb(color);
#else
    color = clamp(color, 0.0, 1.0);
#endif
#ifdef TRANSPARENT
    o_color = vec4(color, clamp(scene.a, 0.0, 1.0));
#else
    o_color = vec4(color, 1.0);
#endif
#elif defined(TRANSPARENT) && (defined(FLOAT_OUTPUT) || defined(COVERAGE_ALPHA))
    o_color = vec4(color, clamp(scene.a, 0.0, 1.0));
#elif defined(TRANSPARENT)
    // Light needs alpha to be seen: take at least what gives the same picture over black.
    vec4 levels = floor(clamp(vec4(color, scene.a), 0.0, 1.0) * LEVELS + 0.5);
    float alpha = max(max(levels.r, levels.g), max(levels.b, levels.a));
    o_color = vec4(levels.rgb / max(alpha, 1.0), alpha / LEVELS);
#else
    o_color = vec4(color, 1.0);
#endif
}
