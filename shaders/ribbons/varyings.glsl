// What ribbon.vert hands to ribbon.frag. The includer defines VARYING and FLAT.
VARYING(vec4, v_color)
VARYING(vec2, v_across)
VARYING(vec2, v_to_ends)
VARYING(vec2, v_overlap)
VARYING(float, v_along)
VARYING(float, v_erosion)
VARYING(vec3, v_point)
#ifdef LAYER_0
FLAT(mat4, v_layers)  // each one's uv scale and shift
#endif
#ifdef MOTION_LAYER
VARYING(vec2, v_motion)
#endif
#include <user_varyings>
#undef VARYING
#undef FLAT
