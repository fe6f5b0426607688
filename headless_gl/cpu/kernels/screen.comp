// Runs a fragment shader over some rows of a target.
#define LINES
#include <platform>

vec4 texel_beside(sampler2D image, ivec2 offset) {
    ivec2 corner = ivec2(block_corner.x + offset.x, clamp(block_corner.y + offset.y, 0, image.size.y - 1));
    if (corner.x >= 0 && corner.x + LANES <= image.size.x) return load_block(image.floats, image.pitch, corner);
    return texelFetch(image, ivec2(clamp(corner.x + BLOCK_PIXEL.x, 0, image.size.x - 1), corner.y), 0);
}

const int STRIP = 2048;  // pixels

#ifdef BLOOM
// Rows of the image are stretched to the target's width once, and serve several of its rows.
shared float stretched[2 * 3 * STRIP];
in int stretched_row;  // the last that is there
in float row_weight;

void stretch_rows(sampler2D image, vec2 texel, int left, int right, int y) {
    float at = clamp((y + 0.5) * texel.y * image.size.y - 0.5, 0.0, image.size.y - 1);
    row_weight = fract(at);
    for (int row = max(int(at), stretched_row + 1); row < int(at) + 2; row++) {
        for (int x = left; x < right; x += LANES) {
            vec3 light = textureLod(image, vec2((x + BLOCK_PIXEL.x + 0.5) * texel.x, (row + 0.5) / image.size.y), 0.0).rgb;
            int first = 3 * ((row & 1) * STRIP + x % STRIP) + lane;
            stretched[first] = light.r;
            stretched[first + LANES] = light.g;
            stretched[first + 2 * LANES] = light.b;
        }
        stretched_row = row;
    }
}

vec3 stretched_line(int row) {
    int first = 3 * ((row & 1) * STRIP + (block_corner.x & STRIP - 1)) + lane;
    return vec3(stretched[first], stretched[first + LANES], stretched[first + 2 * LANES]);
}

#define magnified(image, texel) mix(stretched_line(stretched_row - 1), stretched_line(stretched_row), row_weight)
#endif

#include <shader>
#include "headless_gl/cpu/kernels/platform/blending.glsl"

uniform ivec2 u_columns;  // the first, and the end. What does not blend may write whole lines
buffer uint u_frame[];

// As GL writes a normalised or a half-float target.
void write_frame() {
    int first = block_corner.y * u_pitch + block_corner.x;
#if defined(FLOAT_OUTPUT)
    uvec2 bits = uvec2(packHalf2x16(o_color.rg), packHalf2x16(o_color.ba));
    store_lanes(uvec2[](u_frame), first, shuffle(bits, BLOCK_PIXEL.x));
#elif defined(UINT16_OUTPUT)
    ivec4 levels = ivec4(clamp(o_color, 0.0, 1.0) * 65535.0 + 0.5);
    store_lanes(uvec2[](u_frame), first, shuffle(levels.rb | levels.ga << 16, BLOCK_PIXEL.x));
#else
    ivec4 levels = ivec4(clamp(o_color, 0.0, 1.0) * 255.0 + 0.5);
    store_lanes(u_frame, first, shuffle(levels.r | levels.g << 8 | levels.b << 16 | levels.a << 24, BLOCK_PIXEL.x));
#endif
}

void draw_strip(int left, int right, int top, int bottom) {
#ifdef LOCAL_LIGHTS
    list_lights(vec2(left, top), vec2(right, bottom), vec2(0.0, 1e9));
#endif
#ifdef BLOOM
    stretched_row = -1;
#endif
    for (int y = top; y < bottom; y++) {
#ifdef BLOOM
        stretch_rows(u_bloom, u_texel, left, right, y);
#endif
        for (int x = left; x < right; x += LANES) {
            begin_block(x, y);
#ifdef USER_SHADER  // towards the other pixels of its 2x2, as in GL
            gl_FragCoord.xy = derivative_origin(gl_FragCoord.xy, vec2(1 - 2 * (ivec2(BLOCK_PIXEL.x, y) & 1)));
#endif
            main();
#ifdef TO_FRAME
            write_frame();
#else
            int column = x + BLOCK_PIXEL.x;
            if (SOME(!discarded)) blend_fragments(!discarded && column >= u_columns.x && column < u_columns.y);
#endif
        }
    }
}

void draw(int top, int bottom) {
    for (int left = u_columns.x & -LANES; left < u_columns.y; left += STRIP)
        draw_strip(left, min(left + STRIP, u_columns.y), top, bottom);
}

void draw_shifted(int top, int bottom, int shift) {
    band_shift = shift;
    draw(top, bottom);
}
