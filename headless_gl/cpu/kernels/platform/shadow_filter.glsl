// Few pixels lie in a penumbra. Each that may is looked at in turn, with its 8x8 texels in the lanes.
const vec2 WINDOW_TEXEL = vec2(lane % 8, lane / 8);

// Of each lane's pixel. Worked out for all at once, they keep the loops over the pixels short.
shared int window_index[LANES];
shared float window_x[LANES], window_y[LANES], receiver_depth[LANES], slope_x[LANES], slope_y[LANES];

#define EACH_PAIR(step) step(0), step(1), step(2), step(3)
#define OFFSET(n) (WINDOW_TEXEL + vec2(window_x[own], window_y[own]) + vec2(0.0, 2 * n))

float two_rows(int index) {
    float upper = load_lanes(u_shadow_map.floats, index);
    return shuffle(upper, load_lanes(u_shadow_map.floats, index + u_shadow_map.pitch - 8), lane + (lane & 8) * 2);
}

bvec4 shadowed_texels(int own) {
    vec3 at = vec3(0.0, 0.0, receiver_depth[own]);
    vec2 slope = vec2(slope_x[own], slope_y[own]);
#define SHADOWED(n) is_shadowed(two_rows(window_index[own] + n * 2 * u_shadow_map.pitch), at, slope, OFFSET(n))
    return bvec4(EACH_PAIR(SHADOWED));
}

// Return a bit for each of these pixels that has a shadowed texel. Most that the bounds cannot
// clear have none, since they are on a sloping caster's own lit side.
int in_penumbra(int waiting) {
    int found = 0;
    for (; waiting != 0; waiting &= waiting - 1) found |= any(shadowed_texels(findLSB(waiting))) ? waiting & -waiting : 0;
    found |= shuffle(found, lane ^ 8);
    found |= shuffle(found, lane ^ 4);
    found |= shuffle(found, lane ^ 2);
    return read_lane(found | shuffle(found, lane ^ 1), 0);
}

float filtered_disc(int own) {
#define WEIGHT(n) disc_weight(OFFSET(n))
    vec4 weights = vec4(EACH_PAIR(WEIGHT));
    float shaded = lane_sum(dot(mix(vec4(0.0), weights, shadowed_texels(own)), vec4(1.0)));
    return 1.0 - shaded / lane_sum(dot(weights, vec4(1.0)));
}

float filtered_shadow(vec3 at, vec2 slope, bool is_needed) {
    float lit = 1.0;
    if (!any_lane(is_needed)) return lit;
    vec2 first = clamp(floor(at.xy - DISC_RADIUS + 0.5), 0.0, float(u_shadow_map.size.x - 8));
    store_lanes(window_index, 0, int(first.y) * u_shadow_map.pitch + int(first.x));
    store_lanes(window_x, 0, first.x + 0.5 - at.x);
    store_lanes(window_y, 0, first.y + 0.5 - at.y);
    store_lanes(receiver_depth, 0, at.z);
    store_lanes(slope_x, 0, slope.x);
    store_lanes(slope_y, 0, slope.y);
    for (int waiting = in_penumbra(lane_bits(is_needed)); waiting != 0; waiting &= waiting - 1) {
        int own = findLSB(waiting);
        float fraction = filtered_disc(own);
        if (lane == own) lit = fraction;
    }
    return lit;
}
