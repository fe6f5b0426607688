// Finds where a fluid has smoke and fire, and how much smoke lies towards a light.
#include "cells.glsl"

void find_smoke(ivec2 slab, buffer float smoke[]) {
    EACH_CELL(grid, slab) smoke[CELL_INDEX(grid)] = min(max(u_cells[CELL_INDEX(grid)].hi.x * FADE, 0.0) * u_density, 1e9);
}

// Write the mean emission and smoke of one layer's bricks.
void coarsen(int layer, uniform float smoke[], uniform vec4 emission[], uniform float emission_entries, buffer vec4 means[]) {
    for (int row = 0; row < u_bricks.y; row++) {
        ALONG_ROW(grid) {
            vec4 sum = vec4(0.0);
            for (int z = BRICK * layer + 1; z <= min(BRICK * (layer + 1), u_size.z); z++) {
                for (int y = BRICK * row + 1; y <= min(BRICK * (row + 1), u_size.y); y++) {
                    float own = smoke[CELL_INDEX(grid)], heat = HEAT;
                    if (!any_lane(own + heat > 0.0)) continue;
                    vec3 light = emission[int(clamp(heat * emission_entries, 0.0, emission.length() - 1))].rgb;
                    sum += x + lane <= u_size.x ? vec4(light * (1.0 + own), own) : vec4(0.0);
                }
            }
            sum += shuffle(sum, lane ^ 1);
            sum += shuffle(sum, lane ^ 2);
            if (lane % BRICK == 0 && x + lane <= u_size.x)
                means[(layer * u_bricks.y + row) * u_bricks.x + (x + lane) / BRICK] = sum / (BRICK * BRICK * BRICK);
        }
    }
}

// Sum the smoke towards a light, slice by slice. `counts` are those of the columns, rows and slices,
// and `strides` lead to the next row and slice. A ray meets the slice before between a cell's own
// place and those one step along `shifts`.
void sweep(
    uniform float smoke[], uniform ivec3 counts, uniform ivec2 strides, uniform int order, uniform ivec2 shifts,
    uniform vec4 weights, buffer float sums[]
) {
    for (int count = 1; count < counts.z - 1; count++) {
        int slice = order > 0 ? count : counts.z - 1 - count;
        for (int row = 1; row < counts.y - 1; row++) {
            for (int x = 1; x < counts.x - 1; x += LANES) {
                if (x + lane >= counts.x - 1) continue;
                int index = slice * strides.y + row * strides.x + x + lane;
                int near = index - order * strides.y, far = near + shifts.y * strides.x;
                vec4 before = vec4(sums[near], sums[near + shifts.x], sums[far], sums[far + shifts.x]);
                sums[index] = smoke[index] + dot(before, weights);
            }
        }
    }
}
