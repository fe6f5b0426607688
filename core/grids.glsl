// Grids as grids.py lays them out. Positions count cells of the array, ghosts included, and a
// cell's centre is at a whole number. The lanes are sixteen cells of a row.
struct Grid {
    ivec3 size;      // without ghosts
    int row, plane;  // cells to the next y, and to the next z
};

Grid with_row(ivec3 size, int row) {
    return Grid(size, row, row * (size.y + 2));
}

Grid padded(ivec3 size) {
    return with_row(size, (size.x + LANES - 1 & -LANES) + 2);
}

Grid unpadded(ivec3 size) {
    return with_row(size, size.x + 2);
}

int cell_count(Grid grid) {
    return grid.plane * (grid.size.z + 2);
}

int index_of(Grid grid, int x, int y, int z) {
    return z * grid.plane + y * grid.row + x;
}

#define EACH_ROW(grid, slab) for (int z = slab.x; z < slab.y; z++) for (int y = 1; y <= grid.size.y; y++)
#define ALONG_ROW(grid) for (int x = 1; x <= grid.size.x; x += LANES)
#define EACH_CELL(grid, slab) EACH_ROW(grid, slab) ALONG_ROW(grid)
#define CELL_INDEX(grid) (index_of(grid, x, y, z) + lane)
#define CELL_POSITION vec3(x + lane, y, z)

// Return the first of the eight cells round a position. Even a NaN gives a real cell.
int corner_of(Grid grid, vec3 at, out vec3 weights) {
    at = clamp(at, vec3(0.0), vec3(grid.size) + 0.999);
    weights = fract(at);
    ivec3 corner = ivec3(at);
    return index_of(grid, corner.x, corner.y, corner.z);
}

vec8 trilinear(vec8 cells[], Grid grid, vec3 at) {
    vec3 weights;
    int corner = corner_of(grid, at, weights);
    return interpolate(cells, corner, ivec2(grid.row, grid.plane), weights);
}
