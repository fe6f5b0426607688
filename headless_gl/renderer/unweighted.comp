// Divides the weight out of a layer's pixels, for the pass whose name is defined.
const float FAINTEST = 1e-5;  // a pixel of less weight is empty

void divide(uniform vec4 sums[], uniform float farthest, buffer vec4 image[]) {
    for (int first = 0; first < sums.length(); first += LANES) {
        if (first + lane >= sums.length()) continue;
        vec4 sum = sums[first + lane], pixel = vec4(0.0);
#ifdef NORMAL
        pixel.z = 1.0;
#endif
        if (sum.a > FAINTEST) {
            vec3 value = sum.xyz / sum.a;
#if defined(MOTION)
            value = vec3(clamp(value.xy, -farthest, farthest), 0.0);
#elif defined(DEPTH)
            value = value.zzz;
#elif defined(NORMAL)
            value.z += 1e-6;
            value /= length(value);
#endif
            pixel = vec4(value, min(sum.a, 1.0));
        }
        image[first + lane] = pixel;
    }
}
