// Lights a volume's cells: single scattering with shadows, and stand-ins for the rest.
#include <platform>
#include "shaders/lights/lights.glsl"
#include "shaders/lights/shadow.glsl"
#include "cells.glsl"

const int SHADOWED_LAMPS = 4, SHADOW_STEPS = 10;

uniform float u_smoke[];
uniform vec4 u_suns[];     // each one's light, and the length of its way through a slice
uniform float u_depths[];  // for each of those, the smoke towards it
uniform int u_lamps[];     // the local lights, the brightest first
uniform vec8 u_coarse[];   // the fire's light, the share of ambient that arrives, and whether any is near
uniform mat3x4 u_to_view, u_to_cells;
uniform vec3 u_albedo;
uniform float u_shadow;    // optical depth for each unit of smoke across one cell
uniform float u_multiple_scattering;
buffer vec8 u_lit[];

// Two octaves of Wrenninge's (2013) stand-in for multiple scattering.
float transmittance(float depth) {
    return mix(exp(-depth), exp(-0.2 * depth), u_multiple_scattering);
}

vec3 lamp_light(int number, vec3 here, vec3 point) {
    Light light = light_at(u_lamps[number]);
    vec3 offset = light.position - point, way = transformed(u_to_cells, light.position) - here;
    float squared = max(dot(offset, offset), 1e-8), window = range_window(light, squared);
    float cells_away = length(way) + 1e-6, cone = spot_cone(light, offset * inversesqrt(squared));
    float strength = window * window * cone / (squared * (1.0 + 4.0 / (cells_away * cells_away)));
    if (number < SHADOWED_LAMPS && any_lane(strength > 0.0)) {
        float reach = min(cells_away, max(u_size.x, max(u_size.y, u_size.z))), sum = 0.0;
        for (int step = 0; step < SHADOW_STEPS; step++) {  // short steps first, where they count most
            float share = (step + 0.5) / SHADOW_STEPS;
            vec3 at = here + way * (reach / cells_away * (share * share));
            sum += trilinear(u_cells, grid, at).hi.x * (2.0 * share / SHADOW_STEPS);
        }
        strength *= transmittance(sum * reach * (u_shadow * u_density));
    }
    return light.color * strength;
}

// Write the light that each cell scatters, its smoke, and its heat.
void illuminate(ivec2 slab) {
    EACH_CELL(grid, slab) {
        int index = CELL_INDEX(grid);
        vec3 here = CELL_POSITION, point = transformed(u_to_view, here);
        vec8 around = trilinear(u_coarse, unpadded(u_bricks), (here + 0.5 * (BRICK - 1)) / BRICK);
        if (!any_lane(around.hi.x > 0.0)) {
            u_lit[index] = vec8(0.0);
            continue;
        }
        vec3 light = around.xyz + u_ambient * around.w;
        for (int sun = 0; sun < u_suns.length(); sun++) {
            float depth = max(u_depths[sun * cell_count(grid) + index] - u_smoke[index] * 0.75, 0.0);
            float share = transmittance(depth * (u_shadow * u_suns[sun].w));
            if (sun == 0) share *= sunlight(point, -light_at(0).axis);
            light += u_suns[sun].rgb * share;
        }
#ifdef LOCAL_LIGHTS
        for (int lamp = 0; lamp < u_lamps.length(); lamp++) light += lamp_light(lamp, here, point);
#endif
        u_lit[index] = vec8(light * u_albedo, u_smoke[index], HEAT, vec3(0.0));
    }
}
