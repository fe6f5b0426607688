// Sorts primitives into tiles. Each one's record begins with its box: left, top, right, bottom.
uniform int u_records[];
uniform int u_record_size, u_columns;
uniform ivec2 u_shifts;  // from pixels to tiles
buffer int u_cursors[], u_entries[];

#ifdef TRIANGLES
#include "headless_gl/cpu/kernels/triangles/raster.glsl"

bool misses(int index, ivec2 tile) {
    Raster raster = Raster[](u_records)[index];
    dvec3 x = (tile.x + ivec3(greaterThan(raster.across, vec3(0.0)))) << u_shifts.x;
    dvec3 y = (tile.y + ivec3(greaterThan(raster.down, vec3(0.0)))) << u_shifts.y;
    return any(lessThan(raster.across * x + raster.down * y + raster.at_origin, dvec3(0.0)));
}
#endif

// Unless it `fills` the entries, it only counts.
void bin(int count, int fills) {
    for (int index = 0; index < count; index++) {
        int at = index * u_record_size;
        if (u_records[at + 2] == 0) continue;
        ivec2 low = ivec2(u_records[at], u_records[at + 1]) >> u_shifts;
        ivec2 high = ivec2(u_records[at + 2], u_records[at + 3]) - 1 >> u_shifts;
        for (int row = low.y; row <= high.y; row++) {
#ifdef TRIANGLES
            for (int column = low.x; column <= high.x; column++) {
                if (high.x - low.x + high.y - low.y > 2 && misses(index, ivec2(column, row))) continue;
                int tile = row * u_columns + column;
#else
            {
                int tile = row;
#endif
                int cursor = u_cursors[tile]++;
                if (fills != 0) u_entries[cursor] = index;
            }
        }
    }
}
