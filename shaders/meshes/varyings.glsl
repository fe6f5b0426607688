// What mesh.vert hands to mesh.frag. The includer defines VARYING and FLAT.
VARYING(vec3, v_point)
VARYING(vec3, v_normal)
VARYING(vec2, v_uv)
VARYING(vec4, v_color)
#ifdef LAYER_0
FLAT(mat4, v_layers)  // each one's uv scale and shift
#endif
#ifdef NORMAL_MAP
VARYING(vec4, v_tangent)
#endif
#if defined(ONE_SIDED) || defined(USER_SHADER)
FLAT(float, v_handedness)
#endif
#ifdef WIREFRAME
VARYING(vec3, v_barycentric)
#endif
#ifdef MOTION_LAYER
VARYING(vec3, v_later)
#endif
#include <user_varyings>
#undef VARYING
#undef FLAT
