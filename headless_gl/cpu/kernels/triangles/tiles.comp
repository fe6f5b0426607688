// Draws meshes tile by tile, with 2x2 samples in each pixel. The lanes are a run's samples.
//
// Plain opaque triangles go through a visibility buffer, so only what shows is shaded. Blended and
// alpha-tested ones are shaded forward, in order. Each material has a kernel of mesh_shading.comp.
#include "raster.glsl"
#include "fragments.glsl"
#include "shaders/meshes/clipping.glsl"

struct Material {
    kernel shade[2];  // for each of the facings
    float wire_half_width;
    int is_forward;
};

uniform Raster u_rasters[];
uniform Material u_materials[];
uniform int u_starts[], u_entries[];
uniform int u_columns, u_pitch;
uniform float u_perspective;
uniform vec2 u_depth_range;
uniform int u_facings;        // 2 to draw back faces before front faces
uniform bool u_is_blended;    // the depths are read, not written
uniform bool u_keeps_samples; // colour is blended for each sample; otherwise it is summed for each pixel
uniform bool u_resumes;       // from the samples and the depths that an earlier call left
uniform bool u_composites;    // else `u_below` is only copied

uniform float u_below[];  // what it draws over
uniform int u_below_pitch;
buffer float u_pixels[], u_depths[], u_samples[];  // each may be empty
uniform int u_sample_rows;                         // a mask

const int QUEUE = 8 * PIXELS + 2 * LANES;  // one triangle adds at most half
const float FAR_AWAY = 1e30;
const vec2 RUN_SAMPLE = vec2(lane / 4 * 2 + lane % 2, lane % 4 / 2) + 0.5;

shared float reversed_z[4 * PIXELS], colors[16 * PIXELS];
shared int visible[4 * PIXELS];  // the triangle at each sample
shared int fragments[QUEUE], owners[QUEUE];
int queued;
ivec2 corner;  // of the tile, in samples

void write_sixteen(int fragment, int triangle) {
    fragments[queued + lane] = fragment;
    owners[queued + lane] = triangle;
}

// `masks` has a bit for each sample of the run.
void enqueue_run(int pixel, int masks, int triangle, int flags) {
    if ((flags & PER_SAMPLE) != 0 && masks == 0xFFFF) {
        write_sixteen(16 * pixel + (16 * (lane / 4) + (1 << lane % 4)), triangle);
        queued += LANES;
    } else if (masks == 0xFFFF) {
        write_sixteen(16 * pixel + (16 * lane + WHOLE), triangle);
        queued += 4;
    } else {
        while (masks != 0) {
            int first = findLSB(masks), shift = first & -4;
            int taken = (flags & PER_SAMPLE) != 0 ? 1 << first : masks & WHOLE << shift;
            fragments[queued] = 16 * pixel + 4 * shift + (taken >> shift);
            owners[queued++] = triangle;
            masks ^= taken;
        }
    }
}

float plane_at(vec3 plane, Raster raster, vec2 local) {
    return plane.y * local.x + (on_plane(plane, vec2(corner) - raster.middle) + plane.z * local.y);
}

// Tell which samples it covers within the view.
bool covers(Raster raster, vec2 local) {
    bool is_near_enough = plane_at(raster.reversed_z, raster, local) <= reverse_depth(u_depth_range.x);
    bool is_unclipped = plane_at(raster.clip_distance, raster, local) >= 0.0;
    return all(bvec3(is_near_enough, is_unclipped, is_inside(raster, edge_values(raster, corner, local))));
}

