shader_type spatial;
render_mode unshaded, world_vertex_coords, cull_front;
void vertex() { VERTEX.x += 0.3 * VERTEX.y; }
void fragment() {
    vec3 world = (INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
    ALBEDO = vec3(-VERTEX.z / 5.0, world.y * 0.4 + 0.5, SCREEN_UV.x);
}
