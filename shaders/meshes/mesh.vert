#include "shaders/common/color.glsl"
#include "shaders/common/view.glsl"

in vec3 a_position;
in vec3 a_normal;
in vec2 a_uv;
in vec4 a_color;                         // linear
in vec3 a_origin, a_x_axis, a_y_axis, a_z_axis;  // of the instance, in view space
in vec4 a_tint;                          // sRGB
in vec4 a_layer_0, a_layer_1, a_layer_2, a_layer_3;  // uv scale and shift
#if defined(NORMAL_MAP) || defined(USER_SHADER)
in vec4 a_tangent;  // w has the sign of the bitangent, and is one more than the vertex's number
#endif
#ifdef WIREFRAME
in vec3 a_barycentric;  // 0 on each edge that is drawn, and 1 at the opposite corner
#endif
#ifdef MOTION_LAYER
in vec4 a_later_x, a_later_y, a_later_w;  // from the model to the next frame's homogeneous pixels
in vec3 a_later_position;
#endif

uniform vec4 u_uv_transform;

#define VARYING(type, name) out type name;
#define FLAT(type, name) flat out type name;
#include "varyings.glsl"
#include <user_vertex>

#ifdef USER_SHADER
// In place of layers, an instance has its INSTANCE_CUSTOM with its number, and its matrix's rows.
vec3 shaded_vertex(vec3 position, bool is_later) {
    fxr_position = position;
    fxr_normal = normalize(a_normal + 1e-18);
    fxr_tangent = vec4(a_tangent.xyz, sign(a_tangent.w));
    fxr_uv = a_uv * u_uv_transform.xy + u_uv_transform.zw;
    fxr_uv.y = 1.0 - fxr_uv.y;
    fxr_color = a_color * vec4(srgb_to_shader(a_tint.rgb), a_tint.a);
    fxr_custom = vec4(a_layer_0.xyz, 1.0);
    fxr_instance = int(a_layer_0.w);
    fxr_vertex = int(abs(a_tangent.w)) - 1;
    fxr_is_later = is_later;
    fxr_point = (u_fxr_view * (fxr_model * vec4(position, 1.0))).xyz;
    user_vertex();
    return fxr_point * FLIP_Z;
}
#endif

void main() {
#ifdef USER_SHADER
    fxr_model = transpose(mat4(a_layer_1, a_layer_2, a_layer_3, vec4(0.0, 0.0, 0.0, 1.0)));
    mat4 to_view = u_fxr_view * fxr_model;
    mat3 axes = mat3(to_view[0].xyz * FLIP_Z, to_view[1].xyz * FLIP_Z, to_view[2].xyz * FLIP_Z);
#else
    mat3 axes = mat3(a_x_axis, a_y_axis, a_z_axis);
#endif
#if defined(MOTION_LAYER) && defined(DEFORMS)
    vec3 later = a_later_position;
#else
    vec3 later = a_position;
#endif
#if defined(MOTION_LAYER) && defined(DISPLACED)
    later = inverse(axes) * (shaded_vertex(later, true) - to_view[3].xyz * FLIP_Z);
#endif
#ifdef MOTION_LAYER
    v_later = vec4(later, 1.0) * mat3x4(a_later_x, a_later_y, a_later_w);
#endif
#ifdef USER_SHADER
    v_point = shaded_vertex(a_position, false);
#else
    v_point = a_origin + axes * a_position;
#endif
    gl_Position = snap_to_subpixel(to_clip(v_point, 1.0));
    float size = max(length(axes[0]), max(length(axes[1]), length(axes[2]))) + 1e-20;
    vec3 x = axes[0] / size, y = axes[1] / size, z = axes[2] / size;
    v_normal = normalize(mat3(cross(y, z), cross(z, x), cross(x, y)) * a_normal + 1e-18);
    v_normal *= dot(cross(x, y), z) < 0.0 ? -1.0 : 1.0;
#ifdef NORMAL_MAP
    // View space is left-handed, unless the instance or the view is mirrored.
    v_tangent = vec4(mat3(x, y, z) * a_tangent.xyz, sign(a_tangent.w) * (dot(cross(x, y), z) < 0.0 ? -1.0 : 1.0));
#endif
#if defined(ONE_SIDED) || defined(USER_SHADER)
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
