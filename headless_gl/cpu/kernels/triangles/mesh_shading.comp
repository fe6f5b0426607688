// Runs mesh.frag on a tile's queue of fragments, which share a material, and blends them in order.
// Each is shaded once, at the centroid of its samples.
#include <platform>
#include "shaders/meshes/mesh.frag"
#include "raster.glsl"
#include "planes.glsl"
#include "fragments.glsl"

uniform Planes u_planes[];
uniform int u_first_record;  // the triangle that the planes begin with
uniform bool u_keeps_samples, u_writes_depth;

void place_fragments(ivec2 corner, int fragment) {
    ivec4 has = ivec4(fragment) >> ivec4(0, 1, 2, 3) & 1;
    // The share of its samples on the right, and at the bottom.
    vec2 share = vec2(has.y + has.w, has.z + has.w) / float(has.x + has.y + has.z + has.w);
    vec2 centroid = vec2(corner + 2 * ivec2(fragment >> 4 & TILE.x - 1, fragment >> 9)) + share + 0.5;
#ifdef PIXEL_SHADING
    sample_spread = sqrt(share * (1.0 - share));
#endif
    // A lone sample takes its derivatives towards the others of its pixel, as in GL.
    gl_FragCoord.xy = derivative_origin(centroid, mix(vec2(1.0), vec2(-1.0), greaterThan(share, vec2(0.5))));
}

void blend_in_order(int count, int fragments[], int first, vec4 color, float colors[], float reversed_z[]) {
    shared vec4 shaded[LANES + 3];
    shared float depths[LANES];
    shaded[lane] = color;
    if (u_writes_depth) depths[lane] = reverse_depth(v_point.z);
    for (int own = 0; own < count; own++) {
        int fragment = fragments[first + own], pixel = fragment >> 4;
        float repeated = shuffle(load_lanes(float[](shaded), 4 * own), lane & 3);
        if (!u_keeps_samples) {
            colors[4 * (pixel & -4) + lane] += lane / 4 == (pixel & 3) ? repeated : 0.0;
            continue;
        }
        if (u_writes_depth) {  // such fragments are single samples
            int at = 4 * pixel + findLSB(fragment);
            if (shaded[own].a == 0.0 || !passes_depth(depths[own], reversed_z[at])) continue;
            reversed_z[at] = depths[own];
        }
        float run = (fragment & 1 << lane / 4) != 0 ? repeated : 0.0;
        blend_run(colors, 16 * pixel, run, 1.0 - alpha_of(run));
    }
}

void shade(ivec2 corner, int count, int fragments[], int owners[], float colors[], float reversed_z[]) {
#if defined(LIT) && defined(LOCAL_LIGHTS)
    list_lights(vec2(corner), vec2(corner + 2 * TILE), u_depth_range);
#endif
    for (int first = 0; first < count; first += LANES) {
        int fragment = fragments[first + lane], owner = owners[first + lane] - u_first_record;
        place_fragments(corner, fragment);
        if (all_lanes(owner == read_lane(owner, 0))) interpolate_varyings(u_planes[read_lane(owner, 0)], gl_FragCoord.xy);
        else interpolate_varyings(u_planes[owner], gl_FragCoord.xy);
        main();
        if (!any_lane(!discarded)) continue;
        vec4 color = discarded ? vec4(0.0) : o_color;
        int pixel = fragments[first] >> 4;
        if (!u_keeps_samples && all_lanes(fragment == 16 * (pixel + lane) + WHOLE)) {
            block_corner = ivec2(pixel, 0);
            blend_runs(colors, 4, transpose_quads(shuffle(color, lane % 4 * 4 + lane / 4)), vec4(1.0));
            continue;
        }
        ivec4 has = ivec4(fragment) >> ivec4(0, 1, 2, 3) & 1;
        float share = u_keeps_samples ? 1.0 : 0.25 * float(has.x + has.y + has.z + has.w);
        blend_in_order(min(count - first, LANES), fragments, first, color * share, colors, reversed_z);
    }
}
