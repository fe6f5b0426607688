// The CPU's texture unit; see atlas.py.
struct Level {
    vec4 rect;
    float radius, curvature;
    float peaks;  // where its table of those begins, in cells; or -1
    float last;   // the chain's last level
};

uniform Level u_levels[];
uniform vec4 u_atlas[];
uniform int u_atlas_pitch;
uniform vec2 u_atlas_rows;  // at which the grey levels end, and those of grey and alpha

Level level_of(float source, float level) {
    return load_clamped(u_levels, int(max(source, 0.0)) * 16 + int(min(level, 15.0)));
}

vec4 mip_rect(float source, float level) {
    return level_of(source, level).rect;
}

float filtered_footprint(vec4 texels, vec2 weights) {
    vec2 rows = mix(texels.xz, texels.yw, weights.x);
    return mix(rows.x, rows.y, weights.y);
}

vec4 atlas_texel(vec4 rect, vec2 at) {
    at += vec2(-0.5, fract(rect.y) - 0.5);
    vec2 corner = floor(at), weights = at - corner;
    int row = (int(corner.y) + int(rect.y)) * u_atlas_pitch, column = int(corner.x) + int(rect.x);
#ifdef GREY_LEVELS
#if defined(GREY_ALPHA_LEVELS) || defined(RGBA_LEVELS)
    if (rect.y < u_atlas_rows.x)
#endif
        return vec4(filtered_footprint(load_clamped(u_atlas, row + column), weights));
#endif
#ifdef GREY_ALPHA_LEVELS
#ifdef RGBA_LEVELS
    if (rect.y < u_atlas_rows.y)
#endif
    {
        vec8 texels = load_clamped(vec8[](u_atlas), (row >> 1) + column);
        return vec4(vec3(filtered_footprint(texels.lo, weights)), filtered_footprint(texels.hi, weights));
    }
#endif
    uint last = u_atlas.length() - u_atlas_pitch - 2;
    return interpolate(u_atlas, min(uint(row + column), last), u_atlas_pitch, weights);
}

// Lanes mostly need the same one or two levels, so they all read each level that any needs.
vec4 trilinear(float source, vec2 uv, vec2 texels, bool tiled, vec2 wrap) {
    float lod = min(mip_level(texels), level_of(source, 0.0).last);
    float reach = 0.7 * lane_max(max(texels.x, texels.y));  // of a sample from its pixel's centre
    vec4 sum = vec4(0.0);
    for (int level = int(lane_min(lod)), last = int(ceil(lane_max(lod))); level <= last; level++) {
        float offset = reach / float(1 << level), weight = max(1.0 - abs(lod - float(level)), 0.0);
        // One tap stands for a pixel's samples if that errs by under a fiftieth of a texel.
        bool is_uneven = 0.5 * level_of(source, level).curvature * offset * max(offset, 1.0) >= 0.02;
        OVER_SAMPLES(sum, is_uneven, level_texel(source, level, TAP(uv), tiled, wrap) * weight);
    }
    return sum;
}
