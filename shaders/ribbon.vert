#include "color.glsl"
#include "tint.glsl"
#include "view.glsl"

// See RIBBON_ATTRIBUTES.
in vec3 a_position;
in vec4 a_color;
in vec2 a_across, a_to_ends;
in float a_along, a_intensity, a_dimming;

uniform float u_blend_mode;

out vec4 v_color;
out vec2 v_across, v_to_ends;
out float v_along;
out vec3 v_point;

void main() {
    gl_Position = snap_to_subpixel(to_clip(a_position, 1.0));
    v_color = tint(a_color, a_intensity, u_blend_mode) * a_dimming;
    v_across = a_across;
    v_along = a_along;
    v_point = a_position;
    v_to_ends = a_to_ends;
}
