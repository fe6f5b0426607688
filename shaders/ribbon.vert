#include "color.glsl"
#include "tint.glsl"
#include "view.glsl"

// See RIBBON_ATTRIBUTES.
in vec3 a_position;
in vec4 a_color;
in vec2 a_across, a_to_ends, a_overlap;
in float a_along, a_erosion, a_intensity, a_dimming;

uniform float u_blend_mode;

out vec4 v_color;
out vec2 v_across, v_to_ends, v_overlap;
out float v_along, v_erosion;
#ifdef LAYER_0
in mat4 a_layers;  // each layer's scale and shift
flat out mat4 v_layers;
#endif
out vec3 v_point;
#ifdef MOTION_LAYER
in vec2 a_motion;
out vec2 v_motion;
#endif

void main() {
#ifdef MOTION_LAYER
    v_motion = a_motion;
#endif
    gl_Position = snap_to_subpixel(to_clip(a_position, 1.0));
    v_color = tint(a_color, a_intensity, u_blend_mode) * a_dimming;
    v_across = a_across;
    v_along = a_along;
    v_erosion = a_erosion;
    v_overlap = a_overlap;
#ifdef LAYER_0
    v_layers = a_layers;
#endif
    v_point = a_position;
    v_to_ends = a_to_ends;
}
