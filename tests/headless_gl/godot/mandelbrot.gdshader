shader_type canvas_item;
void fragment() {
    vec2 c = UV * 2.5 - vec2(1.9, 1.25);
    vec2 z = vec2(0.0);
    int turns = 0;
    while (turns < 9) {
        z = mat2(z, vec2(-z.y, z.x)) * z + c;
        if (dot(z, z) > 4.0) { break; }
        turns++;
    }
    COLOR = vec4(float(turns) / 9.0, float(turns % 3) / 2.0, float(turns & 1), 1.0);
}
