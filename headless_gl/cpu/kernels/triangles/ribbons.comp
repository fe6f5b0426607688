// Draws one band's triangles in order with ribbon.frag, a block at a time.
#include <platform>
#include "shaders/ribbons/ribbon.frag"
#include "raster.glsl"
#include "planes.glsl"
#include "headless_gl/cpu/kernels/platform/blending.glsl"

uniform Raster u_rasters[];
uniform Planes u_planes[];
uniform int u_starts[], u_entries[];
uniform ivec2 u_tile;
uniform int u_columns;

void draw_triangle(Raster raster, Planes planes, ivec2 corner) {
    ivec2 low = max(raster.box.xy, corner), high = min(raster.box.zw, corner + u_tile);
    // Its blocks begin as near to it as GL's quads allow, so that it needs the fewest.
    low &= -2;
    low = min(low, min(corner + u_tile, ivec2(u_pitch, corner.y + u_tile.y)) - (high - low + 3 & -4));
    for (int y = low.y; y < high.y; y += 4) {
        for (int x = low.x; x < high.x; x += 4) {
            begin_block(x, y);
            float reversed_z = on_plane(raster.reversed_z, gl_FragCoord.xy - raster.middle);
            bool is_covered = is_inside(raster, edge_values(raster, corner, gl_FragCoord.xy - vec2(corner)))
                && reversed_z <= reverse_depth(u_depth_range.x) && reversed_z >= reverse_depth(u_depth_range.y);
            if (!any_lane(is_covered)) continue;
            interpolate_varyings(planes, gl_FragCoord.xy);
            main();
            blend_at_depth(is_covered, v_point.z);
        }
    }
}

void draw_band(int band) {
    for (int column = 0; column < u_columns; column++) {
        int tile = band * u_columns + column;
#ifdef LOCAL_LIGHTS
        if (u_starts[tile] < u_starts[tile + 1])
            list_lights(vec2(ivec2(column, band) * u_tile), vec2(ivec2(column + 1, band + 1) * u_tile), u_depth_range);
#endif
        for (int entry = u_starts[tile]; entry < u_starts[tile + 1]; entry++) {
            int coming = load_clamped(u_entries, entry + 4), index = u_entries[entry];
            prefetch(u_rasters, coming);
            prefetch(u_planes, coming);
            draw_triangle(u_rasters[index], u_planes[index], ivec2(column, band) * u_tile);
        }
    }
}
