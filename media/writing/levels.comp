// Scales a pass to whole levels. The lanes are the channels of four pixels, as memory has them.
#ifdef DEEP
buffer int16_t u_levels[];
#else
buffer uint8_t u_levels[];
#endif

// `empty` stands for a pixel whose first channel is 0, if that `is_marked`.
void encode(uniform float values[], uniform vec4 gain, uniform vec4 offset, uniform float full, uniform bool is_marked, uniform vec4 empty) {
    for (int first = 0; first < values.length(); first += LANES) {
        if (first + lane >= values.length()) continue;
        float value = values[first + lane];
        value = is_marked && shuffle(value, lane & 12) == 0.0 ? empty[lane & 3] : value;
        u_levels[first + lane] = int(clamp(value * gain[lane & 3] + offset[lane & 3], 0.0, full));
    }
}
