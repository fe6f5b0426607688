void sum_columns(sampler2D image, vec2 low, vec2 high) {}

vec3 column_sum(sampler2D image, float x, float top, float bottom) {
    vec3 sum = vec3(0.0);
    for (float y = floor(top); y < bottom; y++)
        sum += working_to_linear(texelFetch(image, ivec2(x, y), 0).rgb) * overlap(y, top, bottom);
    return sum;
}
