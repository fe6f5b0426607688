// Averages each pixel's 2x2 samples.
#include "shaders/meshes/clipping.glsl"

uniform sampler2D u_samples;

out vec4 o_color;

void main() {
#ifdef BRIGHT_EDGES
    ivec2 corner = 2 * ivec2(gl_FragCoord.xy);
    vec4 a = texelFetch(u_samples, corner, 0), b = texelFetch(u_samples, corner + ivec2(1, 0), 0);
    vec4 c = texelFetch(u_samples, corner + ivec2(0, 1), 0), d = texelFetch(u_samples, corner + 1, 0);
    o_color = MEAN_AS_SHOWN(a, b, c, d);
#else
    o_color = texture(u_samples, 2.0 * gl_FragCoord.xy / vec2(textureSize(u_samples, 0)));
#endif
}
