// The lanes' boxes lie side by side, so their columns are summed run by run, as memory has them.
const int MOST_COLUMNS = 2048;  // sixteen boxes of the tallest frame are narrower
shared vec4 column_sums[MOST_COLUMNS];
in int first_column;

void sum_columns(sampler2D image, vec2 low, vec2 high) {
    float top = read_lane(low.y, 0), bottom = read_lane(high.y, 0);
    first_column = int(read_lane(low.x, 0)) & -LANES;
    int end = min(int(ceil(read_lane(high.x, LANES - 1))), first_column + MOST_COLUMNS);
    for (int x = first_column; x < end; x += LANES) {
        vec4 runs = vec4(0.0);
        for (float y = floor(top); y < bottom; y++) {
            int at = 4 * (int(y) * image.pitch + x);
            vec4 own = load_runs(image.floats, at, LANES);
            prefetch(vec8[](image.floats), (at >> 3) + 32);
            prefetch(vec8[](image.floats), (at >> 3) + 34);
            prefetch(vec8[](image.floats), (at >> 3) + 36);
            prefetch(vec8[](image.floats), (at >> 3) + 38);
            runs += vec4(working_to_linear(own.xyz), working_to_linear(own.www).x) * overlap(y, top, bottom);
        }
        for (int run = 0; run < 4; run++) store_lanes(float[](column_sums), 4 * (x - first_column) + run * LANES, runs[run]);
    }
}

vec3 column_sum(sampler2D image, float x, float top, float bottom) {
    return load_clamped(column_sums, int(x) - first_column).rgb;
}
