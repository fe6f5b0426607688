// A fragment is the samples of one pixel that one triangle covers. In a queue it is the pixel's
// number in its tile, times sixteen, plus a bit for each of those samples.
const ivec2 TILE = ivec2(32, 16);  // pixels
const int PIXELS = TILE.x * TILE.y;
const int WHOLE = 15;

// A later triangle wins a tie, as with GL_LEQUAL.
bool passes_depth(float reversed_z, float before) {
    return reversed_z + abs(reversed_z) * 1e-6 >= before;
}
