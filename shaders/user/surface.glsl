// Runs a user's fragment(), and lights what it gives.
#ifdef LIT
#include "shaders/lights/brdf.glsl"

float diffuse_term(vec3 L) {
    float cosine = dot(surface.N, L), roughness = surface.roughness;
#if defined(MODE_DIFFUSE_LAMBERT_WRAP)
    return max(cosine + roughness, 0.0) / ((1.0 + roughness) * (1.0 + roughness));
#elif defined(MODE_DIFFUSE_TOON)
    return smoothstep(-roughness, max(roughness, 0.01), cosine);
#elif defined(MODE_DIFFUSE_BURLEY)  // Burley 2012
    float LoH = dot(L, normalize(L + surface.V + 1e-9));
    vec2 grazing = pow(1.0 - clamp(vec2(cosine, dot(surface.N, surface.V)), 0.0, 0.999999), vec2(5.0));
    grazing = 1.0 + (2.0 * LoH * LoH * roughness - 0.5) * grazing;
    return max(cosine, 0.0) * grazing.x * grazing.y;
#else
    return max(cosine, 0.0);
#endif
}

vec3 specular_term(vec3 L) {
#if defined(MODE_SPECULAR_DISABLED)
    return vec3(0.0);
#elif defined(MODE_SPECULAR_TOON)
    float middle = (1.0 - surface.roughness) * (1.0 - surface.roughness), width = 0.5 * surface.roughness + 1e-4;
    return vec3(smoothstep(middle - width, middle + width, dot(reflect(-L, surface.N), surface.V)) * middle);
#else
    return max(dot(surface.N, L), 0.0) * specular_lobe(L);
#endif
}

vec3 brdf(vec3 L) {
    vec3 diffuse = mix(vec3(diffuse_term(L)), vec3(1.0), fxr_backlight);
#ifdef WRITES_RIM
    float rim = pow(max(1.0 - dot(surface.N, surface.V), 1e-4), 16.0 * (1.0 - surface.roughness));
    diffuse += 3.14159265 * rim * fxr_rim.x * mix(vec3(1.0), fxr_albedo, fxr_rim.y);
#endif
    return surface.diffuse * diffuse + specular_term(L);
}
#include "shaders/lights/lighting.glsl"

// `normal` is the geometry's own.
vec3 lit_albedo(vec3 point, vec3 normal) {
    vec3 f0 = mix(vec3(0.16 * fxr_specular * fxr_specular), fxr_albedo, fxr_metallic);
    surface = Surface(0.99 * fxr_albedo * (1.0 - fxr_metallic), f0, fxr_roughness, fxr_shading_normal * FLIP_Z, to_eye(point));
#ifdef MODE_SHADOWS_DISABLED
    vec3 light = direct_light(point, 1.0, 0.0) * fxr_occlusion.y;
#else
    vec3 light = direct_light(point, sunlight(point, normal), 0.0) * fxr_occlusion.y;
#endif
#ifndef MODE_AMBIENT_LIGHT_DISABLED
    light += u_ambient * fxr_albedo * fxr_occlusion.x;
#endif
    return light;
}
#endif

#define slopes_of(uv) mat2(dFdx(uv), dFdy(uv))

// Return light, in the shader's colour space, and straight alpha. `uv` has v up.
vec4 user_color(vec3 point, vec3 normal, vec2 pixel, vec2 uv, mat2 uv_slopes) {
    fxr_point = point * FLIP_Z;
    fxr_pixel = pixel / u_fxr_zoom;
    fxr_uv = vec2(uv.x, 1.0 - uv.y);
    fxr_uv_slopes = mat2(1.0, 0.0, 0.0, -1.0) * uv_slopes;
    user_fragment();
#ifdef LIT
    vec3 light = lit_albedo(point, normal) + fxr_emission;
#else
    vec3 light = fxr_albedo + fxr_emission;
#endif
#ifdef MODE_BLEND_MUL
    fxr_alpha = 1.0;
#endif
    // Neither a NaN nor an infinity may reach the frame.
    light = mix(vec3(0.0), min(light, 65504.0), greaterThan(light, vec3(0.0)));
    return fxr_is_discarded ? vec4(0.0) : vec4(light, fxr_alpha);
}

// For the passes: the shader's normal, if it has one.
vec3 user_normal(vec3 otherwise) {
    return fxr_shading_normal == vec3(0.0) ? otherwise : fxr_shading_normal * FLIP_Z;
}

// What a light in the working space adds to the frame.
vec3 weighted(vec3 light, float alpha) {
#if defined(PREMULTIPLIED)
    return light;
#elif defined(MODE_BLEND_SUB)
    return -light * alpha;
#else
    return light * alpha;
#endif
}

vec4 premultiplied(vec4 color) {
#if defined(CANVAS_ITEM)
    color.rgb = srgb_to_working(color.rgb);
#elif !defined(LINEAR)
    color.rgb = linear_to_srgb(color.rgb);
#endif
    return vec4(weighted(color.rgb, color.a), color.a);
}
