// Blurs one level of the pyramid into the next, smaller or larger.
uniform sampler2D u_source;
uniform vec2 u_target_texel;
uniform vec2 u_source_texel;
uniform vec2 u_weights;  // of the light that is read, and of what the level already holds

out vec4 o_color;

void main() {
    vec2 uv = gl_FragCoord.xy * u_target_texel;
    vec3 light = vec3(0.0);
#ifdef FOUR_TAPS
    for (int corner = 0; corner < 4; corner++) {
        vec2 side = vec2(corner & 1, corner >> 1) * 1.4142 - 0.7071;
        light += textureLod(u_source, uv + side * u_source_texel, 0.0).rgb * 0.25;
    }
#else
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float tent = float((2 - abs(x)) * (2 - abs(y))) / 16.0;
            light += textureLod(u_source, uv + vec2(x, y) * u_source_texel, 0.0).rgb * tent;
        }
    }
#endif
    o_color = vec4(light * u_weights.x, 1.0 - u_weights.y);
}