// Queue a triangle's fragments, or else write where it is visible.
void rasterize(int triangle, bool queues) {
    Raster raster = u_rasters[triangle];
    float wire = u_materials[raster.material].wire_half_width;
    ivec2 low = max(raster.box.xy - corner, 0) >> 1, high = min(raster.box.zw - corner + 1 >> 1, TILE);
    for (int row = low.y; row < high.y; row++) {
        for (int column = low.x & -4; column < high.x; column += 4) {
            int pixel = row * TILE.x + column, at = 4 * pixel + lane;
            vec2 local = RUN_SAMPLE + vec2(2 * column, 2 * row);
            float own = plane_at(raster.reversed_z, raster, local), before = reversed_z[at];
            bool passes = all(bvec2(covers(raster, local), passes_depth(own, before)));
            if (!queues) {
                int hidden = visible[at];
                reversed_z[at] = passes ? own : before;
                visible[at] = passes ? triangle : hidden;
                continue;
            }
            if (wire > 0.0) {  // the larger gradient is between 0.7 and 1 of the whole
                vec3 reach = (2.0 * wire + 2.0) * max(abs(raster.across), abs(raster.down));
                passes = all(bvec2(passes, any(lessThan(edge_values(raster, corner, local), reach))));
            }
            enqueue_run(pixel, lane_bits(passes), triangle, raster.flags);
        }
    }
}

// If a lone opaque triangle covers the whole tile, as a floor does, queue all its pixels.
bool fills_tile(int triangle) {
    Raster raster = u_rasters[triangle];
    if (u_resumes || (raster.flags & PER_SAMPLE) != 0 || u_materials[raster.material].is_forward != 0) return false;
    vec2 corners = vec2(lane & 1, lane >> 3) * vec2(2 * TILE - 1) + 0.5;
    bool is_shown = plane_at(raster.reversed_z, raster, corners) > reverse_depth(u_depth_range.y);
    if (!all_lanes(is_shown && covers(raster, corners))) return false;
    for (queued = 0; queued < PIXELS; queued += LANES) write_sixteen(16 * queued + (16 * lane + WHOLE), triangle);
    for (int pixel = 0; pixel < PIXELS && u_depths.length() > 0; pixel += 4) {
        vec2 local = RUN_SAMPLE + vec2(2 * (pixel & TILE.x - 1), 2 * (pixel / TILE.x));
        reversed_z[4 * pixel + lane] = plane_at(raster.reversed_z, raster, local);
    }
    return true;
}

void queue_visible(int first, int last) {
    for (int pixel = 0; pixel < PIXELS; pixel += 4) {
        int shown = visible[4 * pixel + lane];
        for (int waiting = lane_bits(shown >= first && shown <= last); waiting != 0;) {
            int triangle = visible[4 * pixel + findLSB(waiting)], masks = lane_bits(shown == triangle);
            enqueue_run(pixel, masks, triangle, u_rasters[triangle].flags);
            waiting ^= masks;
        }
    }
}

void draw_tile(int begin, int end) {
    queued = 0;
    bool is_filled = end - begin == 1 && fills_tile(u_entries[begin]);
    if (!is_filled && !u_is_blended) {
        for (int at = 0; at < 4 * PIXELS; at += LANES) {
            if (!u_resumes) reversed_z[at + lane] = reverse_depth(u_depth_range.y);
            visible[at + lane] = -1;
        }
        for (int entry = begin; entry < end; entry++) {
            prefetch(u_rasters, load_clamped(u_entries, entry + 4));
            if (u_materials[u_rasters[u_entries[entry]].material].is_forward == 0) rasterize(u_entries[entry], false);
        }
    }
    for (int turn = 0; turn < u_facings; turn++) {
        int wanted = u_facings == 1 ? HAS_BACK + HAS_FRONT : HAS_BACK << turn, first = u_entries[begin];
        for (int entry = begin; entry < end; entry++) {
            int triangle = u_entries[entry], material = u_rasters[triangle].material;
            bool is_last = entry + 1 == end || u_rasters[u_entries[entry + 1]].material != material;
            if (u_materials[material].is_forward != 0) {
                if ((u_rasters[triangle].flags & wanted) != 0) rasterize(triangle, true);
            } else if (is_last && !is_filled) {
                queue_visible(first, triangle);
                first = triangle + 1;
            }
            if (queued > 0 && (is_last || queued > 4 * PIXELS)) {
                write_sixteen(fragments[queued - 1], owners[queued - 1]);  // to fill the last lanes
                invoke(u_materials[material].shade[turn], corner, queued, fragments, owners, colors, reversed_z);
                queued = 0;
            }
        }
    }
}

float sum_of_pairs(float first, float second) {
    return shuffle(first, second, lane / 4 * 8 + lane % 4) + shuffle(first, second, lane / 4 * 8 + lane % 4 + 4);
}

