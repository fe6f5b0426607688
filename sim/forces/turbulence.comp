// `Field.at` of turbulence.py, operation for operation, so that both give the same bits.
struct Wave {
    dvec3 vector;
    double phase;
    dvec3 amplitude;
};

void sum_waves(uniform double x[], uniform double y[], uniform double z[], uniform Wave waves[], buffer double sums[]) {
    int count = x.length();
    for (int start = 0; start < count; start += LANES) {
        int index = min(start, count - LANES) + lane;  // the last sixteen overlap those before
        dvec3 position = dvec3(x[index], y[index], z[index]), sum = dvec3(0.0);
        for (int n = 0; n < waves.length(); n++) {
            double turns = dot(position, waves[n].vector) + waves[n].phase;
            turns -= roundEven(turns);
            sum += waves[n].amplitude * (turns * (0.25 - turns * turns));
        }
        sums[index] = sum.x;
        sums[index + count] = sum.y;
        sums[index + 2 * count] = sum.z;
    }
}
