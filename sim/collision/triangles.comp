// Finds where each moving sphere first meets a mesh. The lanes are a node's boxes, or a leaf's
// triangles; see triangles.py.
const double SKIN = 1e-6lf;  // a particle stays so far off a face, which tells the side that it is on
const double GRAZING = 1e-12lf;
const double NEVER = 1e30lf;

struct Move {
    dvec3 start, end;
    double radius, elapsed;  // the share of the step that has gone by at its start
};

struct Hit {
    double fraction;
    dvec3 point, normal;
    dvec3 resting;  // where the surface will have carried that point at the step's end
};

struct Triangle {
    dvec3 a, b, c;
};

uniform Move u_moves[];
buffer Hit u_hits[];
uniform double u_before[], u_after[], u_boxes[];
uniform int u_levels[];
uniform bool u_deforms;

dvec3 vector_at(double values[], int number) {
    int first = 3 * LANES * number + lane;
    return dvec3(values[first], values[first + LANES], values[first + 2 * LANES]);
}

Triangle triangle_in(double corners[], int leaf) {
    return Triangle(vector_at(corners, 3 * leaf), vector_at(corners, 3 * leaf + 1), vector_at(corners, 3 * leaf + 2));
}

Triangle between(Triangle from, Triangle to, double share) {
    if (!u_deforms) return to;
    return Triangle(from.a + (to.a - from.a) * share, from.b + (to.b - from.b) * share, from.c + (to.c - from.c) * share);
}

dvec3 unit(dvec3 vector) {
    return vector / max(length(vector), 1e-150lf);
}

dvec3 normal_of(Triangle face) {
    return unit(cross(face.b - face.a, face.c - face.a));
}

// The barycentric weights of the second and the third corner.
dvec2 weights_of(Triangle face, dvec3 point) {
    dvec3 u = face.b - face.a, v = face.c - face.a, area = cross(u, v), offset = point - face.a;
    return dvec2(dot(cross(offset, v), area), dot(cross(u, offset), area)) / max(dot(area, area), 1e-300lf);
}

bool is_inside(dvec2 weights) {
    double slack = u_deforms ? 1e-3lf : 1e-9lf;  // so that no crack opens between neighbours
    return weights.x >= -slack && weights.y >= -slack && weights.x + weights.y <= 1.0 + slack;
}

double height_at(double time, Move move, Triangle from, Triangle to) {
    Triangle face = between(from, to, time);
    return dot(move.start + (move.end - move.start) * time - face.a, normal_of(face));
}

// When the height above the face falls to a level, by regula falsi. `heights` is at 0 and `until`.
double time_at(double level, dvec2 heights, double until, double side, Move move, Triangle from, Triangle to) {
    dvec2 times = dvec2(0.0, until), gaps = heights - level;
    double time = until * clamp(gaps.x / max(gaps.x - gaps.y, 1e-300lf), 0.0, 1.0);
    for (int turn = 0; u_deforms && turn < 6; turn++) {
        double gap = side * height_at(time, move, from, to) - level;
        times = gap > 0.0 ? dvec2(time, times.y) : dvec2(times.x, time);
        gaps = gap > 0.0 ? dvec2(gap, gaps.y) : dvec2(gaps.x, gap);
        time = times.x + (times.y - times.x) * clamp(gaps.x / max(gaps.x - gaps.y, 1e-300lf), 0.0, 1.0);
    }
    return time;
}

Hit hit_face(Move move, Triangle from, Triangle to) {
    Hit hit;
    hit.fraction = NEVER;
    dvec3 normal = normal_of(to), path = move.end - move.start;
    dvec2 heights = dvec2(dot(move.start - from.a, normal_of(from)), dot(move.end - to.a, normal));
    // What is born on the face belongs to the side that it leaves for.
    double side = (abs(heights.x) > GRAZING ? heights.x : heights.y) < 0.0 ? -1.0 : 1.0;
    heights *= side;
    double until = 1.0;
    if (u_deforms) {  // over a face that tilts, the height is a parabola, which may dip on the way
        double sag = heights.x + heights.y - 2.0 * side * height_at(0.5, move, from, to);
        double lowest = clamp(0.5 + (heights.x - heights.y) / max(4.0 * sag, 1e-300lf), 0.0, 1.0);
        double least = side * height_at(lowest, move, from, to);
        if (least < min(heights.y, 0.5 * min(heights.x, move.radius + SKIN))) {
            until = lowest;
            heights.y = least;
        }
    }
    double level = clamp(heights.x, u_deforms ? SKIN : 0.0, move.radius + SKIN);
    bool crosses = heights.y < 0.0, arrives = crosses || heights.y < min(level, heights.x) - GRAZING;
    if (!any_lane(arrives)) return hit;
    double time = time_at(level, heights, until, side, move, from, to);
    Triangle face = between(from, to, time);
    dvec2 weights = weights_of(face, move.start + path * time);
    bool is_hit = arrives && is_inside(weights);
    if (any_lane(crosses && !is_hit)) {  // it came in from the side, nearer than that level
        double through = time_at(0.0, heights, until, side, move, from, to);
        is_hit = is_hit || (crosses && is_inside(weights_of(between(from, to, through), move.start + path * through)));
    }
    hit = Hit(is_hit ? time : NEVER, move.start + path * time, normal * side, move.start + path * time);
    if (u_deforms) {
        hit.point = face.a + (face.b - face.a) * weights.x + (face.c - face.a) * weights.y + normal_of(face) * (side * level);
        hit.resting = to.a + (to.b - to.a) * weights.x + (to.c - to.a) * weights.y + hit.normal * level;
        // Of the face's two normals, now and at the end, take the one that it does not slide into.
        dvec3 slide = move.end - hit.resting, now = normal_of(face) * side;
        if (dot(slide - hit.normal * dot(slide, hit.normal), now) < 0.0) hit.normal = now;
    }
    return hit;
}

