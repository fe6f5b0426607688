// Averages a layer that was drawn at twice the frame's size.
uniform sampler2D u_layer;

out vec4 o_color;

void main() {
    o_color = texture(u_layer, 2.0 * gl_FragCoord.xy / vec2(textureSize(u_layer, 0)));
}
