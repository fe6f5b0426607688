// A whirlpool on a flat square: noise that is read in polar coordinates, and flows inwards.
shader_type spatial;
render_mode unshaded, blend_premul_alpha, cull_disabled;

uniform sampler2D noise;
uniform sampler2D colors : source_color;
uniform float phase;  // it repeats from 0 to 1
uniform float twist = 0.45;

void fragment() {
    vec2 at = (UV - 0.5) * 2.0;
    float radius = length(at), turn = atan(at.y, at.x) / TAU;
    float depth = -log(radius + 0.02);  // so that the arms shrink towards the middle
    vec2 polar = vec2(turn + twist * depth, depth);
    // atan jumps on the left, which would pick the wrong mipmap there.
    float broad = textureLod(noise, polar * vec2(2.0, 0.55) - phase * vec2(1.0, 1.0), 0.0).r;
    float fine = textureLod(noise, polar * vec2(4.0, 1.3) - phase * vec2(1.0, 2.0) + 0.2 * broad, 0.0).r;

    float edge = radius + 0.16 * (broad + fine - 1.0) - 0.76;
    float inside = smoothstep(0.02, -0.02, edge);
    float arms = smoothstep(0.02, 0.5, broad * fine) * (0.35 + 0.65 * smoothstep(0.05, 0.7, radius));
    float heat = 0.55 * arms * inside + 0.5 * exp(-abs(edge) * (edge > 0.0 ? 17.0 : 11.0)) * (0.4 + fine);
    heat = heat * smoothstep(1.0, 0.85, radius) + 0.8 * exp(-radius * 9.0);
    ALBEDO = texture(colors, vec2(heat, 0.5)).rgb * (1.0 + 3.0 * heat * heat);
    ALPHA = inside;
}
