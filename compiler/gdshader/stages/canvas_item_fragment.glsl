const vec2 VERTEX = fxr_pixel, SCREEN_PIXEL_SIZE = 1.0 / u_fxr_viewport;
vec4 COLOR = fxr_v_color * texture(TEXTURE, UV);
vec3 NORMAL = vec3(0.0, 0.0, 1.0);

void fxr_finish() {
    fxr_is_discarded = fxr_discards;
    fxr_albedo = COLOR.rgb;
    fxr_alpha = fxr_saturate(COLOR.a);
    NORMAL.y = -NORMAL.y;
    if (fxr_writes_NORMAL_MAP) NORMAL = fxr_mapped_normal(NORMAL, vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), NORMAL_MAP, NORMAL_MAP_DEPTH);
    if (fxr_writes_NORMAL || fxr_writes_NORMAL_MAP) fxr_shading_normal = fxr_safe_normalize(NORMAL, vec3(0.0, 0.0, 1.0));
}
