// Fills some rows of an opacity shadow map; see smoke_shadows.py.
#include "core/grids.glsl"

uniform int u_side, u_slices;
buffer float u_passing[];  // by slice, row and column

uniform vec8 u_cells[];
uniform ivec3 u_size;
uniform float u_fades[];  // three rows: what the cells at each x, y and z are multiplied by
uniform mat3x4 u_to_cells;
uniform vec2 u_extent;    // of a texel, and of a slice
uniform float u_extinction, u_opacity;

float smoke_at(vec3 at) {
    bool is_inside = all(greaterThan(at, vec3(0.5))) && all(lessThan(at, vec3(u_size) + 0.5));
    if (!any_lane(is_inside)) return 0.0;
    ivec3 cell = ivec3(clamp(at + 0.5, vec3(1.0), vec3(u_size))) + ivec3(0, 1, 2) * (u_fades.length() / 3);
    float smoke = trilinear(u_cells, padded(u_size), clamp(at, vec3(1.0), vec3(u_size))).hi.x;
    return is_inside ? max(smoke, 0.0) * u_fades[cell.x] * u_fades[cell.y] * u_fades[cell.z] : 0.0;
}

// Multiply each slice by the light that the fluid has left at its end.
void add_fluid(int top, int bottom) {
    vec3 across = vec4(0.0, 0.0, u_extent.y, 0.0) * u_to_cells;
    int steps = min(int(length(across)) + 1, 256);
    for (int y = top; y < bottom; y++) {
        for (int x = 0; x < u_side; x += LANES) {
            vec2 place = (vec2(x + lane, y) + 0.5 - 0.5 * u_side) * vec2(u_extent.x, -u_extent.x);
            vec3 start = vec4(place, 0.0, 1.0) * u_to_cells;
            float sum = 0.0;
            for (int slice = 0; slice < u_slices; slice++) {
                for (int step = 0; step < steps; step++) sum += smoke_at(start + across * (slice + (step + 0.5) / steps));
                float left = mix(1.0, exp(-sum * (u_extinction * length(across) / steps)), u_opacity);
                if (x + lane < u_side) u_passing[(slice * u_side + y) * u_side + x + lane] *= left;
            }
        }
    }
}

struct Puff {
    vec3 at;  // texels and slices
    float radius, alpha;
};

// Multiply the slice behind each puff by the light that it lets through.
void add_puffs(int top, int bottom, uniform Puff puffs[]) {
    for (int index = 0; index < puffs.length(); index++) {
        Puff puff = puffs[index];
        // One that is smaller than a texel is spread out, and as much fainter.
        float radius = max(puff.radius, 1.5), alpha = puff.alpha * (puff.radius / radius) * (puff.radius / radius);
        int slice = clamp(int(puff.at.z + 0.5), 0, u_slices - 1), right = min(int(puff.at.x + radius) + 1, u_side);
        for (int y = max(int(puff.at.y - radius), top); y < min(int(puff.at.y + radius) + 1, bottom); y++) {
            for (int x = max(int(puff.at.x - radius), 0); x < right; x += LANES) {
                vec2 offset = (vec2(x + lane, y) + 0.5 - puff.at.xy) / radius;
                float inside = max(1.0 - dot(offset, offset), 0.0);
                if (x + lane < right) u_passing[(slice * u_side + y) * u_side + x + lane] *= 1.0 - alpha * inside * inside;
            }
        }
    }
}
