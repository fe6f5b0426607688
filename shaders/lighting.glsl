// Sums the lights at a point in view space. The includer defines `vec3 brdf(vec3 L)`.
// Clustered shading: only the lights in the point's tile and depth slice are visited.
#ifdef SHADOW
#include "shadow.glsl"
#endif

// Three texels a light: position and 1 / range^2; colour and cone scale; axis and cone offset.
uniform sampler2D u_lights;
uniform isampler2D u_clusters;  // where each cluster's list begins, and then the lists
uniform ivec3 u_cluster_grid;
uniform vec2 u_slicing;         // slice = sqrt((depth - x) * y)
uniform int u_directional_count;      // how many lights, at the front, shine everywhere
uniform vec3 u_ambient;

int cluster_entry(int index) {
    return texelFetch(u_clusters, ivec2(index & 1023, index >> 10), 0).r;
}

// `radius_squared` is that of what is lit, and keeps a light inside it finite.
vec3 direct_light(vec3 point, vec3 normal, float radius_squared) {
    vec3 total = vec3(0.0);
    for (int light = 0; light < u_directional_count; light++) {
        vec3 color = texelFetch(u_lights, ivec2(1, light), 0).rgb;
        vec3 L = -texelFetch(u_lights, ivec2(2, light), 0).xyz;
#ifdef SHADOW
        if (light == 0) color *= shadow_pcf(point, normal == vec3(0.0) ? L : normal);
#endif
        total += color * brdf(L);
    }
#ifdef LOCAL_LIGHTS
    vec3 pixel = project(point, 1.0);
    vec2 tile = pixel.xy / pixel.z / u_viewport * vec2(u_cluster_grid.xy);
    float slice = sqrt(max(point.z - u_slicing.x, 0.0) * u_slicing.y);
    ivec3 cell = ivec3(clamp(vec3(tile, slice), vec3(0.0), vec3(u_cluster_grid - 1)));
    int cluster = (cell.z * u_cluster_grid.y + cell.y) * u_cluster_grid.x + cell.x;
    int end = cluster_entry(cluster + 1);
    for (int entry = cluster_entry(cluster); entry < end; entry++) {
        int light = cluster_entry(entry);
        vec4 position = texelFetch(u_lights, ivec2(0, light), 0);
        vec4 color = texelFetch(u_lights, ivec2(1, light), 0);
        vec3 offset = position.xyz - point;
        float squared = max(dot(offset, offset), 1e-8);
        vec3 L = offset * inversesqrt(squared);
        float ratio = squared * position.w;
        float window = max(1.0 - ratio * ratio, 0.0);  // Karis 2013
#ifdef SPOT_LIGHTS
        vec4 axis = texelFetch(u_lights, ivec2(2, light), 0);
        color.rgb *= smoothstep(0.0, 1.0, dot(-L, axis.xyz) * color.w + axis.w);
#endif
        total += color.rgb * brdf(L) * window * window / (squared + radius_squared);
    }
#endif
    return total;
}
