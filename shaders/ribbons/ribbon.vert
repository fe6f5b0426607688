#include "shaders/common/color.glsl"
#include "shaders/common/tint.glsl"
#include "shaders/common/view.glsl"

// See RIBBON_ATTRIBUTES.
in vec3 a_position;
in vec4 a_color;
in vec2 a_across, a_to_ends, a_overlap;
in float a_along, a_erosion, a_intensity, a_dimming;
#if defined(LAYER_0) || defined(USER_SHADER)
in mat4 a_layers;
#endif
#ifdef MOTION_LAYER
in vec2 a_motion;
#endif

uniform float u_blend_mode;

#define VARYING(type, name) out type name;
#define FLAT(type, name) flat out type name;
#include "varyings.glsl"
#include <user_vertex>

#ifdef USER_SHADER
// Its model space is the world. In place of layers, a strip has its INSTANCE_CUSTOM and its number.
vec3 shaded_vertex() {
    fxr_point = a_position * FLIP_Z;
    fxr_position = (u_fxr_inv_view * vec4(fxr_point, 1.0)).xyz;
    fxr_normal = u_fxr_inv_view[2].xyz;
    fxr_tangent.xyz = u_fxr_inv_view[0].xyz;
    fxr_uv = vec2(0.5 + 0.5 * sign(a_across.x), a_along);
    fxr_color = vec4(srgb_to_shader(a_color.rgb), a_color.a);
    fxr_custom.xyz = a_layers[0].xyz;
    fxr_instance = int(a_layers[0].w);
    user_vertex();
    return fxr_point * FLIP_Z;
}
#endif

void main() {
#ifdef MOTION_LAYER
    v_motion = a_motion;
#endif
#ifdef USER_SHADER
    v_point = shaded_vertex();
    v_color = untinted(a_intensity, u_blend_mode) * a_dimming;
#else
    v_point = a_position;
    v_color = tint(a_color, a_intensity, u_blend_mode) * a_dimming;
#endif
    gl_Position = snap_to_subpixel(to_clip(v_point, 1.0));
    v_across = a_across;
    v_along = a_along;
    v_erosion = a_erosion;
    v_overlap = a_overlap;
#ifdef LAYER_0
    v_layers = a_layers;
#endif
    v_to_ends = a_to_ends;
}
