const bool fxr_is_in_world = fxr_mode_world_vertex_coords && !fxr_mode_skip_vertex_transform;
const vec3 fxr_binormal = cross(fxr_normal, fxr_tangent.xyz) * fxr_tangent.w;

vec3 VERTEX = fxr_is_in_world ? (MODEL_MATRIX * vec4(fxr_position, 1.0)).xyz : fxr_position;
vec3 NORMAL = fxr_is_in_world ? MODEL_NORMAL_MATRIX * fxr_normal : fxr_normal;
vec3 TANGENT = fxr_is_in_world ? mat3(MODEL_MATRIX) * fxr_tangent.xyz : fxr_tangent.xyz;
vec3 BINORMAL = fxr_is_in_world ? mat3(MODEL_MATRIX) * fxr_binormal : fxr_binormal;
vec2 UV = fxr_uv, UV2 = vec2(0.0);
vec4 COLOR = fxr_color, POSITION;
float ROUGHNESS = 1.0;
mat4 MODELVIEW_MATRIX = VIEW_MATRIX * MODEL_MATRIX, PROJECTION_MATRIX = u_fxr_projection;
mat3 MODELVIEW_NORMAL_MATRIX = mat3(VIEW_MATRIX) * MODEL_NORMAL_MATRIX;
const vec4 INSTANCE_CUSTOM = fxr_custom;
const int INSTANCE_ID = fxr_instance, VERTEX_ID = fxr_vertex;

// The point in view space that shows at a position in clip space.
vec3 fxr_unprojected(vec4 position) {
    // A quad over the screen is often put on the near or the far plane itself.
    if (position.w > 0.0 && position.z >= 0.0 && position.z <= position.w)
        position.z = clamp(position.z, 1e-6 * position.w, 0.999 * position.w);
    vec4 point = u_fxr_inv_projection * position;
    return point.xyz / point.w;
}

void fxr_finish() {
    if (!fxr_mode_skip_vertex_transform) {
        mat4 to_view = fxr_is_in_world ? VIEW_MATRIX : MODELVIEW_MATRIX;
        mat3 turn = fxr_is_in_world ? mat3(VIEW_MATRIX) : MODELVIEW_NORMAL_MATRIX;
        VERTEX = (to_view * vec4(VERTEX, 1.0)).xyz;
        NORMAL = turn * NORMAL;
        TANGENT = turn * TANGENT;
        BINORMAL = turn * BINORMAL;
    }
    if (fxr_writes_POSITION) fxr_point = fxr_unprojected(POSITION);
    else if (fxr_writes_PROJECTION_MATRIX) fxr_point = fxr_unprojected(PROJECTION_MATRIX * vec4(VERTEX, 1.0));
    else if (fxr_writes_VERTEX || fxr_writes_MODELVIEW_MATRIX || fxr_mode_skip_vertex_transform) fxr_point = VERTEX;
    fxr_v_normal = fxr_safe_normalize(NORMAL, vec3(0.0, 0.0, 1.0));
    fxr_v_tangent = fxr_safe_normalize(TANGENT, vec3(1.0, 0.0, 0.0));
    fxr_v_binormal = fxr_safe_normalize(BINORMAL, vec3(0.0, 1.0, 0.0));
    fxr_v_uv = UV;
    fxr_v_uv2 = UV2;
    fxr_v_color = COLOR;
    fxr_v_model = MODEL_MATRIX;
}
