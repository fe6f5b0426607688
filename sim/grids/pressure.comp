// The passes of multigrid, over grids of one float for each cell.
#include "core/grids.glsl"

uniform ivec3 u_size;
// 1 in fluid and 0 in a solid. In a ghost cell it is 0 at a wall, and else the weight of a
// pressure of 0 beyond.
uniform float u_fluid_fraction[];
const Grid grid = padded(u_size);
const int RESIDUAL = 1, PRODUCT = 2, FIRST_GUESS = 3;
const float DAMPING = 6.0 / 7.0;

// Return the weight of a cell's face, and that times the value beyond.
vec2 face(float values[], int index, int stride) {
    float other = u_fluid_fraction[index + stride];
    float weight = min(u_fluid_fraction[index], other) * max(other, 1.0);
    return vec2(weight, weight * values[index + stride]);
}

// Write a damped Jacobi step, the residual, the Laplacian, or that step from 0.
void relax(ivec2 slab, int mode, uniform float values[], uniform float rhs[], buffer float result[]) {
    EACH_CELL(grid, slab) {
        int index = CELL_INDEX(grid);
        vec2 sums = face(values, index, -1) + face(values, index, 1);
        sums += face(values, index, -grid.row) + face(values, index, grid.row);
        sums += face(values, index, -grid.plane) + face(values, index, grid.plane);
        float found = sums.x * values[index] - sums.y;
        if (mode == RESIDUAL) {
            found = rhs[index] - found;
        } else if (mode != PRODUCT) {
            float rate = DAMPING / max(sums.x, 1e-3);
            found = mode == FIRST_GUESS ? rhs[index] * rate : values[index] + (rhs[index] - found) * rate;
        }
        result[index] = sums.x > 0.0 && x + lane <= u_size.x ? found : 0.0;
    }
}

// Sum each coarse cell's children. Along an odd side, the last has three.
void restrict(ivec2 slab, uniform ivec3 coarse_size, uniform float values[], uniform float weight, buffer float sums[]) {
    Grid coarse = padded(coarse_size);
    EACH_CELL(coarse, slab) {
        float sum = 0.0;
        for (int k = 2 * z - 1; k <= (z == coarse_size.z ? u_size.z : 2 * z); k++) {
            for (int j = 2 * y - 1; j <= (y == coarse_size.y ? u_size.y : 2 * y); j++) {
                int first = index_of(grid, 2 * x - 1, j, k);
                float low = values[first + lane], high = values[first + LANES + lane];
                float pair = shuffle(low, high, 2 * lane) + shuffle(low, high, 2 * lane + 1);
                if (x + lane <= u_size.x / 2) sum += pair * weight;
                float odd = values[index_of(grid, u_size.x, j, k)];
                if (u_size.x % 2 == 1 && x + lane == coarse_size.x) sum += odd * weight;
            }
        }
        float beyond = sums[CELL_INDEX(coarse)];
        sums[CELL_INDEX(coarse)] = x + lane <= coarse_size.x ? sum : beyond;
    }
}

void prolong(ivec2 slab, uniform ivec3 coarse_size, uniform float values[], buffer float sums[]) {
    Grid coarse = padded(coarse_size);
    EACH_CELL(grid, slab) {
        int row = index_of(coarse, 0, min((y + 1) / 2, coarse_size.y), min((z + 1) / 2, coarse_size.z));
        float parent = shuffle(values[row + (x + 1) / 2 + lane], lane / 2), last = values[row + coarse_size.x];
        float own = sums[CELL_INDEX(grid)];
        sums[CELL_INDEX(grid)] = x + lane > u_size.x ? own : own + (x + lane == u_size.x ? last : parent);
    }
}

// Write one for each z, so that the threads do not decide the order of the sum.
void inner_products(ivec2 slab, uniform float first[], uniform float second[], buffer double sums[]) {
    for (int layer = slab.x; layer < slab.y; layer++) {
        float sum = 0.0;
        EACH_CELL(grid, ivec2(layer, layer + 1)) sum += first[CELL_INDEX(grid)] * second[CELL_INDEX(grid)];
        sums[layer] = lane_sum(sum);
    }
}

void combine(ivec2 slab, uniform vec2 weights, uniform float other[], buffer float values[]) {
    EACH_CELL(grid, slab) {
        int index = CELL_INDEX(grid);
        values[index] = values[index] * weights.x + other[index] * weights.y;
    }
}
