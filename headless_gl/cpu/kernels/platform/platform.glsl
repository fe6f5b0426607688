// What the CPU makes of the words that shaders use to help it. A kernel that runs one begins with this.
#define CPU
#define SOME(condition) any_lane(condition)

#ifdef PIXEL_SHADING
// One shading stands for several samples of a pixel. What is uneven among them is taken four times.
in vec2 sample_spread;  // their standard deviation, in samples
#define sample_reach(value) (abs(dFdx(value)) * sample_spread.x + abs(dFdy(value)) * sample_spread.y)
#define TAP(value) (value + dFdx(value) * tap_offset.x + dFdy(value) * tap_offset.y)
#define tap_count(is_uneven) (any_lane(is_uneven) ? 4 : 1)
#define offset_of_tap(tap, taps) (sample_spread * (taps > 1 ? vec2(tap & 1, tap >> 1) * 2.0 - 1.0 : vec2(0.0)))
#define OVER_SAMPLES(sum, is_uneven, value) { \
    int taps = tap_count(is_uneven); \
    for (int tap = 0; tap < taps; tap++) { \
        vec2 tap_offset = offset_of_tap(tap, taps); \
        sum += (value) * (taps > 1 ? 0.25 : 1.0); \
    } \
}
#else
#define sample_reach(value) 0.0
#define TAP(value) (value)
#define OVER_SAMPLES(sum, is_uneven, value) sum += value
#endif

// A *run* is four pixels as memory has them: their sixteen channels, one in each lane. A *block*
// is four runs with a pixel in each lane: 4x4 pixels, or with LINES sixteen of one row.
#ifdef LINES
const ivec2 BLOCK_PIXEL = ivec2(lane % 4 * 4 + lane / 4, 0);
#define RUN_STEP(pitch) 16
#else
const ivec2 BLOCK_PIXEL = ivec2(lane / 4, lane % 4);
#define RUN_STEP(pitch) (4 * pitch)
#endif

in vec4 gl_FragCoord;
in bool gl_FrontFacing;
in ivec2 block_corner;
in int band_shift;  // the rows by which a target stores this band further down; see `Bands`

void begin_block(int x, int y) {
    block_corner = ivec2(x, y);
    gl_FragCoord.xy = vec2(x, y) + (vec2(BLOCK_PIXEL) + 0.5);
}

float alpha_of(float run) {
    return shuffle(run, lane | 3);
}

vec4 load_runs(float pixels[], int at, int next) {
    vec2 upper = vec2(load_lanes(pixels, at), load_lanes(pixels, at + next));
    return vec4(upper, load_lanes(pixels, at + 2 * next), load_lanes(pixels, at + 3 * next));
}

vec4 load_block(float pixels[], int pitch, ivec2 corner) {
    return transpose_quads(load_runs(pixels, 4 * (corner.y * pitch + corner.x), RUN_STEP(pitch)));
}

void blend_run(float pixels[], int at, float run, float kept) {
    store_lanes(pixels, at, load_lanes(pixels, at) * kept + run);
}

// Each pixel of the current block becomes its run, plus its own colour times what is kept.
void blend_runs(float pixels[], int pitch, vec4 runs, vec4 kept) {
    int at = 4 * ((block_corner.y + band_shift) * pitch + block_corner.x), next = RUN_STEP(pitch);
    blend_run(pixels, at, runs.x, kept.x);
    blend_run(pixels, at + next, runs.y, kept.y);
    blend_run(pixels, at + 2 * next, runs.z, kept.z);
    blend_run(pixels, at + 3 * next, runs.w, kept.w);
}

void blend_over(float pixels[], int pitch, vec4 color) {
    vec4 runs = transpose_quads(color);
    blend_runs(pixels, pitch, runs, 1.0 - shuffle(runs, lane | 3));
}

vec4 drawn_texel(sampler2D image) {
    return load_block(image.floats, image.pitch, block_corner + ivec2(0, band_shift));
}

vec4 own_texel(sampler2D image) {
    if (image.format == RGBA32F) return load_block(image.floats, image.pitch, block_corner);
#ifdef LINES
    int first = block_corner.y * image.pitch + block_corner.x;
    if (image.format == RGBA8) return decoded_rgba8(shuffle(load_lanes(image.words, first), BLOCK_PIXEL.x));
#endif
    return texelFetch(image, block_corner + BLOCK_PIXEL, 0);
}
