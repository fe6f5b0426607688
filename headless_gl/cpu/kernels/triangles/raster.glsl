// What finds a triangle's pixels. A plane is a value at `middle`, and its gradients along x and y.
struct Raster {
    ivec4 box;  // left, top, right, bottom; right is 0 if nothing shows
    // Three edge functions, which are positive inside. Two triangles at an edge have opposite ones.
    vec3 across, down;
    dvec3 at_origin;
    vec2 middle;
    vec3 reversed_z;  // 1 / depth in perspective, and otherwise -depth: it is linear on the screen
    vec3 clip_distance;
    int material, flags;
};

const int HAS_BACK = 1, HAS_FRONT = 2, PER_SAMPLE = 4;

#define reverse_depth(depth) (u_perspective > 0.0 ? 1.0 / (depth) : -(depth))
#define on_plane(plane, offset) (plane[0] + plane[1] * (offset).x + plane[2] * (offset).y)

// `local` counts from the corner of a tile, so that floats are precise enough.
vec3 edge_values(Raster raster, ivec2 corner, vec2 local) {
    vec3 at_corner = vec3(raster.across * double(corner.x) + raster.down * double(corner.y) + raster.at_origin);
    return raster.across * local.x + (raster.down * local.y + at_corner);
}

// A centre that lies on a left edge is inside, as in GL.
bool is_inside(Raster raster, vec3 edges) {
    return all(greaterThan(edges, mix(vec3(0.0), vec3(-1e-30), greaterThan(raster.across, vec3(0.0)))));
}
