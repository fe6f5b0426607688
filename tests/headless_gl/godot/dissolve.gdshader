shader_type spatial;
render_mode unshaded, cull_disabled;
uniform sampler2D image : filter_linear;
void fragment() {
    float level = texture(image, UV * vec2(2.0, 1.0)).r;
    if (level < 0.4) { discard; }
    ALBEDO = FRONT_FACING ? mix(vec3(1.0, 0.4, 0.0), vec3(0.1), smoothstep(0.4, 0.7, level)) : vec3(0.0, 0.0, 0.5);
}
