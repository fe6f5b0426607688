// Sets up sixteen triangles at once, by 2D homogeneous rasterisation (Olano and Greer 1997), which
// needs no clipping. The includer gives a vertex shader, and `load_vertex` to fill its inputs.
#include "raster.glsl"
#include "planes.glsl"

uniform int u_first_triangle, u_triangle_count, u_material;
buffer Raster u_rasters[];
buffer Planes u_planes[];

struct Corner {
    dvec3 pixel;  // homogeneous
    float w;      // what to multiply that by to give it its true w
#define VARYING(type, name) type name;
#define FLAT(type, name) type name;
#include <shader>
};

Corner shaded_corner(int triangle, int number) {
    load_vertex(triangle, number);
    main();
    Corner corner;
    dvec3 pixel = dvec3((dvec2(gl_Position.xy) + gl_Position.w) * (0.5 * u_viewport), gl_Position.w);
    // The shader has snapped it to this grid; rounding takes away what its floats added.
    dvec3 snapped = dvec3(round(pixel.xy * (256.0 / pixel.z)) / 256.0, 1.0);
    corner.pixel = gl_Position.w > 1e-9 ? snapped : pixel;
    corner.w = gl_Position.w > 1e-9 ? gl_Position.w : 1.0;
#define VARYING(type, name) corner.name = name;
#define FLAT(type, name) corner.name = name;
#include <shader>
    return corner;
}

// Return the pixels whose centres it may cover.
ivec4 box_of(vec3 p, vec3 q, vec3 r) {
    vec4 box = vec4(min(p.xy, min(q.xy, r.xy)), max(p.xy, max(q.xy, r.xy))) + 0.5;
    if (min(p.z, min(q.z, r.z)) < 1.0) {  // it reaches behind the eye
        vec2 past = min(p.xy - u_viewport * p.z, min(q.xy - u_viewport * q.z, r.xy - u_viewport * r.z));
        bool is_beside = min(box.z, box.w) < 0.5 || max(past.x, past.y) > 0.0;
        box = vec4(0.0, 0.0, is_beside ? vec2(0.0) : u_viewport);
    }
    return ivec4(clamp(box, vec4(0.0), u_viewport.xyxy));
}

// For each of a plane's three numbers: the weights of a's value, and of b's and c's changes from it.
#define blended(weights, a, b, c) ((a) * weights.x + ((b) - (a)) * weights.y + ((c) - (a)) * weights.z)
#define plane_of(a, b, c) blended(weights[0], a, b, c), blended(weights[1], a, b, c), blended(weights[2], a, b, c)

// It is culled if its signed area on the screen has the sign of `culled_winding()`.
void set_up_triangle(int slot, int triangle, bool exists) {
    Corner a = shaded_corner(triangle, 0), b = shaded_corner(triangle, 1), c = shaded_corner(triangle, 2);
    vec3 depths = vec3(a.v_point.z, b.v_point.z, c.v_point.z);
    dvec3 first = cross(b.pixel, c.pixel), second = cross(c.pixel, a.pixel), third = cross(a.pixel, b.pixel);
    double area = dot(first, a.pixel);
    Raster raster;
    raster.box = box_of(vec3(a.pixel), vec3(b.pixel), vec3(c.pixel));
    bool shows = exists && raster.box.x < raster.box.z && raster.box.y < raster.box.w
        && any(greaterThanEqual(depths, u_depth_range.xxx)) && any(lessThanEqual(depths, u_depth_range.yyy))
        && abs(area) > 0.0 && !isinf(area) && area * culled_winding() <= 0.0;
    if (!shows) {
        u_rasters[slot + lane].box.z = 0;
        return;
    }
    double side = area > 0.0 ? 1.0 : -1.0;
    dvec3 across = dvec3(first.x, second.x, third.x), down = dvec3(first.y, second.y, third.y);
    dvec3 at_origin = dvec3(first.z, second.z, third.z);
    raster.across = vec3(across * side);
    raster.down = vec3(down * side);
    raster.at_origin = at_origin * side;
    raster.middle = vec2(raster.box.xy + raster.box.zw >> 1);

    dvec3 scale = 1.0 / (area * vec3(a.w, b.w, c.w));
    dvec3 at_middle = (across * raster.middle.x + down * raster.middle.y + at_origin) * scale;
    mat3 weights = mat3(summed(at_middle), summed(across * scale), summed(down * scale));
    vec3 reversed_z = u_perspective > 0.0 ? vec3(1.0) : -depths;
    vec3 clip = u_clip_plane.xyz * mat3(a.v_point, b.v_point, c.v_point) + u_clip_plane.w;
    raster.reversed_z = vec3(plane_of(reversed_z.x, reversed_z.y, reversed_z.z));
    raster.clip_distance = vec3(plane_of(clip.x, clip.y, clip.z));
    raster.material = u_material;
    raster.flags = flags_of(a, b, c, weights);
    u_rasters[slot + lane] = raster;

#ifndef DEPTH_ONLY
    Planes planes;
    planes.middle = raster.middle;
#ifdef USER_SHADER
    planes.winding = float(side);
#endif
    planes.inverse_w = vec3(weights[0].x, weights[1].x, weights[2].x);
#define VARYING(type, name) planes.name = type[3](plane_of(a.name, b.name, c.name));
#define FLAT(type, name) planes.name = c.name;
#include <shader>
    u_planes[slot + lane] = planes;
#endif
}

vec3 summed(dvec3 weights) {
    return vec3(weights.x + weights.y + weights.z, weights.yz);
}

// `first` and `end` count the records, whose number is a multiple of sixteen.
void set_up(int first, int end) {
    for (int slot = first; slot < end; slot += LANES)
        set_up_triangle(slot, u_first_triangle + min(slot + lane, u_triangle_count - 1), slot + lane < u_triangle_count);
}
