shader_type spatial;
render_mode unshaded, blend_add, cull_disabled;
uniform vec4 tint : source_color = vec4(0.3, 0.6, 1.0, 1.0);
void fragment() {
    ALBEDO = tint.rgb;
    ALPHA = 0.4 * pow(1.0 - abs(dot(NORMAL, VIEW)), 2.0);
}
