shader_type canvas_item;
uniform vec4 tint : source_color = vec4(0.3, 0.6, 1.0, 1.0);
void fragment() {
    vec2 p = UV * 2.0 - 1.0;
    float wave = 0.5 + 0.5 * sin(length(p) * 14.0 + atan(p.y, p.x) * 3.0);
    COLOR = vec4(tint.rgb * wave, smoothstep(1.0, 0.6, length(p)));
}
