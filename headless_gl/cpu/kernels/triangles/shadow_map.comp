// Draws the depths of one band's triangles, sixteen texels of a row at a time.
#include "raster.glsl"

uniform Raster u_rasters[];
uniform int u_starts[], u_entries[];
uniform ivec2 u_tile;
uniform int u_columns, u_pitch;
uniform float u_far;
buffer float u_depths[];

void draw_band(int band) {
    for (int column = 0; column < u_columns; column++) {
        ivec2 corner = ivec2(column, band) * u_tile;
        int tile = band * u_columns + column;
        for (int entry = u_starts[tile]; entry < u_starts[tile + 1]; entry++) {
            prefetch(u_rasters, load_clamped(u_entries, entry + 4));
            Raster raster = u_rasters[u_entries[entry]];
            ivec2 low = max(raster.box.xy, corner), high = min(raster.box.zw, corner + u_tile);
            for (int y = low.y; y < high.y; y++) {
                for (int x = low.x & -LANES; x < high.x; x += LANES) {
                    vec2 texel = vec2(x + lane, y) + 0.5;
                    float depth = on_plane(raster.reversed_z, texel - raster.middle) * (-1.0 / u_far);
                    float before = u_depths[y * u_pitch + x + lane];
                    bool passes = is_inside(raster, edge_values(raster, corner, texel - vec2(corner))) && depth >= 0.0;
                    u_depths[y * u_pitch + x + lane] = passes ? min(depth, before) : before;
                }
            }
        }
    }
}
