// Each pixel goes through the texels of its own disc.
float filtered_shadow(vec3 at, vec2 slope, bool is_needed) {
    int span = is_needed ? int(ceil(2.0 * DISC_RADIUS)) : 0;
    vec2 first = floor(at.xy - DISC_RADIUS + 0.5);
    float shaded = 0.0, total = 1e-9;
    for (int row = 0; row < span; row++) {
        for (int column = 0; column < span; column++) {
            vec2 texel = first + vec2(column, row), offset = texel + 0.5 - at.xy;
            float depth = texelFetch(u_shadow_map, ivec2(texel), 0).r;
            shaded += is_shadowed(depth, at, slope, offset) ? disc_weight(offset) : 0.0;
            total += disc_weight(offset);
        }
    }
    return 1.0 - shaded / total;
}
