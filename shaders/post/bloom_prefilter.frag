// Averages the frame, by exact areas, onto a grid that does not depend on the frame's size.
#include "shaders/common/color.glsl"

uniform sampler2D u_scene;
uniform vec2 u_ratio;  // the frame's pixels to one of the grid's
uniform float u_threshold;

out vec4 o_color;

void main() {
    vec2 low = floor(gl_FragCoord.xy) * u_ratio;
    vec2 high = min(low + u_ratio, vec2(textureSize(u_scene, 0)));
    vec3 light = vec3(0.0);
    for (float x = floor(low.x); x < high.x; x++) {
        vec3 column = vec3(0.0);
        for (float y = floor(low.y); y < high.y; y++)
            column += working_to_linear(texelFetch(u_scene, ivec2(x, y), 0).rgb) * (min(y + 1.0, high.y) - max(y, low.y));
        light += column * (min(x + 1.0, high.x) - max(x, low.x));
    }
    light /= u_ratio.x * u_ratio.y;
    float peak = max(light.r, max(light.g, light.b));
    o_color = vec4(light * max(peak - u_threshold, 0.0) / max(peak, 1e-9), 0.0);
}
