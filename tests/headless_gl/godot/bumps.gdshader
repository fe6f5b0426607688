shader_type spatial;
render_mode diffuse_lambert, specular_disabled;
void fragment() {
    ALBEDO = vec3(0.8, 0.5, 0.3);
    EMISSION = vec3(0.0, 0.02, 0.1);
    NORMAL_MAP = vec3(0.5 + 0.25 * sin(UV * vec2(37.7, 18.85)), 1.0);
}
