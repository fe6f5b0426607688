// Repeats each pixel of the footage, so that the average of the samples gives it back.
#include "shaders/common/color.glsl"

uniform sampler2D u_footage;
uniform int u_supersample;
out vec4 o_color;

void main() {
    vec3 color = texelFetch(u_footage, ivec2(gl_FragCoord.xy) / u_supersample, 0).rgb;
    o_color = vec4(srgb_to_working(color), 1.0);
}
