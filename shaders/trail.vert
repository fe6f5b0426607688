#include "color.glsl"
#include "tint.glsl"
#include "view.glsl"

in vec3 a_position;  // in view space
in vec4 a_color;
in vec4 a_ribbon;    // signed distance from the middle, half the width, along, intensity
in float a_dim;      // below 1 where the ribbon was widened to stay visible

uniform float u_mode;

out vec4 v_color;
out vec3 v_ribbon;

void main() {
    gl_Position = to_clip(a_position, 1.0);
    v_color = tint(a_color, a_ribbon.w, u_mode) * a_dim;
    v_ribbon = a_ribbon.xyz;
}
