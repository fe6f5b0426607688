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

vec4 atlas_texel(vec4 rect, vec2 at) {
    at += vec2(-0.5, fract(rect.y) - 0.5);
    vec2 corner = floor(at), weights = at - corner;
    ivec2 texel = ivec2(corner);
    int pitch = 2 * u_atlas_pitch, pair = texel.y * pitch + (texel.x + (int(rect.y) * pitch + int(rect.x)));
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
    int index = (texel.y + int(rect.y)) * u_atlas_pitch + texel.x + int(rect.x);
    uint last = u_atlas.length() - u_atlas_pitch - 2;
    return interpolate(u_atlas, min(uint(index), last), u_atlas_pitch, weights);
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
