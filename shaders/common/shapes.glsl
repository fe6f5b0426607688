// The procedural textures, over -1..1 with y up. A "source" is a texture's number: an image of the
// batch or, below zero, one of these. Only the shapes that a draw uses are compiled.
#include <shape_numbers>

#ifdef MIXED_SOURCES
#define uses(source, shape) (source == shape)
#else
#define uses(source, shape) true
#endif

float quartic_falloff(float squared) {
    float inside = max(1.0 - squared, 0.0);
    return inside * inside;
}

// `texel` is how far `at` moves from one pixel to the next across the shape's edge.
float shape_alpha(float source, vec2 at, float texel) {
    float r2 = dot(at, at);
    float alpha = 1.0;
#ifdef SOFT_DISC
    if (uses(source, SHAPE_SOFT_DISC)) alpha = quartic_falloff(r2);
#endif
#ifdef DISC
    if (uses(source, SHAPE_DISC)) alpha = clamp((1.0 - sqrt(r2)) / texel + 0.5, 0.0, 1.0);
#endif
#ifdef GLOW
    if (uses(source, SHAPE_GLOW)) alpha = quartic_falloff(r2) / (1.0 + 12.0 * r2);
#endif
#ifdef RING
    float width = max(0.15, texel);  // thinner than a pixel, it is widened and dimmed
    float off = (sqrt(r2) - 0.85) / width;
    if (uses(source, SHAPE_RING)) alpha = quartic_falloff(off * off) * 0.15 / width;
#endif
#ifdef SPARK
    float head = (at.y - 0.6) / 0.4;
    float along = at.y > 0.6 ? quartic_falloff(head * head) : smoothstep(-1.0, 0.6, at.y);
    if (uses(source, SHAPE_SPARK)) alpha = along * quartic_falloff(at.x * at.x / (0.3 + 0.7 * along));
#endif
    return alpha;
}

// The mean of `shape_alpha` over the square.
float shape_mean(float source) {
    float mean = 1.0;
#ifdef SOFT_DISC
    if (uses(source, SHAPE_SOFT_DISC)) mean = 0.2617994;
#endif
#ifdef DISC
    if (uses(source, SHAPE_DISC)) mean = 0.7853982;
#endif
#ifdef GLOW
    if (uses(source, SHAPE_GLOW)) mean = 0.09339;
#endif
#ifdef RING
    if (uses(source, SHAPE_RING)) mean = 0.21363;
#endif
#ifdef SPARK
    if (uses(source, SHAPE_SPARK)) mean = 0.24352;
#endif
    return mean;
}