// When a point that moves by `path` comes within a radius of the origin.
double time_within(dvec3 offset, dvec3 path, double radius) {
    double towards = -dot(offset, path), speed = dot(path, path), excess = dot(offset, offset) - radius * radius;
    double discriminant = towards * towards - speed * excess;
    bool arrives = towards > GRAZING * radius && discriminant > 1e-9lf * speed * radius * radius;
    return arrives ? max(towards - sqrt(max(discriminant, 0.0)), 0.0) / max(speed, 1e-300lf) : NEVER;
}

// The edge from `a` to `b` is a capsule, which moves by `carried`. The next has the cap at `b`.
void hit_edge(Move move, dvec3 a, dvec3 b, dvec3 carried, inout Hit hit) {
    dvec3 along = unit(b - a), offset = move.start - a, path = move.end - move.start - carried;
    double time = time_within(offset - along * dot(offset, along), path - along * dot(path, along), move.radius);
    double reach = dot(offset + path * min(time, 1.0), along), at_cap = time_within(offset, path, move.radius);
    if (reach < 0.0 || reach > length(b - a) || at_cap < time) time = at_cap;
    if (time > 1.0 || time >= hit.fraction) return;
    dvec3 met = offset + path * time, point = move.start + (move.end - move.start) * time;
    dvec3 normal = unit(met - along * clamp(dot(met, along), 0.0, length(b - a)));
    if (dot(normal, path) < -GRAZING) hit = Hit(time, point, normal, point + carried * (1.0 - time));
}

void hit_leaf(Move move, int leaf, inout Hit first) {
    Triangle to = triangle_in(u_after, leaf), from = between(triangle_in(u_before, leaf), to, move.elapsed);
    Hit hit = hit_face(move, from, to);
    for (int edge = 0; edge < 3 && move.radius > 0.0; edge++) {
        hit_edge(move, from.a, from.b, 0.5 * ((to.a - from.a) + (to.b - from.b)), hit);
        from = Triangle(from.b, from.c, from.a);
        to = Triangle(to.b, to.c, to.a);
    }
    double soonest = lane_min(hit.fraction);
    if (soonest >= first.fraction) return;
    int own = findLSB(lane_bits(hit.fraction == soonest));
    first = Hit(soonest, read_lane(hit.point, own), read_lane(hit.normal, own), read_lane(hit.resting, own));
}

// Return a bit for each of a node's boxes that the move passes through before a fraction of it.
int branches_met(Move move, int node, double until) {
    dvec3 path = move.end - move.start, grown = dvec3(move.radius + 2.0 * SKIN);
    dvec3 inverse = 1.0 / mix(dvec3(1e-100lf), path, greaterThan(abs(path), dvec3(1e-100lf)));
    dvec3 low = vector_at(u_boxes, 2 * node), high = vector_at(u_boxes, 2 * node + 1);
    dvec3 first = (low - grown - move.start) * inverse, second = (high + grown - move.start) * inverse;
    dvec3 enters = min(first, second), leaves = max(first, second);
    double entry = max(max(enters.x, enters.y), max(enters.z, 0.0));
    return lane_bits(low.x <= high.x && entry <= min(min(leaves.x, leaves.y), min(leaves.z, until)));
}

void sweep() {
    shared int waiting[8];  // at each level, the branches that are still to be visited
    for (int index = 0; index < u_moves.length(); index++) {
        Move move = u_moves[index];
        Hit first;
        first.fraction = NEVER;
        int level = 0, node = 0;
        waiting[0] = branches_met(move, 0, 1.0);
        while (level >= 0) {
            int branches = waiting[level], child = node * LANES + findLSB(branches);
            waiting[level] = branches & branches - 1;
            if (branches == 0) {
                level--;
                node /= LANES;
            } else if (level + 1 == u_levels.length()) {
                hit_leaf(move, child, first);
            } else {
                node = child;
                level++;
                waiting[level] = branches_met(move, u_levels[level] + node, min(first.fraction, 1.0));
            }
        }
        u_hits[index] = first;
    }
}
