// The commonest collision: many particles against one plane. It mirrors the general sweep of
// continuous.py operation for operation, so it gives the same bits, several times as fast.
struct Vectors {
    double x[], y[], z[];
};

buffer Vectors u_start, u_end, u_last_velocity, u_velocity;
buffer double u_toi[];  // of each impact, as is the point
buffer Vectors u_hit_point;
uniform dvec3 u_normal;
uniform double u_level, u_restitution, u_friction, u_scaled_dt, u_glancing, u_sliding;
uniform bool u_kills;

dvec3 read(Vectors vectors, int index) {
    return dvec3(vectors.x[index], vectors.y[index], vectors.z[index]);
}

void write(Vectors vectors, int index, dvec3 value) {
    vectors.x[index] = value.x;
    vectors.y[index] = value.y;
    vectors.z[index] = value.z;
}

dvec3 pushed_out(dvec3 point) {
    return point + u_normal * max(u_level - dot(point, u_normal), 0.0);
}

// Return the velocity after a hit at the fraction `toi` of the step.
dvec3 bounced(int index, dvec3 point, double toi) {
    dvec3 velocity = read(u_velocity, index), delta_v = velocity - read(u_last_velocity, index);
    double gain = max(-dot(delta_v, u_normal), 0.0), approach = max(-dot(velocity, u_normal), 0.0);
    if (u_kills || approach > 1.5 * length(delta_v) + (toi > 1e-6lf ? u_glancing : u_sliding) * length(velocity)) {
        u_toi[index] = toi;
        write(u_hit_point, index, point);
    }
    double lag = min(gain, approach) * (toi - 0.5), exit_speed = u_restitution * (approach + lag);
    exit_speed = exit_speed > gain ? exit_speed + lag : 0.0;
    dvec3 tangential = velocity + u_normal * approach;
    if (u_friction != 0.0)
        tangential *= max(1.0 - u_friction * (approach + exit_speed) / (length(tangential) + 1e-100lf), 0.0);
    return tangential + u_normal * exit_speed;
}

void sweep() {
    for (int index = 0; index < u_toi.length(); index++) {
        dvec3 start = read(u_start, index), end = read(u_end, index), move = end - start;
        if (min(dot(start, u_normal), dot(end, u_normal)) >= u_level) continue;
        write(u_start, index, start = pushed_out(start));
        double closing = -dot(move, u_normal);
        double toi = max(dot(start, u_normal) - u_level, 0.0) / max(closing, 1e-12lf);
        if (closing > 1e-12lf && toi <= 1.0) {
            start += move * toi;
            dvec3 velocity = bounced(index, start, toi);
            write(u_velocity, index, velocity);
            write(u_last_velocity, index, velocity);
            move = velocity * (u_scaled_dt * (1.0 - toi));
        }
        write(u_end, index, pushed_out(start + move));
    }
}
