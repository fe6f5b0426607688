// Gives a volume's cells the values of a pass: motion and depth, or normals.
#include "cells.glsl"

const int SUBSTEPS = 3;
const float HEAT_AS_SMOKE = 4.0;  // so that a clear flame has a surface too

uniform float u_smoke[], u_clearance[];
uniform mat3x4 u_to_view, u_to_pixels, u_to_later_pixels;  // pixels are homogeneous
uniform vec8 u_later[];  // the next frame's cells
uniform ivec3 u_later_size;
uniform vec3 u_shift;    // from positions in this frame's array to those in the next's
uniform float u_scale;   // from a velocity to the cells that it covers until then
buffer vec8 u_data_cells[];

vec2 pixel_of(mat3x4 rows, vec3 at) {
    vec3 pixel = transformed(rows, at);
    return pixel.xy / max(pixel.z, 1e-6);
}

// Follow the flow, which changes evenly from this frame's to the next's.
vec3 motion(vec3 here) {
    vec3 at = here;
    for (int step = 0; step < SUBSTEPS && u_scale != 0.0; step++) {
        vec3 later = trilinear(u_later, padded(u_later_size), at + u_shift).xyz;
        at += mix(trilinear(u_cells, grid, at).xyz, later, float(step) / SUBSTEPS) * (u_scale / SUBSTEPS);
    }
    return vec3(pixel_of(u_to_later_pixels, at) - pixel_of(u_to_pixels, here), transformed(u_to_view, here).z);
}

float fall(int index, int stride) {
    float heat = u_cells[index - stride].hi.y - u_cells[index + stride].hi.y;
    return u_smoke[index - stride] - u_smoke[index + stride] + heat * HEAT_AS_SMOKE;
}

vec3 normal(int index) {
    vec3 downhill = vec3(fall(index, 1), fall(index, grid.row), fall(index, grid.plane));
    vec3 seen = vec4(downhill / (length(downhill) + 1e-6), 0.0) * u_to_view;
    return vec3(seen.xy, -seen.z) / length(u_to_view[0].xyz);
}

void fill_data(ivec2 slab) {
    EACH_CELL(grid, slab) {
        int index = CELL_INDEX(grid);
        ivec3 brick = min(ivec3(CELL_POSITION) - 1 >> 2, u_bricks - 1);
        if (all_lanes(u_clearance[(brick.z * u_bricks.y + brick.y) * u_bricks.x + brick.x] >= 0.0)) {
            u_data_cells[index] = vec8(0.0);
            continue;
        }
#ifdef NORMAL_LAYER
        vec3 values = normal(index);
#else
        vec3 values = motion(CELL_POSITION);
#endif
        u_data_cells[index] = vec8(values, u_smoke[index], HEAT, vec3(0.0));
    }
}
