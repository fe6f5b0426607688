// Marches rays through a lit volume, a block at a time, from front to back.
#include <platform>
#include "shaders/common/color.glsl"
#include "shaders/common/view.glsl"
#include "cells.glsl"

const float NOISE_TEXELS_A_CELL = 1.5;
const float FINENESS = 8.0, MOST_PARTS = 4.0;
const float TAP = 0.25;  // cells; two reads, so far to either side, round off the creases between cells
const float OPAQUE_BELOW = 0.003;  // the transmittance at which a ray ends

uniform vec8 u_lit[];         // scattered light and smoke; heat
uniform vec3 u_low;           // of its region
uniform float u_clearance[];  // for each brick: how many cells round it are surely empty
uniform vec8 u_offsets[];
uniform ivec3 u_halved;       // the size of those
uniform vec4 u_noise[];
uniform int u_noise_side;
uniform vec2 u_detail;        // the strength of each set of texture coordinates
uniform vec4 u_emission[];
uniform float u_emission_entries;
uniform mat3x4 u_to_cells;
uniform float u_cell, u_step;  // the latter in depth
uniform vec2 u_depths;         // of the slab
uniform float u_front;         // the depth at which the nearest slab begins
uniform float u_opacity;
uniform ivec2 u_columns;
uniform sampler2D u_scene_depth;
buffer float u_pixels[];
uniform int u_pitch;

vec4 noise_at(vec3 at) {
    Grid block = unpadded(ivec3(u_noise_side - 1));
    vec3 weights;
    int corner = corner_of(block, fract(at * (NOISE_TEXELS_A_CELL / u_noise_side)) * u_noise_side, weights);
    return interpolate(u_noise, corner, ivec2(block.row, block.plane), weights);
}

// Noise displaces where the grid is read, and thickens or thins the smoke.
vec4 detail_at(vec3 at) {
#ifdef DETAIL
    vec8 offsets = trilinear(u_offsets, padded(u_halved), clamp(at * 0.5 + 0.25, vec3(1.0), vec3(u_halved)));
    return noise_at(at + u_low + offsets.xyz) * u_detail.x + noise_at(at + u_low + offsets.hi.xyz + 7.3) * u_detail.y;
#else
    return vec4(0.0);
#endif
}

// Return the light that a unit of length sends on, and its extinction.
vec4 tap_at(vec3 at, float thickening) {
    vec8 found = trilinear(u_lit, grid, at);
    float smoke = found.w * thickening;
    vec3 emission = u_emission[int(clamp(found.hi.x * u_emission_entries + 0.5, 0.0, u_emission.length() - 1))].rgb;
#if defined(MOTION_LAYER) || defined(NORMAL_LAYER)
    smoke += max(max(emission.r, emission.g), emission.b) * (1.0 + smoke);  // fire has values to show
    emission = vec3(0.0);
#endif
    return vec4(found.xyz * smoke + emission * (1.0 + smoke), smoke);
}

vec4 medium_at(vec3 at, vec4 detail) {
    float thickening = clamp(1.0 + detail.w, 0.1, 1.9);
    return 0.5 * (tap_at(at + detail.xyz + TAP, thickening) + tap_at(at + detail.xyz - TAP, thickening));
}

// Steps are split where they add much to the picture. The share of a step that
// one part takes is no whole fraction, so that it changes smoothly from pixel to pixel.
float part_of(vec4 before, vec4 after, float stride, float transmittance, vec3 gathered) {
    vec4 added = max(before, after) * (stride * transmittance);
#if defined(MOTION_LAYER) || defined(NORMAL_LAYER)
    float light = 0.0;
#else
    float light = dot(added.rgb, vec3(1.0)) / (0.1 + dot(gathered, vec3(1.0)));
#endif
    return inversesqrt(clamp(FINENESS * max(added.a, light), 1.0, MOST_PARTS * MOST_PARTS));
}

// Return the depths between which each ray is inside the grid.
vec2 span_of(vec3 origin, vec3 direction) {
    vec3 inverse = 1.0 / mix(vec3(1e-12), direction, greaterThan(abs(direction), vec3(1e-12)));
    vec3 low = -origin * inverse, high = (vec3(u_size) + 1.0 - origin) * inverse;
    vec3 enters = min(low, high), leaves = max(low, high);
    return vec2(max(max(enters.x, enters.y), enters.z), min(min(leaves.x, leaves.y), leaves.z));
}

float clearance_at(vec3 at) {
    ivec3 brick = ivec3(clamp((at - 0.5) / BRICK, vec3(0.0), vec3(u_bricks - 1)));
    return u_clearance[(brick.z * u_bricks.y + brick.y) * u_bricks.x + brick.x];
}

