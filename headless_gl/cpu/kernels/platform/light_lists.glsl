// A kernel lists the lights that may reach what it is about to shade.
uniform int u_light_count;
shared int nearby_lights[MOST_LIGHTS];
in int nearby_count;

// List those that reach a box of pixels between two depths.
void list_lights(vec2 low, vec2 high, vec2 depths) {
    nearby_count = 0;
    for (int first = u_directional_count; first < u_light_count; first += LANES) {
        Light light = light_at(first + lane);
        float range = inversesqrt(light.inverse_squared_range);
        vec2 met = clamp(light.position.z + vec2(-range, range), depths.x, depths.y);
        vec3 a = unproject(low, met.x), b = unproject(high, met.x), c = unproject(low, met.y), d = unproject(high, met.y);
        vec3 gap = light.position - clamp(light.position, min(min(a, b), min(c, d)), max(max(a, b), max(c, d)));
        int reaching = lane_bits(dot(gap, gap) * light.inverse_squared_range < 1.001 && first + lane < u_light_count);
        for (; reaching != 0; reaching &= reaching - 1) nearby_lights[nearby_count++] = first + findLSB(reaching);
    }
}

ivec2 light_list(vec3 point) {
    return ivec2(0, nearby_count);
}

int listed_light(int entry) {
    return nearby_lights[entry];
}
