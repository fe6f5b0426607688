// Takes several steps along one axis, while the particles stay in registers.
buffer double u_position[], u_velocity[], u_last_position[], u_last_velocity[];
uniform double u_seconds[];  // of each step
uniform dvec2 u_changes[];   // for each step and force: a factor of the velocity, and what is added

void fly(int forces) {
    for (int first = 0; first < u_position.length(); first += LANES) {
        int index = first + lane;
        if (index >= u_position.length()) continue;
        double position = u_position[index], velocity = u_velocity[index];
        for (int step = 0; step < u_seconds.length(); step++) {
            if (step == u_seconds.length() - 1) {
                u_last_position[index] = position;
                u_last_velocity[index] = velocity;
            }
            for (int n = step * forces; n < (step + 1) * forces; n++) velocity = velocity * u_changes[n].x + u_changes[n].y;
            position += velocity * u_seconds[step];
        }
        u_position[index] = position;
        u_velocity[index] = velocity;
    }
}
