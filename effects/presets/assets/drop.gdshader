// A drop of liquid on a sprite.
shader_type spatial;
render_mode unshaded;
#include "liquid.gdshaderinc"

void fragment() {
    vec2 at = (UV - 0.5) * 2.0;
    float radius = length(at);
    vec3 normal = normalize(TANGENT * at.x - BINORMAL * at.y + NORMAL * sqrt(max(1.0 - radius * radius, 0.0)));
    // As a lens, it gathers the window's light on its far side.
    float caustic = smoothstep(0.55, 0.95, dot(normal, normalize(vec3(0.45, -0.65, 0.6))));
    ALBEDO = liquid(normal, VIEW, SCREEN_UV, 0.12) + tint * caustic * 0.5;
    ALPHA = COLOR.a * smoothstep(1.0, 1.0 - 2.5 * length(vec2(dFdx(UV.x), dFdy(UV.x))), radius);
}
