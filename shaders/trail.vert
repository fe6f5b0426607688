#include "color.glsl"
#include "tint.glsl"
#include "view.glsl"

in vec3 a_position;  // in view space
in vec4 a_color;
in vec4 a_ribbon;    // signed distance from the middle, half the width, along, intensity
in vec3 a_fade;      // pixels to the head and to the tail; the dimming of a widened ribbon

uniform float u_mode;

out vec4 v_color;
out vec3 v_ribbon;
out vec2 v_to_ends;
out vec3 v_point;

void main() {
    gl_Position = snapped(to_clip(a_position, 1.0));
    v_color = tint(a_color, a_ribbon.w, u_mode) * a_fade.z;
    v_ribbon = a_ribbon.xyz;
    v_point = a_position;
    v_to_ends = a_fade.xy;
}
