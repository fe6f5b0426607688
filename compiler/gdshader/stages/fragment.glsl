// The built-ins of the fragment stage of both types of shader.
const vec4 fxr_clip = u_fxr_projection * vec4(fxr_point, 1.0);
const vec4 FRAGCOORD = vec4(fxr_pixel, fxr_clip.z / fxr_clip.w, 1.0 / fxr_clip.w);
const vec2 SCREEN_UV = fxr_pixel / u_fxr_viewport;
const vec2 UV = fxr_vertex_writes_UV ? fxr_v_uv : fxr_uv;
vec3 NORMAL_MAP = vec3(0.5, 0.5, 1.0);
float NORMAL_MAP_DEPTH = 1.0;
bool fxr_discards = false;
