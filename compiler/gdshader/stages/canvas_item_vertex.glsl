// The item's own units are its texture's pixels, with y down; in post, from the top left.
const vec2 fxr_size = u_fxr_texture.zw * vec2(1.0, -1.0), fxr_origin = fxr_is_post ? 0.5 * u_fxr_texture.zw : vec2(0.0);

vec2 fxr_on_canvas(vec2 own) {
    vec4 clip = u_fxr_projection * (u_fxr_view * (fxr_model * vec4((own - fxr_origin) / fxr_size, 0.0, 1.0)));
    return (clip.xy / clip.w * 0.5 + 0.5) * u_fxr_viewport;
}

const vec2 fxr_at_origin = fxr_on_canvas(vec2(0.0));
const mat2 fxr_axes = mat2(
    (fxr_on_canvas(vec2(fxr_size.x, 0.0)) - fxr_at_origin) / fxr_size.x,
    (fxr_on_canvas(vec2(0.0, fxr_size.y)) - fxr_at_origin) / fxr_size.y);
const mat4 MODEL_MATRIX = mat4(
    vec4(fxr_axes[0], 0.0, 0.0), vec4(fxr_axes[1], 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0), vec4(fxr_at_origin, 0.0, 1.0));
const mat4 CANVAS_MATRIX = mat4(1.0);
const mat4 SCREEN_MATRIX = mat4(
    vec4(2.0 / u_fxr_viewport.x, 0.0, 0.0, 0.0), vec4(0.0, 2.0 / u_fxr_viewport.y, 0.0, 0.0),
    vec4(0.0, 0.0, 1.0, 0.0), vec4(-1.0, -1.0, 0.0, 1.0));
const vec4 INSTANCE_CUSTOM = fxr_custom;
const int INSTANCE_ID = fxr_instance, VERTEX_ID = fxr_vertex;

const vec2 fxr_own = fxr_position.xy * fxr_size + fxr_origin;
vec2 VERTEX = fxr_mode_world_vertex_coords ? fxr_axes * fxr_own + fxr_at_origin : fxr_own;
vec2 UV = fxr_uv;
vec4 COLOR = fxr_color;

void fxr_finish() {
    if (fxr_mode_world_vertex_coords || fxr_mode_skip_vertex_transform) VERTEX = inverse(fxr_axes) * (VERTEX - fxr_at_origin);
    if (fxr_writes_VERTEX || fxr_mode_skip_vertex_transform)
        fxr_point = (u_fxr_view * (fxr_model * vec4((VERTEX - fxr_origin) / fxr_size, fxr_position.z, 1.0))).xyz;
    fxr_v_uv = UV;
    fxr_v_color = COLOR;
}
