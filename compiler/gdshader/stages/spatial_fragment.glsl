const mat4 PROJECTION_MATRIX = u_fxr_projection;
const vec3 VERTEX = fxr_point;
const vec3 VIEW = u_fxr_projection[3][3] == 0.0 ? -normalize(fxr_point) : vec3(0.0, 0.0, 1.0);
const vec2 UV2 = fxr_v_uv2;
const vec4 COLOR = fxr_v_color;
const bool FRONT_FACING = fxr_is_front;

// A ribbon's vertices know no directions: those are found from the pixels beside this one.
vec3 fxr_direction_of(float coordinate, vec3 normal) {
    vec3 across = dFdx(fxr_point), down = dFdy(fxr_point);
    vec3 gradient = cross(down, normal) * dFdx(coordinate) + cross(normal, across) * dFdy(coordinate);
    return fxr_safe_normalize(gradient / dot(cross(across, down), normal), vec3(1.0, 0.0, 0.0));
}

const vec3 fxr_flat_normal = fxr_safe_normalize(cross(dFdy(fxr_point), dFdx(fxr_point)) * 1e6, vec3(0.0, 0.0, 1.0));
const vec3 fxr_normal_given = fxr_is_ribbon && !fxr_vertex_writes_NORMAL ? fxr_flat_normal
    : fxr_safe_normalize(fxr_v_normal, vec3(0.0, 0.0, 1.0)) * (fxr_is_front ? 1.0 : -1.0);
vec3 NORMAL = fxr_normal_given;
vec3 TANGENT = fxr_is_ribbon ? fxr_direction_of(fxr_uv.x, fxr_flat_normal) : fxr_safe_normalize(fxr_v_tangent, vec3(0.0));
vec3 BINORMAL = fxr_is_ribbon ? -fxr_direction_of(fxr_uv.y, fxr_flat_normal) : fxr_safe_normalize(fxr_v_binormal, vec3(0.0));
vec3 ALBEDO = vec3(1.0), EMISSION = vec3(0.0), BACKLIGHT = vec3(0.0);
float ALPHA = 1.0, ALPHA_SCISSOR_THRESHOLD = 0.0, PREMUL_ALPHA_FACTOR = 1.0;
float METALLIC = 0.0, ROUGHNESS = 1.0, SPECULAR = 0.5, RIM = 0.0, RIM_TINT = 0.0, AO = 1.0, AO_LIGHT_AFFECT = 0.0;

void fxr_finish() {
    fxr_is_discarded = fxr_discards || (fxr_writes_ALPHA_SCISSOR_THRESHOLD && ALPHA < ALPHA_SCISSOR_THRESHOLD);
    fxr_alpha = fxr_writes_ALPHA_SCISSOR_THRESHOLD ? 1.0 : fxr_saturate(ALPHA);
    fxr_albedo = ALBEDO * PREMUL_ALPHA_FACTOR;
    if (fxr_writes_NORMAL_MAP) NORMAL = fxr_mapped_normal(NORMAL, TANGENT, BINORMAL, NORMAL_MAP, NORMAL_MAP_DEPTH);
    if (fxr_writes_NORMAL || fxr_writes_NORMAL_MAP) fxr_shading_normal = fxr_safe_normalize(NORMAL, fxr_normal_given);
    else if (!fxr_mode_unshaded) fxr_shading_normal = NORMAL;
    if (fxr_mode_unshaded) return;
    fxr_emission = EMISSION * PREMUL_ALPHA_FACTOR;
    fxr_backlight = BACKLIGHT;
    fxr_metallic = fxr_saturate(METALLIC);
    fxr_roughness = fxr_saturate(ROUGHNESS);
    fxr_specular = fxr_saturate(SPECULAR);
    fxr_rim = vec2(RIM, RIM_TINT);
    fxr_occlusion = vec2(AO, mix(1.0, AO, AO_LIGHT_AFFECT));
}
