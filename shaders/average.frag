// Adds a share of a picture that is `u_zoom` times the frame's size.
uniform sampler2D u_layer;
uniform int u_zoom;
uniform float u_weight;

out vec4 o_color;

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * u_zoom;
    vec4 sum = vec4(0.0);
    for (int y = 0; y < u_zoom; y++)
        for (int x = 0; x < u_zoom; x++) sum += texelFetch(u_layer, corner + ivec2(x, y), 0);
    o_color = sum * u_weight;
}
