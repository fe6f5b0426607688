// A force field of hexagons, which burns away from the top as `cut` goes from 0 to 1.
shader_type spatial;
render_mode unshaded, blend_add, cull_disabled;

uniform vec3 tint : source_color = vec3(0.2, 0.6, 1.0);
uniform vec3 ember : source_color = vec3(1.0, 0.42, 0.1);
uniform float cut : hint_range(0.0, 1.0) = 0.0;
uniform sampler2D noise;

varying vec3 on_ball;

void vertex() {
    on_ball = VERTEX * 2.0;
}

// Returns the way from the nearest hexagon's middle, and that middle.
vec4 hexagon(vec2 at) {
    const vec2 cell = vec2(1.0, 1.7320508);
    vec2 even = mod(at, cell) - cell * 0.5, odd = mod(at - cell * 0.5, cell) - cell * 0.5;
    vec2 inside = dot(even, even) < dot(odd, odd) ? even : odd;
    return vec4(inside, at - inside);
}

void fragment() {
    // Mercator's projection keeps the hexagons regular, and shrinks them towards the top.
    float height = clamp(on_ball.y, -0.995, 0.995);
    vec4 cell = hexagon(vec2(UV.x, atanh(height) / TAU) * 34.0);
    vec2 side = abs(cell.xy);
    float lines = smoothstep(0.42, 0.5, max(side.x, dot(side, vec2(0.5, 0.8660254))));
    float flicker = texture(noise, cell.zw / 17.0 + TIME * 0.12).r;
    float rim = pow(1.0 - abs(dot(NORMAL, VIEW)), 3.0);
    float sweep = pow(fract(height * 0.7 - TIME * 0.6), 8.0);
    float glow = 0.012 + 1.6 * rim + lines * (0.1 + 0.9 * sweep) + 0.22 * smoothstep(0.58, 0.8, flicker);
    glow += 1.2 * smoothstep(0.06, 0.0, height);  // where it meets the ground

    float ragged = texture(noise, on_ball.xz * 0.45 + on_ball.y * 0.2).r - 0.5;
    float left = 1.45 - cut * 1.7 - height + 0.45 * ragged;  // below 0, it has burned
    float edge = smoothstep(0.1, 0.0, left);
    vec3 burning = ember * (9.0 * edge * edge * edge + 2.5 * lines * smoothstep(0.25, 0.0, left));
    ALBEDO = (tint * glow * smoothstep(0.0, 0.2, left) + burning) * (FRONT_FACING ? 1.0 : 0.4);
    ALPHA = smoothstep(0.0, 0.008, left);
}
