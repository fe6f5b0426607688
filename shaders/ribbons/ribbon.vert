#include "shaders/common/color.glsl"
#include "shaders/common/tint.glsl"
#include "shaders/common/view.glsl"

// See RIBBON_ATTRIBUTES.
in vec3 a_position;
in vec4 a_color;
in vec2 a_across, a_to_ends, a_overlap;
in float a_along, a_erosion, a_intensity, a_dimming;
#ifdef LAYER_0
in mat4 a_layers;
#endif
#ifdef MOTION_LAYER
in vec2 a_motion;
#endif

uniform float u_blend_mode;

#define VARYING(type, name) out type name;
#define FLAT(type, name) flat out type name;
#include "varyings.glsl"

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
