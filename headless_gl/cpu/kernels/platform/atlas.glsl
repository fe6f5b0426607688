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
uniform vec3 u_atlas_rows;  // at which the levels of each format but the last end

Level level_of(float source, float level) {
    return load_clamped(u_levels, int(max(source, 0.0)) * 16 + int(min(level, 15.0)));
}

vec4 mip_rect(float source, float level) {
    return level_of(source, level).rect;
}

// Each element is a grey and the one below it.
float filtered_grey(int index, vec2 weights) {
    vec4 texels = load_pair(vec2[](u_atlas), index);
    vec2 rows = mix(texels.xy, texels.zw, weights.x);
    return mix(rows.x, rows.y, weights.y);
}

// The texels that a bilinear read mixes.
struct Footprint {
    int row, column;  // of the first: where its row begins, in vec4, and how far along that it is
    vec2 weights;
};

Footprint footprint(vec4 rect, vec2 at) {
    at += vec2(-0.5, fract(rect.y) - 0.5);
    vec2 corner = floor(at);
    return Footprint((int(corner.y) + int(rect.y)) * u_atlas_pitch, int(corner.x) + int(rect.x), at - corner);
}

vec4 filtered(vec4 rect, Footprint texels) {
    int pitch = 2 * u_atlas_pitch, pair = texels.row + texels.row + texels.column;
    vec2 weights = texels.weights;
#ifdef GREY_LEVELS
#if defined(OPAQUE_GREY_LEVELS) || defined(GREY_ALPHA_LEVELS) || defined(RGBA_LEVELS)
    if (rect.y < u_atlas_rows.x)
#endif
        return vec4(filtered_grey(pair, weights));
#endif
#ifdef OPAQUE_GREY_LEVELS
#if defined(GREY_ALPHA_LEVELS) || defined(RGBA_LEVELS)
    if (rect.y < u_atlas_rows.y)
#endif
        return vec4(vec3(filtered_grey(pair, weights)), 1.0);
#endif
#ifdef GREY_ALPHA_LEVELS
#ifdef RGBA_LEVELS
    if (rect.y < u_atlas_rows.z)
#endif
    {
        vec4 upper = load_pair(vec2[](u_atlas), pair), lower = load_pair(vec2[](u_atlas), pair + pitch);
        return mix(mix(upper.xy, upper.zw, weights.x), mix(lower.xy, lower.zw, weights.x), weights.y).xxxy;
    }
#endif
    uint last = u_atlas.length() - u_atlas_pitch - 2;
    return interpolate(u_atlas, min(uint(texels.row + texels.column), last), u_atlas_pitch, weights);
}

vec4 atlas_texel(vec4 rect, vec2 at) {
    return filtered(rect, footprint(rect, at));
}

// OVER_SAMPLES, in two short loops: a CPU overlaps their turns, and not those of one long loop.
void add_level(inout vec4 sum, vec4 rect, vec2 uv, bool tiled, vec2 wrap, bool is_uneven, float weight) {
#ifdef PIXEL_SHADING
    shared int rows[4 * LANES], columns[4 * LANES];
    shared float across[4 * LANES], down[4 * LANES];
    int taps = tap_count(is_uneven);
    for (int tap = 0; tap < taps; tap++) {
        vec2 tap_offset = offset_of_tap(tap, taps);
        Footprint own = footprint(rect, wrapped_position(rect, TAP(uv), tiled, wrap));
        store_lanes(rows, tap * LANES, own.row);
        store_lanes(columns, tap * LANES, own.column);
        store_lanes(across, tap * LANES, own.weights.x);
        store_lanes(down, tap * LANES, own.weights.y);
    }
    for (int at = 0; at < taps * LANES; at += LANES) {
        vec2 weights = vec2(load_lanes(across, at), load_lanes(down, at));
        Footprint own = Footprint(load_lanes(rows, at), load_lanes(columns, at), weights);
        sum += filtered(rect, own) * weight * (taps > 1 ? 0.25 : 1.0);
    }
#else
    sum += atlas_texel(rect, wrapped_position(rect, uv, tiled, wrap)) * weight;
#endif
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
        add_level(sum, mip_rect(source, level), uv, tiled, wrap, is_uneven, weight);
    }
    return sum;
}
