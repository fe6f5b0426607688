// The conversions of yuv.py, in 16.16 fixed point. A lane has one chroma sample and its four
// pixels: 16 bits of luma in each of two rows.
uniform ivec2 u_size;  // in chroma samples

#define EACH_SAMPLE for (int y = 0; y < u_size.y; y++) for (int x = 0; x < u_size.x; x += LANES) if (x + lane < u_size.x)

uint rgba(ivec3 chroma, int luma) {
    ivec3 levels = clamp(chroma + luma >> 16, 0, 255);
    return uint(levels.r | levels.g << 8 | levels.b << 16 | 255 << 24);
}

void to_rgba(
    uniform int16_t luma[], uniform uint8_t blue[], uniform uint8_t red[], uniform int black, uniform int gain,
    uniform ivec3 from_blue, uniform ivec3 from_red, buffer uint pixels[]
) {
    EACH_SAMPLE {
        int index = y * u_size.x + x + lane;
        ivec3 chroma = from_blue * (blue[index] - 128) + from_red * (red[index] - 128) + black;
        for (int row = y; row < y + 2; row++) {
            int at = index + row * u_size.x, pair = luma[at];
            uvec2[](pixels)[at] = uvec2(rgba(chroma, (pair & 255) * gain), rgba(chroma, (pair >> 8 & 255) * gain));
        }
    }
}

ivec3 rgb(uint pixel) {
    return ivec3(pixel) >> ivec3(0, 8, 16) & 255;
}

int weighted(ivec3 weights, ivec3 color) {
    return weights.r * color.r + weights.g * color.g + weights.b * color.b;
}

void to_planes(
    uniform uvec2 pixels[], uniform ivec3 weights[3], uniform ivec2 offsets,
    buffer int16_t luma[], buffer uint8_t blue[], buffer uint8_t red[]
) {
    int black = offsets.x, grey = offsets.y;
    EACH_SAMPLE {
        int index = y * u_size.x + x + lane;
        ivec3 sum = ivec3(0);
        for (int row = y; row < y + 2; row++) {
            int at = index + row * u_size.x;
            ivec3 left = rgb(pixels[at].x), right = rgb(pixels[at].y);
            ivec2 pair = ivec2(weighted(weights[0], left), weighted(weights[0], right)) + black >> 16;
            luma[at] = pair.x | pair.y << 8;
            sum += left + right;
        }
        blue[index] = weighted(weights[1], sum) + grey >> 18;
        red[index] = weighted(weights[2], sum) + grey >> 18;
    }
}