vec4 marched(vec2 pixel, vec2 depths) {
    vec3 start = unproject(pixel, 0.0), ahead = unproject(pixel, 1.0);
    vec3 origin = transformed(u_to_cells, start), direction = transformed(u_to_cells, ahead) - origin;
    vec2 span = span_of(origin, direction);
    float cells_a_step = length(direction) * u_step, first = max(span.x, depths.x), last = min(span.y, depths.y);
#ifdef OCCLUDED
    vec4 scene = own_texel(u_scene_depth);
    last = min(last, max(max(scene.x, scene.y), max(scene.z, scene.w)) + u_step);
#endif
    float height = dot(u_clip_plane, vec4(start, 1.0)), climb = dot(u_clip_plane.xyz, ahead - start);
    float number = floor(first / u_step), transmittance = 1.0, stride = cells_a_step * u_cell;
    vec4 color = vec4(0.0), before = vec4(0.0), earlier_detail = vec4(0.0);
    for (int count = 8 * (u_size.x + u_size.y + u_size.z); count > 0; count--) {
        float depth = number * u_step;
        bool is_active = depth - u_step < last && transmittance > OPAQUE_BELOW;
        if (!any_lane(is_active)) break;
        vec3 at = origin + direction * depth;
        float clear = clearance_at(at);
        number += max(floor(clear / cells_a_step), 1.0);
        is_active = is_active && clear < 0.0;
        if (!any_lane(is_active)) {
            before = vec4(0.0);
            continue;
        }
        vec4 detail = detail_at(at), after = is_active ? medium_at(at, detail) : vec4(0.0);
        if (!any_lane(before + after != vec4(0.0))) {
            earlier_detail = detail;
            continue;
        }
        float part = is_active ? part_of(before, after, stride, transmittance, color.rgb) : 1.0;
        for (float done = 0.0; any_lane(done < 1.0); done += part) {
            float reached = min(done + part, 1.0);
            float begin = depth + (min(done, 1.0) - 1.0) * u_step, end = depth + (reached - 1.0) * u_step;
            vec4 next = after;
            if (any_lane(reached < 1.0)) {
                vec4 between = medium_at(origin + direction * end, mix(earlier_detail, detail, reached));
                next = reached < 1.0 ? between : after;
            }
            float share = max(min(end, last) - max(begin, first), 0.0) / u_step, middle = 0.5 * (begin + end);
            vec4 added = (before + next) * (is_active && height + climb * middle >= 0.0 ? 0.5 * share * stride : 0.0);
            float step_transmittance = exp(-added.a);
            // Within the step, its own smoke hides part of what it sends on (Hillaire 2015).
            float reaching = mix(1.0 - 0.5 * added.a, (1.0 - step_transmittance) / max(added.a, 0.01), added.a > 0.01) * transmittance;
#ifdef OCCLUDED
            reaching *= dot(clamp((scene - begin) / max(end - begin, 1e-12), 0.0, 1.0), vec4(1.0)) * 0.25;
#endif
            color += added * reaching;
            transmittance *= step_transmittance;
            before = next;
        }
        earlier_detail = detail;
    }
    return color;
}

// Slabs are laid over each other, and together must give the whole picture times the opacity. So
// a slab counts for as much as those in front of it would have let through.
vec4 faded(vec2 pixel) {
    vec4 color = vec4(0.0);
    float hidden = 0.0;
    for (int turn = u_opacity < 1.0 && u_depths.x > u_front ? 0 : 1; turn < 2; turn++) {
        hidden = min(color.a, 1.0);
        color = marched(pixel, turn == 0 ? vec2(u_front, u_depths.x) : u_depths);
    }
    return color * (u_opacity * (1.0 - hidden) / (1.0 - u_opacity * hidden));
}

void march(int top, int bottom) {
    for (int y = top; y < bottom; y += 4) {
        for (int x = u_columns.x & -4; x < u_columns.y; x += 4) {
            begin_block(x, y);
            vec4 color = faded(gl_FragCoord.xy);
            if (!any_lane(color != vec4(0.0))) continue;
            color = min(color, vec4(1e6, 1e6, 1e6, 1.0));
#ifndef LINEAR
            // Smoke keeps its colour, and fire its light over black.
            float covered = clamp(max(color.a, max(max(color.r, color.g), color.b)), 0.0, 1.0) + 1e-9;
            color.rgb = linear_to_srgb(color.rgb / covered) * covered;
#endif
            blend_over(u_pixels, u_pitch, color);
        }
    }
}
