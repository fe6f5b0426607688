// Box-filters a sample that is `u_supersample` times the frame's size, and weights it.
uniform sampler2D u_source;
uniform int u_supersample;
uniform float u_weight;

out vec4 o_color;

void main() {
    if (!SOME(u_supersample > 1)) {
        o_color = own_texel(u_source) * u_weight;
        return;
    }
    ivec2 corner = ivec2(gl_FragCoord.xy) * u_supersample;
    vec4 sum = vec4(0.0);
    for (int y = 0; y < u_supersample; y++)
        for (int x = 0; x < u_supersample; x++) sum += texelFetch(u_source, corner + ivec2(x, y), 0);
    o_color = sum * u_weight;
}