#define SAMPLE(n) shuffle(first_two, second_two, lane / 4 * 8 + lane % 4 + n)

// Return the first or the second two samples of two pixels.
float sample_pairs(int at, int pair) {
    return shuffle(colors[at], colors[at + LANES], lane / 8 * 16 + lane % 8 + 8 * pair);
}

float mean_of_samples(int pixel) {
    int at = 16 * pixel + lane;
    if (u_white > 0.0) {
        float first_two = sample_pairs(at, 0), second_two = sample_pairs(at + 2 * LANES, 0);
        float a = SAMPLE(0), b = SAMPLE(4);
        first_two = sample_pairs(at, 1);
        second_two = sample_pairs(at + 2 * LANES, 1);
        float c = SAMPLE(0), d = SAMPLE(4);
        return MEAN_AS_SHOWN(a, b, c, d);
    }
    float left = sum_of_pairs(colors[at], colors[at + LANES]);
    return 0.25 * sum_of_pairs(left, sum_of_pairs(colors[at + 2 * LANES], colors[at + 3 * LANES]));
}

#define EACH_RUN for (int row = 0; row < size.y; row++) for (int column = 0; column < size.x; column += 4)
#define PIXEL (row * TILE.x + column)
#define AT(y, pitch) (4 * ((y) * pitch + first.x + column))

void begin_tile(ivec2 first, ivec2 size) {
    for (int at = 0; at < (u_keeps_samples ? 16 : 4) * PIXELS; at += LANES) colors[at + lane] = 0.0;
    if (!u_is_blended && !u_resumes) return;
    for (int at = 0; at < 4 * PIXELS && size != TILE; at += LANES) reversed_z[at + lane] = FAR_AWAY;
    EACH_RUN {
        float depth = u_depths[AT(first.y + row, u_pitch) + lane] * (u_is_blended ? 1.0001 : 1.0);
        reversed_z[4 * PIXEL + lane] = max(reverse_depth(depth), reverse_depth(u_depth_range.y));
        for (int at = 0; at < 4 * LANES && u_resumes; at += LANES)
            colors[16 * PIXEL + at + lane] = u_samples[4 * AT(first.y + row, u_pitch) + at + lane];
    }
}

void end_tile(ivec2 first, ivec2 size, bool is_empty, int shift) {
    EACH_RUN {
        int y = first.y + row;
        if (u_pixels.length() > 0) {
            float color = 0.0;
            if (!is_empty && u_composites) color = u_keeps_samples ? mean_of_samples(PIXEL) : colors[4 * PIXEL + lane];
            float kept = 1.0 - shuffle(color, lane | 3);
            if (any_lane(kept != 0.0)) color += u_below[AT(y, u_below_pitch) + lane] * kept;
            u_pixels[AT(y + shift, u_pitch) + lane] = color;
        }
        for (int at = 0; at < 4 * LANES && u_samples.length() > 0 && !is_empty; at += LANES)
            u_samples[4 * AT(y & u_sample_rows, u_pitch) + at + lane] = colors[16 * PIXEL + at + lane];
        if (u_depths.length() > 0 && !u_is_blended) {
            float own = is_empty ? -FAR_AWAY : reversed_z[4 * PIXEL + lane], depth = reverse_depth(own);
            u_depths[AT(y, u_pitch) + lane] = own > reverse_depth(u_depth_range.y) ? depth : FAR_AWAY;
        }
    }
}

// The band's pixels are stored `shift` rows further down.
void draw_band(int band, int shift) {
    for (int column = 0; column < u_columns; column++) {
        int begin = u_starts[band * u_columns + column], end = u_starts[band * u_columns + column + 1];
        ivec2 first = ivec2(column, band) * TILE, size = ivec2(min(TILE.x, u_pitch - first.x), TILE.y);
        bool is_empty = begin == end && !u_resumes;
        if (is_empty && u_is_blended) continue;
        corner = 2 * first;
        if (!is_empty) begin_tile(first, size);
        if (begin < end) draw_tile(begin, end);
        end_tile(first, size, is_empty, shift);
    }
}
