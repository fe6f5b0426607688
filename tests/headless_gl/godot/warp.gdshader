shader_type canvas_item;
render_mode blend_add;
uniform sampler2D image : filter_linear, repeat_enable;
void fragment() {
    vec2 uv = UV * 1.5 + 0.1 * vec2(sin(UV.y * 6.0), cos(UV.x * 5.0));
    COLOR = texture(image, uv) * vec4(1.0, 1.0, 1.0, 0.7);
}
