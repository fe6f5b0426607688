// Gradient maps. A ramp is one row of an image, which holds its running sum.
#ifdef RAMP
const float RAMP_TEXELS = 256.0;

// Return the ramp's mean colour within `width` round a brightness. With no width, one texel.
vec4 ramp_color(float ramp, float brightness, float width) {
    vec4 rect = mip_rect(ramp, 0.0);
    float middle = clamp(brightness, 0.0, 1.0) * (RAMP_TEXELS - 1.0) + 0.5;
    if (width == 0.0) middle = floor(middle) + 0.5;
    float reach = max(min(0.5 * RAMP_TEXELS * min(width, 0.1), min(middle, RAMP_TEXELS - middle)), 0.5);
    vec2 ends = (middle + vec2(-reach, reach) + 0.5) / rect.z;
    return max(bilinear(rect, vec2(ends.y, 0.5), false) - bilinear(rect, vec2(ends.x, 0.5), false), 0.0) * (0.5 / reach);
}
#endif
