// Draws one band's sprites in order with sprite.frag, a block at a time.
#include <platform>
#include "shaders/sprites/sprite.frag"
#include "splat.glsl"
#include "headless_gl/cpu/kernels/platform/blending.glsl"

uniform Splat u_splats[];
uniform int u_starts[], u_entries[];
uniform float u_peaks[];

const int BAND = LANES;  // rows
const int SMALL = 12;    // pixels, up to which a sprite's whole box is drawn

// Return where the sprite begins and ends in each lane's row, from its centre.
vec2 row_spans(Splat splat, float down) {
    mat2 to_local = pixels_to_local();
    vec2 span = vec2(-BOUNDLESS, BOUNDLESS);
    if (splat.radius < BOUNDLESS) {
        float a = dot(to_local[0], to_local[0]), b = dot(to_local[0], to_local[1]) * down;
        float crossing = determinant(to_local) * down, spare = splat.radius * splat.radius * a - crossing * crossing;
        span = spare > 0.0 ? (vec2(-1.0, 1.0) * sqrt(spare) - b) / a : -span;
    }
#ifdef ROTATED
    for (int side = 0; side < 4; side++) {  // the quad lies behind four lines
        float grow = splat.grow[side >> 1];
        vec2 line = transpose(to_local)[side >> 1] * float(2 * (side & 1) - 1);
#ifdef TILTED
        line += grow * (sprite.w_gradient * to_local);
#endif
        float limit = (grow - line.y * down) / line.x;
        if (line.x > 1e-12) span.y = min(span.y, limit);
        if (line.x < -1e-12) span.x = max(span.x, limit);
    }
#endif
    return span;
}

// Return the columns that it covers in each lane's four rows.
ivec2 block_spans(Splat splat, int top) {
    vec2 span = row_spans(splat, float(top + lane) + 0.5 - sprite.center.y) * vec2(1.0, -1.0);
    span = min(span, shuffle(span, lane ^ 1));
    span = min(span, shuffle(span, lane ^ 2)) * vec2(1.0, -1.0);
    return ivec2(clamp(sprite.center.x + span + 0.5, float(splat.box.x), float(splat.box.z)));
}

#if defined(HAS_PEAKS) && !defined(TILTED) && !defined(MOTION_BLUR)
#define CULLS_BY_PEAKS
float peak_near(Splat splat, vec2 cell, ivec2 tile) {
    int first = int(splat.peaks + 1.0 + cell.y * u_peaks[int(splat.peaks) * PEAK_TILES * PEAK_TILES] + cell.x);
    return load_clamped(u_peaks, (first * PEAK_TILES + tile.y) * PEAK_TILES + tile.x);
}

// Return a bit for each of sixteen blocks in a row that the texture may show in.
int visible_blocks(Splat splat, int x, int y) {
    vec2 at = pixels_to_local() * (vec2(x + 4 * lane, y) + 2.0 - sprite.center);
    ivec2 tile = ivec2(clamp((at * vec2(0.5, -0.5) + 0.5) * PEAK_TILES, 0.0, PEAK_TILES - 1));
    float peak, eroded = 0.0;
#ifdef FLIPBOOK
    peak = peak_near(splat, sprite.cells.xy, tile);
    if (sprite.frame_blend > 0.0) peak = max(peak, peak_near(splat, sprite.cells.zw, tile));
#else
    peak = peak_near(splat, vec2(0.0), tile);
#endif
#if defined(EROSION) && !defined(LAYER_0)
    eroded = max(sprite.erosion.x * (1.0 + sprite.erosion.y) - sprite.erosion.y - 1e-5, 0.0);
#endif
    return lane_bits(peak > eroded);
}
#endif

void draw_block(Splat splat) {
    bool is_inside = true;
    float depth = 0.0;
#if defined(TILTED) || defined(DEPTH_BUFFER)
    depth = splat.depth;
#endif
#ifdef TILTED
    if (sprite.detail == 1.0) {  // as GL clips its quad
        vec2 at = pixels_to_local() * (gl_FragCoord.xy - sprite.center);
        float inverse_w = 1.0 - dot(sprite.w_gradient, at);
        depth = u_perspective > 0.0 ? depth / inverse_w : depth + dot(sprite.z_gradient, at);
        is_inside = all(lessThanEqual(abs(at), splat.grow * inverse_w)) && depth >= u_depth_range.x && depth <= u_depth_range.y;
    }
#endif
    main();
    if (SOME(!discarded)) blend_at_depth(is_inside && !discarded, depth);
}

void draw_splat(Splat splat, int band_top) {
    sprite = splat.sprite;
    int top = max(splat.box.y, band_top), bottom = min(splat.box.w, band_top + BAND);
#ifdef LOCAL_LIGHTS
#ifdef TILTED
    vec2 depths = u_depth_range;
#else
    vec2 depths = sprite.sphere.xx;
#endif
    if (sprite.scene.y > 0.0) list_lights(vec2(splat.box.x, top), vec2(splat.box.z, bottom), depths);
#endif
    // Its blocks begin where it does, so that it needs the fewest; but they stay within the band.
    top = min(top, band_top + BAND - (bottom - top + 3 & -4));
    int width = splat.box.z - splat.box.x;
    bool is_small = width <= SMALL || sprite.detail < 1.0;
    ivec2 spans = is_small ? ivec2(0) : block_spans(splat, top);
    for (int y = top; y < bottom; y += 4) {
        ivec2 span = ivec2(min(splat.box.x, u_pitch - (width + 3 & -4)), splat.box.z);
        if (!is_small) span = read_lane(spans, y - top) & ivec2(-4, -1);
        int visible = -1;
        for (int x = span.x; x < span.y; x += 4) {
#ifdef CULLS_BY_PEAKS
            int block = x - span.x >> 2 & LANES - 1;
            if (splat.peaks >= 0.0 && block == 0) visible = visible_blocks(splat, x, y);
            if ((visible >> block & 1) == 0) continue;
#endif
            begin_block(x, y);
            draw_block(splat);
        }
    }
}

void draw_band(int band, int shift) {
    band_shift = shift;
    for (int entry = u_starts[band]; entry < u_starts[band + 1]; entry++) {
        prefetch(u_splats, load_clamped(u_entries, entry + 12));
        ivec2 coming = u_splats[load_clamped(u_entries, entry + 4)].box.xy;
        int first = (min(max(coming.y, band * BAND), band * BAND + BAND - 4) + shift) * u_pitch + coming.x;
        prefetch(u_pixels, 4 * first);
        prefetch(u_pixels, 4 * (first + u_pitch));
        prefetch(u_pixels, 4 * (first + 2 * u_pitch));
        prefetch(u_pixels, 4 * (first + 3 * u_pitch));
        draw_splat(u_splats[u_entries[entry]], band * BAND);
    }
}
