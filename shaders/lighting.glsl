// Sums the lights at a point in view space. The includer defines how its surface answers one:
//   vec3 answer(vec3 towards_light)
// Only the lights in the point's cluster, a tile of the frame and a slice of depth, are visited.
#ifdef SHADOW
#include "shadow.glsl"
#endif

// Three texels a light: place and 1 / range^2; colour and cone scale; axis and cone offset.
uniform sampler2D u_lights;
uniform isampler2D u_clusters;  // where each cluster's list begins, and then the lists
uniform ivec3 u_grid;
uniform vec2 u_slicing;         // slice = sqrt((depth - x) * y)
uniform int u_directional;      // how many lights, at the front, shine everywhere
uniform vec3 u_ambient;

int cluster_entry(int index) {
    return texelFetch(u_clusters, ivec2(index & 1023, index >> 10), 0).r;
}

// `spread` is the squared size of what is lit, which keeps a light inside it finite.
vec3 gathered_light(vec3 point, vec3 normal, float spread) {
    vec3 total = vec3(0.0);
    for (int light = 0; light < u_directional; light++) {
        vec3 color = texelFetch(u_lights, ivec2(1, light), 0).rgb;
        vec3 towards = -texelFetch(u_lights, ivec2(2, light), 0).xyz;
#ifdef SHADOW
        if (light == 0) color *= sunlight(point, normal == vec3(0.0) ? towards : normal);
#endif
        total += color * answer(towards);
    }
#ifdef LOCAL_LIGHTS
    vec3 pixel = project(point, 1.0);
    vec2 tile = pixel.xy / pixel.z / u_viewport * vec2(u_grid.xy);
    float slice = sqrt(max(point.z - u_slicing.x, 0.0) * u_slicing.y);
    ivec3 cell = ivec3(clamp(vec3(tile, slice), vec3(0.0), vec3(u_grid - 1)));
    int cluster = (cell.z * u_grid.y + cell.y) * u_grid.x + cell.x;
    int end = cluster_entry(cluster + 1);
    for (int entry = cluster_entry(cluster); entry < end; entry++) {
        int light = cluster_entry(entry);
        vec4 place = texelFetch(u_lights, ivec2(0, light), 0);
        vec4 color = texelFetch(u_lights, ivec2(1, light), 0);
        vec3 offset = place.xyz - point;
        float squared = max(dot(offset, offset), 1e-8);
        vec3 towards = offset * inversesqrt(squared);
        float edge = squared * place.w;
        float window = max(1.0 - edge * edge, 0.0);
#ifdef SPOT_LIGHTS
        vec4 axis = texelFetch(u_lights, ivec2(2, light), 0);
        color.rgb *= smoothstep(0.0, 1.0, dot(-towards, axis.xyz) * color.w + axis.w);
#endif
        total += color.rgb * answer(towards) * window * window / (squared + spread);
    }
#endif
    return total;
}
