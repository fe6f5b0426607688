#include "shaders/common/color.glsl"
#include "shaders/common/view.glsl"

in vec3 a_position;
in vec3 a_normal;
in vec2 a_uv;
in vec4 a_color;                         // linear
in vec3 a_origin, a_x_axis, a_y_axis, a_z_axis;  // of the instance, in view space
in vec4 a_tint;                          // sRGB
in vec4 a_layer_0, a_layer_1, a_layer_2, a_layer_3;  // uv scale and shift
#ifdef WIREFRAME
in vec3 a_barycentric;  // 0 on each edge that is drawn, and 1 at the opposite corner
#endif
#ifdef MOTION_LAYER
in vec4 a_later_x, a_later_y, a_later_w;  // from the model to the next frame's homogeneous pixels
in vec3 a_later_position;
#endif

#define VARYING(type, name) out type name;
#define FLAT(type, name) flat out type name;
#include "varyings.glsl"

void main() {
#if defined(MOTION_LAYER) && defined(DEFORMS)
    v_later = vec4(a_later_position, 1.0) * mat3x4(a_later_x, a_later_y, a_later_w);
#elif defined(MOTION_LAYER)
    v_later = vec4(a_position, 1.0) * mat3x4(a_later_x, a_later_y, a_later_w);
#endif
    v_point = a_origin + mat3(a_x_axis, a_y_axis, a_z_axis) * a_position;
    gl_Position = snap_to_subpixel(to_clip(v_point, 1.0));
    float size = max(length(a_x_axis), max(length(a_y_axis), length(a_z_axis))) + 1e-20;
    vec3 x = a_x_axis / size, y = a_y_axis / size, z = a_z_axis / size;
    v_normal = normalize(mat3(cross(y, z), cross(z, x), cross(x, y)) * a_normal + 1e-18);
    v_normal *= dot(cross(x, y), z) < 0.0 ? -1.0 : 1.0;
#ifdef ONE_SIDED
    v_handedness = dot(cross(x, y), z);
#endif
    v_uv = a_uv;
    v_color = a_color * vec4(srgb_to_linear(a_tint.rgb), 1.0);
#if !defined(OPAQUE)
    v_color.a *= a_tint.a;
#endif
#ifdef LAYER_0
    v_layers[0] = a_layer_0;
#endif
#ifdef LAYER_1
    v_layers[1] = a_layer_1;
#endif
#ifdef LAYER_2
    v_layers[2] = a_layer_2;
#endif
#ifdef LAYER_3
    v_layers[3] = a_layer_3;
#endif
#ifdef WIREFRAME
    v_barycentric = a_barycentric;
#endif
}
