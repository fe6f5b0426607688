// Runs a fragment shader over some rows of a target.
#define LINES
#include <platform>

vec4 texel_beside(sampler2D image, ivec2 offset) {
    ivec2 corner = ivec2(block_corner.x + offset.x, clamp(block_corner.y + offset.y, 0, image.size.y - 1));
    if (corner.x >= 0 && corner.x + LANES <= image.size.x) return load_block(image.floats, image.pitch, corner);
    return texelFetch(image, ivec2(clamp(corner.x + BLOCK_PIXEL.x, 0, image.size.x - 1), corner.y), 0);
}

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

void draw(int top, int bottom) {
#ifdef LOCAL_LIGHTS
    list_lights(vec2(u_columns.x, top), vec2(u_columns.y, bottom), vec2(0.0, 1e9));
#endif
    for (int y = top; y < bottom; y++) {
        for (int x = u_columns.x & -LANES; x < u_columns.y; x += LANES) {
            begin_block(x, y);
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
