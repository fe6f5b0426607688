// Few pixels lie in a penumbra. Each that does is filtered in turn, with its 8x8 texels in the lanes.
const vec2 WINDOW_TEXEL = vec2(lane % 8, lane / 8);

float two_rows(int index) {
    float upper = load_lanes(u_shadow_map.floats, index);
    return shuffle(upper, load_lanes(u_shadow_map.floats, index + u_shadow_map.pitch - 8), lane + (lane & 8) * 2);
}

float filtered_disc(vec3 at, vec2 slope) {
    vec2 first = clamp(floor(at.xy - DISC_RADIUS + 0.5), 0.0, float(u_shadow_map.size.x - 8));
    vec2 offset = WINDOW_TEXEL + (first + 0.5 - at.xy);
    int index = int(first.y) * u_shadow_map.pitch + int(first.x), down = 2 * u_shadow_map.pitch;
#define EACH_PAIR(step) step(0), step(1), step(2), step(3)
#define SHADOWED(n) is_shadowed(two_rows(index + n * down), at, slope, offset + vec2(0.0, 2 * n))
#define WEIGHT(n) disc_weight(offset + vec2(0.0, 2 * n))
    bvec4 shadowed = bvec4(EACH_PAIR(SHADOWED));
    // As on a sloping caster's own lit side, which the bounds cannot clear.
    if (lane_max(int(any(shadowed))) == 0) return 1.0;
    vec4 weights = vec4(EACH_PAIR(WEIGHT));
    return 1.0 - lane_sum(dot(mix(vec4(0.0), weights, shadowed), vec4(1.0))) / lane_sum(dot(weights, vec4(1.0)));
}

float filtered_shadow(vec3 at, vec2 slope, bool is_needed) {
    float lit = 1.0;
    for (int waiting = lane_bits(is_needed); waiting != 0; waiting &= waiting - 1) {
        int own = findLSB(waiting);
        float fraction = filtered_disc(read_lane(at, own), read_lane(slope, own));
        if (lane == own) lit = fraction;
    }
    return lit;
}
