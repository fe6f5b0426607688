// Averages the frame, by exact areas, onto a grid that does not depend on the frame's size.
#include "shaders/common/color.glsl"

uniform sampler2D u_scene;
uniform vec2 u_ratio;  // the frame's pixels to one of the grid's
uniform float u_threshold;

out vec4 o_color;

// How much of a pixel lies between two coordinates.
float overlap(float pixel, float low, float high) {
    return min(pixel + 1.0, high) - max(pixel, low);
}

// The back end's sums of light down each column of a box. The first comes before any of the second.
void sum_columns(sampler2D image, vec2 low, vec2 high);
vec3 column_sum(sampler2D image, float x, float top, float bottom);
#include <column_sums>

void main() {
    vec2 low = floor(gl_FragCoord.xy) * u_ratio;
    vec2 high = min(low + u_ratio, vec2(textureSize(u_scene, 0)));
    vec3 light = vec3(0.0);
    sum_columns(u_scene, low, high);
    for (float x = floor(low.x); x < high.x; x++) light += column_sum(u_scene, x, low.y, high.y) * overlap(x, low.x, high.x);
    light /= u_ratio.x * u_ratio.y;
    float peak = max(light.r, max(light.g, light.b));
    o_color = vec4(light * max(peak - u_threshold, 0.0) / max(peak, 1e-9), 0.0);
}
