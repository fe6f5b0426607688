// The vertical half of a distance transform: a highlight over the mask, an outline round it.
#include "shaders/common/color.glsl"

uniform sampler2D u_rows;
uniform int u_radius;
uniform float u_width;
uniform vec4 u_color, u_highlight;  // sRGB and alpha

out vec4 o_color;

void main() {
    float nearest = 1e4;  // to the mask's edge, plus half a pixel
    for (int down = -u_radius; down <= u_radius; down++) {
        vec4 row = texel_beside(u_rows, ivec2(0, down));
        if (row.z > 0.0) nearest = min(nearest, length(vec2(row.y, down)) + 1.0 - row.z);
    }
    float inside = own_texel(u_rows).x;
    float line = max(clamp(u_width + 1.0 - nearest, 0.0, 1.0) - inside, 0.0);
    o_color = vec4(srgb_to_working(u_color.rgb), 1.0) * u_color.a * line
            + vec4(srgb_to_working(u_highlight.rgb), 1.0) * u_highlight.a * inside;
}
