// Upsamples a half-resolution layer bilinearly.
uniform sampler2D u_layer;
uniform vec2 u_scale;

out vec4 o_color;

void main() {
    // The layer has a border of one texel, so the frame's edge is filtered like the rest.
    o_color = texture(u_layer, (gl_FragCoord.xy + 2.0) * u_scale);
    if (!SOME(o_color != vec4(0.0))) discard;
}
