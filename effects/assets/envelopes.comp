// The filters of envelopes.py. Each sample depends on the one before, so they use no lanes.
struct Biquad {
    dvec3 b;
    dvec2 a;
};

// Add one channel's mean squares, between each end and the next.
void add_band_power(
    int channel, uniform int channels, uniform int16_t samples[], uniform Biquad sections[],
    uniform int ends[], buffer double power[]
) {
    shared dvec2 states[8];
    for (int n = 0; n < sections.length(); n++) states[n] = dvec2(0.0);
    for (int level = 0; level < power.length(); level++) {
        double sum = 0.0;
        for (int index = ends[level]; index < ends[level + 1]; index++) {
            double x = samples[index * channels + channel] + (index & 1) * 1e-9lf;  // no denormals in silence
            for (int n = 0; n < sections.length(); n++) {
                Biquad section = sections[n];
                double y = section.b[0] * x + states[n].x;
                dvec2 next = section.b.yz * x - section.a * y;
                states[n] = dvec2(next.x + states[n].y, next.y);
                x = y;
            }
            sum += x * x;
        }
        power[level] += sum / max(ends[level + 1] - ends[level], 1);
    }
}

void follow(buffer double levels[], uniform double attack, uniform double release) {
    double level = 0.0;
    for (int index = 0; index < levels.length(); index++) {
        double given = levels[index];
        levels[index] = level = given + (level - given) * (given > level ? attack : release);
    }
}
