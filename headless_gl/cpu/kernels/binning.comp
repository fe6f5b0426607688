// Sorts primitives into tiles. Unless a kernel `fills` the entries, it only counts.
uniform int u_records[];
uniform int u_record_size, u_columns;
uniform ivec2 u_shifts;  // from pixels to tiles
buffer int u_cursors[], u_entries[];  // the last entry is spare

void add_entry(int tile, int index, int fills, bool is_wanted) {
    int cursor = u_cursors[tile];
    u_cursors[tile] = cursor + int(is_wanted);
    if (fills != 0) u_entries[is_wanted ? cursor : u_entries.length() - 1] = index;
}

// A record is a sprite's top and bottom, 0 if it does not show. A tile is a whole band.
void bin_sprites(int count, int fills) {
    for (int index = 0; index < count; index++) {
        ivec2 rows = ivec2[](u_records)[index];
        if (rows.y == 0) continue;
        int first = rows.x >> u_shifts.y, last = rows.y - 1 >> u_shifts.y;
        // Whether a small sprite reaches a second band is too random for a branch.
        add_entry(first, index, fills, true);
        add_entry(last, index, fills, last > first);
        for (int band = first + 1; band < last; band++) add_entry(band, index, fills, true);
    }
}

#include "headless_gl/cpu/kernels/triangles/raster.glsl"

bool misses(int index, ivec2 tile) {
    Raster raster = Raster[](u_records)[index];
    dvec3 x = (tile.x + ivec3(greaterThan(raster.across, vec3(0.0)))) << u_shifts.x;
    dvec3 y = (tile.y + ivec3(greaterThan(raster.down, vec3(0.0)))) << u_shifts.y;
    return any(lessThan(raster.across * x + raster.down * y + raster.at_origin, dvec3(0.0)));
}

// A record begins with a triangle's box: left, top, right, bottom.
void bin_triangles(int count, int fills) {
    for (int index = 0; index < count; index++) {
        int at = index * u_record_size;
        if (u_records[at + 2] == 0) continue;
        ivec2 low = ivec2(u_records[at], u_records[at + 1]) >> u_shifts;
        ivec2 high = ivec2(u_records[at + 2], u_records[at + 3]) - 1 >> u_shifts;
        for (int row = low.y; row <= high.y; row++) {
            for (int column = low.x; column <= high.x; column++) {
                if (high.x - low.x + high.y - low.y > 2 && misses(index, ivec2(column, row))) continue;
                add_entry(row * u_columns + column, index, fills, true);
            }
        }
    }
}
