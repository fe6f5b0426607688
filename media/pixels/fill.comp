// The work of fill.py for each pixel. A pixel is one word, or two if it has 16 bits a channel.
const int CELL = 8;

uniform uint u_pixels[];
uniform ivec2 u_size, u_cells;
uniform bool u_is_deep;
#define FULL (u_is_deep ? 65535.0 : 255.0)

vec4 pixel_at(int index) {
    if (!u_is_deep) return vec4(uvec4(u_pixels[index]) >> uvec4(0, 8, 16, 24) & 255u);
    return vec4(uvec2(u_pixels[2 * index], u_pixels[2 * index + 1]).xxyy >> uvec4(0, 16, 0, 16) & 65535u);
}

// Write each cell's mean of premultiplied colour and alpha.
void reduce(buffer vec4 means[]) {
    for (int row = 0; row < u_cells.y; row++) {
        for (int left = 0; left < u_size.x; left += LANES) {
            int x = left + lane, bottom = min(CELL * (row + 1), u_size.y);
            vec4 sum = vec4(0.0);
            for (int y = CELL * row; y < bottom; y++) {
                if (x >= u_size.x) continue;
                vec4 pixel = pixel_at(y * u_size.x + left + lane);
                sum += vec4(pixel.rgb, 1.0) * (pixel.a / FULL);
            }
            sum += shuffle(sum, lane ^ 1);
            sum += shuffle(sum, lane ^ 2);
            sum += shuffle(sum, lane ^ 4);
            if (lane % CELL == 0 && x < u_size.x)
                means[row * u_cells.x + x / CELL] = sum / (min(CELL, u_size.x - x) * (bottom - CELL * row));
        }
    }
}

// `colors` has one more cell on each side.
void fill(uniform vec4 colors[], uniform float slack, buffer uint filled[]) {
    for (int y = 0; y < u_size.y; y++) {
        for (int left = 0; left < u_size.x; left += LANES) {
            if (left + lane >= u_size.x) continue;
            int index = y * u_size.x + left + lane, row = u_cells.x + 2;
            vec2 at = (vec2(left + lane, y) + 0.5) / CELL + 0.5, weights = fract(at);
            int corner = int(at.y) * row + int(at.x);
            vec4 above = mix(colors[corner], colors[corner + 1], weights.x), pixel = pixel_at(index);
            vec3 color = mix(above, mix(colors[corner + row], colors[corner + row + 1], weights.x), weights.y).rgb;
            float reach = pixel.a > 0.0 ? floor(slack * FULL * FULL / 255.0 / pixel.a) : FULL;
            uvec4 levels = uvec4(clamp(floor(color + 0.5), pixel.rgb - reach, pixel.rgb + reach), pixel.a);
            if (u_is_deep) {
                filled[2 * index] = levels.r | levels.g << 16;
                filled[2 * index + 1] = levels.b | levels.a << 16;
            } else {
                filled[index] = levels.r | levels.g << 8 | levels.b << 16 | levels.a << 24;
            }
        }
    }
}
