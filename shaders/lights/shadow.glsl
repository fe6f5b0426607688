// The shadow of the first directional light, by percentage-closer filtering over a disc.
// The comparison is our own, since drivers differ in how they filter theirs.
#ifdef SHADOW
#include <bounds_cell>
uniform sampler2D u_shadow_map;
uniform sampler2D u_shadow_bounds;  // the least and the greatest depth round each cell
uniform mat4 u_to_shadow;  // from view space to the map's texels, and its depth
uniform float u_filter_radius;  // in texels
#define DISC_RADIUS (u_filter_radius + 0.5)

float disc_weight(vec2 offset) {
    return clamp(DISC_RADIUS - length(offset), 0.0, 1.0);
}

// `depth` is the map's, so many texels from the receiver.
bool is_shadowed(float depth, vec3 at, vec2 slope, vec2 offset) {
    return depth < min(at.z + dot(slope, offset), 1.0);
}

// The back end's loop over the disc. It gives 1 where it is not needed.
float filtered_shadow(vec3 at, vec2 slope, bool is_needed);
#include <shadow_filter>

float lit_fraction(vec3 at, vec2 slope, float size, bool is_needed) {
    at.z -= 0.5 * (abs(slope.x) + abs(slope.y) + 1.0 / size);
    bool on_map = all(lessThan(abs(at.xy - 0.5 * size), vec2(0.5 * size - DISC_RADIUS - 1.0)));
    // Most points are wholly lit or wholly dark, which the bounds tell without filtering.
    vec2 bounds = texelFetch(u_shadow_bounds, ivec2(clamp(at.xy, 0.0, size - 1.0) / BOUNDS_CELL), 0).xy;
    float tilt = 4.0 * (abs(slope.x) + abs(slope.y));
    bool is_lit = !on_map || bounds.x >= min(at.z + tilt, 1.0);
    bool is_dark = !is_lit && bounds.y < min(at.z - tilt, 1.0);
    float filtered = filtered_shadow(at, slope, is_needed && !is_lit && !is_dark);
    return is_dark ? 0.0 : filtered;
}
#endif

float mesh_shadow(vec3 point, vec3 normal, bool is_needed) {
#ifdef SHADOW
    vec3 at = (u_to_shadow * vec4(point, 1.0)).xyz;
    float size = float(textureSize(u_shadow_map, 0).x), steepest = 8.0 / size, lit = 0.0;
    if (!SOME(all(lessThan(abs(at.xy - 0.5 * size) - sample_reach(at.xy), vec2(0.5 * size))))) return 1.0;
    // Receiver-plane depth bias (Isidoro 2006), so that a wide disc does not shadow a slope.
    mat3 axes = mat3(u_to_shadow);
    vec3 plane = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * normal;
    vec2 slope = abs(plane.z) > 1e-30 ? clamp(-plane.xy / plane.z, -steepest, steepest) : vec2(0.0);
    OVER_SAMPLES(lit, any(greaterThan(sample_reach(at.xy), vec2(0.25 * u_filter_radius))), lit_fraction(TAP(at), slope, size, is_needed));
    return lit;
#else
    return 1.0;
#endif
}

#ifdef SMOKE_SHADOW
uniform sampler2D u_smoke_map;  // see smoke_shadows.py
uniform mat4 u_to_smoke;
#endif

float smoke_shadow(vec3 point) {
#ifdef SMOKE_SHADOW
    vec2 size = vec2(textureSize(u_smoke_map, 0));
    vec3 at = (u_to_smoke * vec4(point, 1.0)).xyz;
    float depth = clamp(at.z, 0.0, 0.9999) * (size.y / size.x);
    vec2 texel = clamp(at.xy, 0.5, size.x - 0.5) + vec2(0.0, floor(depth) * size.x);
    vec2 ends = textureLod(u_smoke_map, texel / size, 0.0).xy;
    return mix(ends.x, ends.y, fract(depth));
#else
    return 1.0;
#endif
}

// The share of the first light that reaches a point. Where it is not needed, it may be too high.
float sunlight(vec3 point, vec3 normal, bool is_needed) {
    return mesh_shadow(point, normal, is_needed) * smoke_shadow(point);
}

float sunlight(vec3 point, vec3 normal) {
    return sunlight(point, normal, true);
}
