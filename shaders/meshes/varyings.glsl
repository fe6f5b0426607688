// What mesh.vert hands to mesh.frag. The includer defines VARYING and FLAT.
VARYING(vec3, v_point)
VARYING(vec3, v_normal)
VARYING(vec2, v_uv)
VARYING(vec4, v_color)
#ifdef LAYER_0
FLAT(mat4, v_layers)  // each one's uv scale and shift
#endif
#ifdef ONE_SIDED
FLAT(float, v_handedness)
#endif
#ifdef WIREFRAME
VARYING(vec3, v_barycentric)
#endif
#ifdef MOTION_LAYER
VARYING(vec3, v_later)
#endif
#undef VARYING
#undef FLAT
