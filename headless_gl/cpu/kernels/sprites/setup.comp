// Runs sprite.vert on sixteen sprites at once, and finds the pixels that each may touch.
#include <platform>
vec4 gl_Position;
#include "shaders/sprites/sprite.vert"
#include "splat.glsl"

buffer Splat u_splats[];
buffer ivec2 u_rows[];  // for the binning
Splat splat;

// A column holds a value for each sprite, or sixteen times the one that they share.
float column(float values[], int first) {
    return values[min(first, values.length() - LANES) + lane];
}

#include <sprite_columns>

float visible_radius(float source, float level) {
#if defined(MOTION_BLUR) || defined(TILTED) || defined(FLIPBOOK_MOTION) || defined(SIX_WAY)
    return BOUNDLESS;
#else
    float radius = source == SHAPE_SOFT_DISC || source == SHAPE_GLOW ? 1.0 : BOUNDLESS;
#ifdef HAS_PEAKS
    if (source >= 0.0) radius = min(level_of(source, ceil(level)).radius, BOUNDLESS);
#endif
    return radius;
#endif
}

float usable_peaks(float source, float level) {
    mat2 to_local = pixels_to_local();
    // All that a block reads must lie within a tile of its middle.
    vec2 reach = 0.75 * (abs(to_local[0]) + abs(to_local[1])) + 2.0 / mip_rect(source, ceil(level)).zw;
    bool is_plain = source >= 0.0 && a_vector_texture < 0.0 && a_six_way_texture < 0.0;
    return is_plain && max(reach.x, reach.y) <= 1.0 / PEAK_TILES ? level_of(source, 0.0).peaks : -1.0;
}

// sprite.vert ends with this.
void bound_splat(bool is_hidden, mat2 axes, vec2 extent, vec2 grow, float level) {
    vec2 low = -extent, high = extent;
#ifdef TILTED
    if (sprite.detail == 1.0) {
        low = high = vec2(0.0);
        for (int corner = 0; corner < 4; corner++) {
            vec2 at = (vec2(corner & 1, corner >> 1) * 2.0 - 1.0) * grow;
            float w = 1.0 + dot(sprite.w_gradient, at);
            low = w > 1e-3 ? min(low, axes * at / w) : vec2(-BOUNDLESS);
            high = w > 1e-3 ? max(high, axes * at / w) : vec2(BOUNDLESS);
        }
    }
#endif
    splat.box = ivec4(pixel_after(sprite.center + low), pixel_after(sprite.center + high));
    if (is_hidden || splat.box.z <= splat.box.x || splat.box.w <= splat.box.y) splat.box.z = 0;
    splat.sprite = sprite;
#ifdef IS_MASKED
    float source = USER_MASK;
#ifdef USER_IMAGES
    mat2 per_pixel = transpose(pixels_to_local());
    level = mip_level(0.5 * vec2(length(per_pixel[0]), length(per_pixel[1])) * mip_rect(source, 0.0).zw) + 0.02;
#endif
#else
    float source = a_texture;
#endif
    splat.radius = visible_radius(source, level);
#ifdef ROTATED
    splat.grow = grow;
#endif
#ifdef HAS_PEAKS
    splat.peaks = usable_peaks(source, level);
#endif
#if defined(TILTED) || defined(DEPTH_BUFFER)
    splat.depth = origin.z;
#endif
}

void set_up() {
    for (int first = 0; first < u_splats.length(); first += LANES) {
        load_columns(first);
        main();
        u_splats[first + lane] = splat;
        u_rows[first + lane] = splat.box.z == 0 ? ivec2(0) : splat.box.yw;
    }
}
