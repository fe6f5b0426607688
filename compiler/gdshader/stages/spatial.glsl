// The built-ins of both stages of a spatial shader.
const mat4 VIEW_MATRIX = u_fxr_view, INV_VIEW_MATRIX = u_fxr_inv_view, MAIN_CAM_INV_VIEW_MATRIX = u_fxr_main_camera;
const mat4 INV_PROJECTION_MATRIX = u_fxr_inv_projection;
const mat4 MODEL_MATRIX = fxr_in_vertex ? fxr_model : fxr_v_model;
const mat3 MODEL_NORMAL_MATRIX = fxr_normal_matrix(mat3(MODEL_MATRIX));
const vec3 NODE_POSITION_WORLD = MODEL_MATRIX[3].xyz, NODE_POSITION_VIEW = (VIEW_MATRIX * MODEL_MATRIX[3]).xyz;
const vec3 CAMERA_POSITION_WORLD = INV_VIEW_MATRIX[3].xyz, CAMERA_DIRECTION_WORLD = INV_VIEW_MATRIX[2].xyz;
const vec2 VIEWPORT_SIZE = u_fxr_viewport;
const vec3 EYE_OFFSET = vec3(0.0);
const int VIEW_INDEX = 0, VIEW_MONO_LEFT = 0, VIEW_RIGHT = 1;
const bool OUTPUT_IS_SRGB = false;
const float CLIP_SPACE_FAR = 0.0;
