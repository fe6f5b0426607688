shader_type spatial;
render_mode unshaded;
varying vec3 world;
void vertex() {
    VERTEX += NORMAL * 0.06 * sin(VERTEX.y * 20.0);
    world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}
void fragment() { ALBEDO = world * 0.4 + 0.5; }
