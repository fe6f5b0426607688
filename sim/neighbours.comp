// Searches the grid of neighbours.py for one particle at a time, with its candidates in the lanes.
uniform int u_cell[];       // of each particle
uniform ivec2 u_rows[];     // nine for each cell: where each row of three begins and ends
uniform double u_places[];  // all x, all y and all z
uniform double u_radius;

const int MOST_BLOCKS = 4;  // of sixteen in a row, that a flock looks at
const int MOST_LINKS = 32;

dvec3 vector_at(double values[], int index) {
    int pitch = values.length() / 3;
    return dvec3(values[index], values[index + pitch], values[index + 2 * pitch]);
}

struct Urges {
    dvec3 apart, along, together;
};

void steer(int first, int end, uniform double velocities[], buffer Urges urges[]) {
    for (int own = first; own < end; own++) {
        dvec3 place = vector_at(u_places, own), apart, velocity, middle;
        double total = 0.0;
        for (int number = 0; number < 9; number++) {
            ivec2 row = u_rows[9 * u_cell[own] + number];
            // In a crowd, a few blocks that are spread over the row stand for all of it.
            int stride = max((row.y - row.x + MOST_BLOCKS - 1) / MOST_BLOCKS, LANES);
            for (int start = row.x; start < row.y; start += stride) {
                int other = start + lane;
                dvec3 offset = vector_at(u_places, other) - place;
                double distance = length(offset), nearness = max(1.0 - distance / u_radius, 0.0);
                double weight = other < row.y && other != own ? nearness * stride / LANES : 0.0;
                apart -= offset * (weight * nearness / max(distance, 1e-100lf));
                velocity += vector_at(velocities, other) * weight;
                middle += offset * weight;
                total += weight;
            }
        }
        // Under a total of 1 the urges fade, so that a neighbour comes into reach without a jolt.
        total = lane_sum(total);
        dvec3 along = lane_sum(velocity) - vector_at(velocities, own) * total;
        urges[own] = Urges(lane_sum(apart), along / max(total, 1.0), lane_sum(middle) / max(total, 1.0));
    }
}

shared double best[MOST_LINKS];  // squared distances, rising

void find_nearest(int first, int end, uniform int asking[], uniform int most, buffer int nearest[]) {
    for (int slot = first; slot < end; slot++) {
        int own = asking[slot], found = slot * most;
        for (int rank = 0; rank < most; rank++) {
            best[rank] = u_radius * u_radius;
            nearest[found + rank] = -1;
        }
        for (int number = 0; number < 9; number++) {
            ivec2 row = u_rows[9 * u_cell[own] + number];
            row.y = min(row.y, row.x + 512);  // only points that all but coincide are more
            for (int start = row.x; start < row.y; start += LANES) {
                dvec3 offset = vector_at(u_places, start + lane) - vector_at(u_places, own);
                double squared = dot(offset, offset);
                int nearer = lane_bits(squared < best[most - 1] && start + lane < row.y && start + lane != own);
                for (; nearer != 0; nearer &= nearer - 1) {
                    double candidate = read_lane(squared, findLSB(nearer));
                    if (candidate >= best[most - 1]) continue;
                    int rank = most - 1;
                    for (; rank > 0 && best[rank - 1] > candidate; rank--) {
                        best[rank] = best[rank - 1];
                        nearest[found + rank] = nearest[found + rank - 1];
                    }
                    best[rank] = candidate;
                    nearest[found + rank] = start + findLSB(nearer);
                }
            }
        }
    }
}
