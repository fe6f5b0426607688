// Composites the opaque meshes and the water over the background. The surface is shaded once for a
// pixel, and met by a ray for each of its samples.
#include "shaders/common/color.glsl"
#include "shaders/common/view.glsl"
#include "samples.glsl"
#include "shaders/common/shapes.glsl"
#include "shaders/common/textures.glsl"
#include "shaders/lights/brdf.glsl"
#include "shaders/lights/lighting.glsl"

uniform sampler2D u_reflection;
uniform mat3 u_to_world;
uniform vec3 u_eye;
uniform vec3 u_color;
uniform vec3 u_extinction;  // per unit of the distance through water
uniform float u_reflectivity, u_roughness;
uniform float u_texture, u_uv_scale;
uniform vec2 u_drift;
uniform vec4 u_waves[12];   // radians per unit along x and z, phase, slope

out vec4 o_color;

// `footprint` is the pixel's size on the water; waves finer than that would only sparkle.
vec2 slope_at(vec2 xz, float footprint) {
    vec2 slope = vec2(0.0);
    for (int index = 0; index < 12; index++) {
        vec4 wave = u_waves[index];
        float wavenumber = length(wave.xy);
        float sharp = 1.0 - smoothstep(0.7, 2.5, wavenumber * footprint);
        if (!SOME(sharp > 0.0)) break;  // the later ones are finer still
        slope += wave.xy / wavenumber * wave.w * sharp * cos(dot(wave.xy, xz) + wave.z);
    }
    return slope;
}

// Return the surface's colour, over the light that comes up from beneath.
vec4 water_color(vec3 beneath, vec4 sky, float fresnel, vec3 specular) {
    vec3 light = mix(beneath, sky.rgb, fresnel) + specular;
#ifndef LINEAR
    light = linear_to_srgb(light);
#endif
    return vec4(light, mix(1.0, sky.a, fresnel));
}

void main() {
    vec4 depths = water_depths(), meshes = mesh_depths();
    bool has_meshes = SOME(any(lessThan(meshes, vec4(FAR_AWAY))));
    o_color = vec4(0.0);
    if (!SOME(any(lessThan(depths, meshes)))) {
        if (!has_meshes) discard;
        for (int index = 0; index < 4; index++) o_color += 0.25 * mesh_color(index);
        return;
    }
    float nearest = min(min(depths.x, depths.y), min(depths.z, depths.w));
    float farthest = max(max(depths.x, depths.y), max(depths.z, depths.w));
    float middle = u_perspective > 0.0 ? 4.0 / dot(1.0 / depths, vec4(1.0)) : dot(depths, vec4(0.25));
    float depth = min(farthest < FAR_AWAY ? middle : nearest, 1e6);
    vec3 point = unproject(gl_FragCoord.xy, depth), V = to_eye(point);
    vec2 xz = (u_eye + u_to_world * point).xz;
    float pixel = mix(1.0, depth, u_perspective) / u_focal;
    float footprint = pixel / max(dot(V, u_water_plane.xyz), 1e-4);

    vec2 slope = slope_at(xz, footprint);
    vec3 normal = normalize(vec3(-slope.x, 1.0, -slope.y)) * u_to_world;
    vec3 color = u_color;
#ifdef TEXTURE
    vec2 uv = (xz - u_drift) * u_uv_scale * vec2(1.0, -1.0);
    color *= sample_texture(u_texture, uv, vec2(pixel, footprint) * u_uv_scale, true).rgb;
#endif
    float shadow = sunlight(point, u_water_plane.xyz);
    surface = Surface(color, vec3(0.0), 1.0, normal, V);
    vec3 deep = u_ambient * color + direct_light(point, shadow, 0.0);
    surface = Surface(vec3(0.0), vec3(u_reflectivity), u_roughness, normal, V);
    vec3 specular = direct_light(point, shadow, 0.0);

    // A tilted mirror swings the picture up and down far more than sideways.
    vec3 tilt = normal - u_water_plane.xyz;
    vec2 swing = vec2(0.3 * tilt.x, -tilt.y - tilt.z) * 0.5 * u_viewport.y;
    vec2 mirrored = (gl_FragCoord.xy + swing) / 2.0 + 1.0;  // it is half size, with a border
    vec4 sky = texture(u_reflection, mirrored / vec2(textureSize(u_reflection, 0)));
    sky.rgb = working_to_linear(sky.rgb);
    float fresnel = mix(u_reflectivity, 1.0, pow(1.0 - clamp(dot(normal, V), 0.0, 0.999999), 5.0));

    if (!has_meshes) {
        o_color = water_color(deep, sky, fresnel, specular) * dot(vec4(lessThan(depths, meshes)), vec4(0.25));
        return;
    }
    vec4 distances = (meshes - depths) / abs(V.z);
    for (int index = 0; index < 4; index++) {
        vec4 mesh = mesh_color(index);
        vec3 passing = exp(-clamp(distances[index], 0.0, 1e9) * u_extinction);
        vec4 water = water_color(mix(deep, working_to_linear(mesh.rgb), passing), sky, fresnel, specular);
        o_color += 0.25 * (distances[index] > 0.0 ? water : mesh);
    }
}
