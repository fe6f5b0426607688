// The shadow of the first directional light, by percentage-closer filtering over a disc.
// The comparison is our own, since drivers differ in how they filter theirs.
#include <bounds_cell>
uniform sampler2D u_shadow_map;
uniform sampler2D u_shadow_bounds;  // the least and the greatest depth round each cell
uniform mat4 u_to_shadow;  // from view space to the map's texels, and its depth
uniform float u_filter_radius;  // the disc's radius, in texels

float shadow_pcf(vec3 point, vec3 normal) {
    vec3 at = (u_to_shadow * vec4(point, 1.0)).xyz;
    // Receiver-plane depth bias (Isidoro 2006), so that a wide disc does not shadow a slope.
    vec3 tangent = cross(normal, abs(normal.x) < 0.6 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0));
    vec3 plane = cross(mat3(u_to_shadow) * tangent, mat3(u_to_shadow) * cross(normal, tangent));
    float size = float(textureSize(u_shadow_map, 0).x), steepest = 8.0 / size;
    vec2 slope = abs(plane.z) > 1e-30 ? clamp(-plane.xy / plane.z, -steepest, steepest) : vec2(0.0);
    at.z -= 0.5 * (abs(slope.x) + abs(slope.y) + 1.0 / size);

    float radius = u_filter_radius + 0.5;
    bool on_map = all(lessThan(abs(at.xy - 0.5 * size), vec2(0.5 * size - radius - 1.0)));
    // Most points are wholly lit or wholly dark, which the bounds tell without filtering.
    vec2 bounds = texelFetch(u_shadow_bounds, ivec2(clamp(at.xy, 0.0, size - 1.0) / BOUNDS_CELL), 0).xy;
    float tilt = 4.0 * (abs(slope.x) + abs(slope.y));
    bool is_lit = !on_map || bounds.x >= min(at.z + tilt, 1.0);
    bool is_dark = !is_lit && bounds.y < min(at.z - tilt, 1.0);
    int span = is_lit || is_dark ? 0 : int(ceil(2.0 * radius));
    vec2 first = floor(at.xy - radius + 0.5);
    float shaded = 0.0, total = 1e-9;
    for (int row = 0; row < span; row++) {
        for (int column = 0; column < span; column++) {
            vec2 texel = first + vec2(column, row), offset = texel + 0.5 - at.xy;
            float weight = clamp(radius - length(offset), 0.0, 1.0);
            float depth = texelFetch(u_shadow_map, ivec2(texel), 0).r;
            shaded += depth < min(at.z + dot(slope, offset), 1.0) ? weight : 0.0;
            total += weight;
        }
    }
    return is_dark ? 0.0 : 1.0 - shaded / total;
}
