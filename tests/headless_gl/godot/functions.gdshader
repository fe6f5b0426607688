shader_type canvas_item;
render_mode blend_mul;
void parts(float x, out float low, inout float high) { low = mod(x, 0.3); high += pow(x, 2.5); }
void fragment() {
    float low;
    float high = 0.1;
    parts(UV.x, low, high);
    vec3 bent = refract(normalize(vec3(UV - 0.5, -1.0)), vec3(0.0, 0.0, 1.0), 0.7);
    COLOR = vec4(low * 3.0, min(high, 1.0) * exp(-UV.y), acos(bent.x + bent.y) / 2.0, 1.0);
}
