shader_type spatial;
render_mode diffuse_lambert, specular_disabled;
void fragment() {
    ALBEDO = vec3(0.2, 0.9, 0.4);
    ROUGHNESS = 0.4;
    ALPHA = 0.5 + 0.4 * NORMAL.y;
}
