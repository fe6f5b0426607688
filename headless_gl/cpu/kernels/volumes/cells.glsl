// A fluid's cells, as the passes that prepare them for rays see them.
#include "core/grids.glsl"

const int BRICK = 4;  // cells along a side of the coarse grid's

uniform ivec3 u_size, u_bricks;
uniform vec8 u_cells[];
uniform float u_fades[];  // three rows: what the cells at each x, y and z are multiplied by
uniform float u_density;
const Grid grid = padded(u_size);

#define FADE (u_fades[x + lane] * (u_fades[u_fades.length() / 3 + y] * u_fades[u_fades.length() / 3 * 2 + z]))
#define HEAT (u_cells[CELL_INDEX(grid)].hi.y * FADE)

vec3 transformed(mat3x4 rows, vec3 point) {
    return vec4(point, 1.0) * rows;
}
