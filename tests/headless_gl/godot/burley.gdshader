shader_type spatial;
render_mode diffuse_burley, specular_disabled;
uniform sampler2D image : source_color, filter_linear;
void fragment() {
    ALBEDO = texture(image, UV).rgb;
    ROUGHNESS = 0.9;
}
