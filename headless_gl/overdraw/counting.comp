// Counts the pixels that triangles or parallelograms cover, one in each lane. Edges are found in
// homogeneous coordinates (Olano and Greer 1997), so what crosses the near plane needs no cutting.
uniform double u_corners[], u_firsts[], u_seconds[];  // all x, y and z: a corner, and two sides
uniform bool u_is_quad;
uniform double u_shown_side;  // 1 or -1 to count only that, or 0
uniform dvec3 u_lens;         // the principal point, and the focal length
uniform bool u_perspective;
uniform dvec2 u_depth_range;
uniform ivec2 u_size;
buffer int u_changes[];  // if not empty: by how much the count rises at each pixel of a row
buffer double u_total[];

const dvec2 SAMPLE = dvec2(0.50013lf, 0.50031lf);  // just off the centre, where edges like to lie

dvec3 vector_at(double values[], int index) {
    int pitch = values.length() / 3, at = min(index, pitch - 1);
    return dvec3(values[at], values[at + pitch], values[at + 2 * pitch]);
}

dvec3 homogeneous(dvec3 seen, double view_w) {
    double w = u_perspective ? seen.z : view_w;
    return dvec3(seen.xy * dvec2(u_lens.z, -u_lens.z) + u_lens.xy * w, w);
}

// Narrow a row's span to where `dot(edge, (x, y, 1))` is not negative.
void keep_inside(dvec3 edge, double y, inout dvec2 span) {
    double rest = edge.y * y + edge.z, crossing = -rest / (edge.x == 0.0 ? 1.0 : edge.x);
    span.x = edge.x > 0.0 ? max(span.x, crossing) : span.x;
    span.y = edge.x < 0.0 ? min(span.y, crossing) : edge.x == 0.0 && rest < 0.0 ? 0.0 : span.y;
}

void mark(int row, ivec2 span, bool covers) {
    for (int waiting = lane_bits(covers); waiting != 0; waiting &= waiting - 1) {
        int own = findLSB(waiting), first = read_lane(row, own) * (u_size.x + 1);
        u_changes[first + read_lane(span.x, own)] += 1;
        u_changes[first + read_lane(span.y, own)] -= 1;
    }
}

void count(int total) {
    double sum = 0.0;
    for (int first = 0; first < total; first += LANES) {
        int index = first + lane;
        dvec3 corner = vector_at(u_corners, index), across = vector_at(u_firsts, index), up = vector_at(u_seconds, index);
        dvec3 o = homogeneous(corner, 1.0), p = homogeneous(across, 0.0), q = homogeneous(up, 0.0);
        double determinant = dot(cross(p, q), o), side = determinant < 0.0 ? -1.0 : 1.0;
        dvec3 a = cross(q, o) * side, b = cross(o, p) * side, c = cross(p, q) * side;
        dvec3 depth = a * across.z + b * up.z + c * corner.z, last = u_is_quad ? o + p + q : o;
        dvec4 ws = dvec4(o.z, o.z + p.z, o.z + q.z, last.z), ys = dvec4(o.y, o.y + p.y, o.y + q.y, last.y) / max(ws, 1e-30lf);
        dvec2 rows = dvec2(min(min(ys.x, ys.y), min(ys.z, ys.w)), max(max(ys.x, ys.y), max(ys.z, ys.w)));
        if (any(lessThanEqual(ws, dvec4(0.0)))) rows = dvec2(0.0, any(greaterThan(ws, dvec4(0.0))) ? u_size.y : 0);
        ivec2 range = ivec2(ceil(clamp(rows - SAMPLE.y, 0.0, double(u_size.y))));
        bool shows = index < total && determinant != 0.0 && side != u_shown_side;
        int most = lane_max(shows ? range.y - range.x : 0);
        for (int step = 0; step < most; step++) {
            double y = range.x + step + SAMPLE.y;
            dvec2 span = dvec2(0.0, u_size.x);
            keep_inside(a, y, span);
            keep_inside(b, y, span);
            keep_inside(u_is_quad ? c - a : c - a - b, y, span);
            keep_inside(c - b, y, span);
            keep_inside(depth - c * u_depth_range.x, y, span);
            keep_inside(c * u_depth_range.y - depth, y, span);
            ivec2 pixels = ivec2(ceil(clamp(span - SAMPLE.x, 0.0, double(u_size.x))));
            bool covers = shows && range.x + step < range.y && pixels.y > pixels.x;
            sum += covers ? pixels.y - pixels.x : 0;
            if (u_changes.length() > 0) mark(range.x + step, pixels, covers);
        }
    }
    u_total[0] = lane_sum(sum);
}
