// Lays the opaque meshes and the water over the background. The surface is shaded once for a
// pixel, and met by a ray for each of its samples.
#include "color.glsl"
#include "view.glsl"
#include "samples.glsl"
#include "shapes.glsl"
#include "images.glsl"
#include "surface.glsl"
#include "lighting.glsl"

uniform sampler2D u_meshes, u_mesh_depths, u_reflection;
uniform mat3 u_to_world;
uniform vec3 u_eye;
uniform vec3 u_color;
uniform vec3 u_extinction;  // per unit of the way through water
uniform vec2 u_finish;      // reflectivity, roughness
uniform vec4 u_texturing;   // source, 1 / texture_size, drift
uniform vec4 u_waves[12];   // radians per unit along x and z, phase, slope

out vec4 o_color;

// `blur` is the pixel's size on the water; waves finer than that would only sparkle.
vec2 slope_at(vec2 place, float blur) {
    vec2 slope = vec2(0.0);
    for (int index = 0; index < 12; index++) {
        vec4 wave = u_waves[index];
        float number = length(wave.xy);
        float sharp = 1.0 - smoothstep(0.7, 2.5, number * blur);
        slope += wave.xy / number * wave.w * sharp * cos(dot(wave.xy, place) + wave.z);
    }
    return slope;
}

void main() {
    vec4 depths = vec4(water_depth(0), water_depth(1), water_depth(2), water_depth(3));
    float nearest = min(min(depths.x, depths.y), min(depths.z, depths.w));
    float farthest = max(max(depths.x, depths.y), max(depths.z, depths.w));
    float middle = u_perspective > 0.0 ? 4.0 / dot(1.0 / depths, vec4(1.0)) : dot(depths, vec4(0.25));
    float depth = min(farthest < NOTHING ? middle : nearest, 1e6);
    vec3 point = unproject(gl_FragCoord.xy, depth), eye = towards_eye(point);
    vec2 place = (u_eye + u_to_world * point).xz;
    float pixel = mix(1.0, depth, u_perspective) / u_focal;
    float blur = pixel / max(dot(eye, u_water_plane.xyz), 1e-4);

    vec2 slope = slope_at(place, blur);
    vec3 normal = normalize(vec3(-slope.x, 1.0, -slope.y)) * u_to_world;
    vec3 color = u_color;
#ifdef TEXTURE
    vec2 uv = (place - u_texturing.zw) * u_texturing.y * vec2(1.0, -1.0);
    color *= tiled_texel(u_texturing.x, uv, vec2(pixel, blur) * u_texturing.y).rgb;
#endif
    surface = Surface(color, vec3(0.0), 1.0, normal, eye);
    vec3 deep = u_ambient * color + gathered_light(point, u_water_plane.xyz, 0.0);
    surface = Surface(vec3(0.0), vec3(u_finish.x), u_finish.y, normal, eye);
    vec3 glints = gathered_light(point, u_water_plane.xyz, 0.0);

    // A tilted mirror swings the picture up and down far more than sideways.
    vec3 tilt = normal - u_water_plane.xyz;
    vec2 swing = vec2(0.3 * tilt.x, -tilt.y - tilt.z) * 0.5 * u_viewport.y;
    vec2 mirrored = (gl_FragCoord.xy + swing) / 2.0 + 1.0;  // it is half size, with a border
    vec4 image = texture(u_reflection, mirrored / vec2(textureSize(u_reflection, 0)));
    vec3 sky = working_to_linear(image.rgb);
    float fresnel = mix(u_finish.x, 1.0, pow(1.0 - clamp(dot(normal, eye), 0.0, 0.999999), 5.0));

    o_color = vec4(0.0);
    for (int index = 0; index < 4; index++) {
        vec4 mesh = texelFetch(u_meshes, sample_place(index), 0);
        float way = (mesh_depth(u_mesh_depths, index) - depths[index]) / abs(eye.z);
        vec3 beneath = mix(deep, working_to_linear(mesh.rgb), exp(-clamp(way, 0.0, 1e9) * u_extinction));
        vec3 light = mix(beneath, sky, fresnel) + glints;
#ifndef LINEAR
        light = to_srgb(light);
#endif
        o_color += 0.25 * (way > 0.0 ? vec4(light, mix(1.0, image.a, fresnel)) : mesh);
    }
}
