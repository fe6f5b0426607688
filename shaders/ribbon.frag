#include "view.glsl"
#include "shapes.glsl"
#include "textures.glsl"
#include "blend.glsl"
#include "occlusion.glsl"

in vec4 v_color;
in vec2 v_across, v_to_ends;
in float v_along;
in vec3 v_point;

uniform float u_texture;
uniform float u_tiling;
uniform float u_soft;

void main() {
    // Dividing here, not at the vertices, keeps the middle straight where the ribbon tapers.
    float across = v_across.x / max(v_across.y, 1e-12);
#ifdef TEXTURE
    vec2 uv = vec2(across * 0.5 + 0.5, 1.0 - v_along * u_tiling);
    vec2 rate = max(sqrt(dFdx(uv) * dFdx(uv) + dFdy(uv) * dFdy(uv)), 1e-6);
    float edge = clamp((1.0 - abs(across)) * 0.5 / rate.x, 0.0, 1.0);
#ifdef IMAGES
    float inset = 0.5 / max(mip_rect(u_texture, 0.0).z, 64.0);
#else
    float inset = 0.5 / 64.0;
#endif
    uv.x = clamp(uv.x, inset, 1.0 - inset);
    vec4 texel = sample_texture(u_texture, uv, rate, true) * edge;
#else
    vec4 texel = vec4(quartic_falloff(across * across));
#endif
#ifdef OCCLUDED
    texel *= soft_visibility(v_point, u_soft);
#endif
    blend(v_color * texel * clamp(min(v_to_ends.x, v_to_ends.y), 0.0, 1.0), true);
}
