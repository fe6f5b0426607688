// Runs a user's vertex() on a quad's corners. Its varyings are kept as the four terms of
// a + b x + c y + d x y, where x and y run over -1..1.
vec3 shaded_corner(vec2 side, float half_size, vec4 uv_rect, vec4 color) {
    fxr_position = vec3(side * half_size, 0.0);
    fxr_uv = uv_rect.xy + (side * 0.5 + 0.5) * uv_rect.zw;
    fxr_uv.y = 1.0 - fxr_uv.y;
    fxr_vertex = int(0.5 * side.x - side.y + 1.5);
    fxr_color = color;
    user_vertex();
    keep_varyings(0.25 * vec4(1.0, side, side.x * side.y), side == vec2(-1.0));
    return fxr_point * FLIP_Z;
}

// Return the corners in view space, if the shader moves them. `color` is sRGB.
mat4x3 shaded_corners(float half_size, vec4 uv_rect, vec4 color) {
    color.rgb = srgb_to_shader(color.rgb);
    vec3 first = shaded_corner(vec2(-1.0, -1.0), half_size, uv_rect, color);
    vec3 second = shaded_corner(vec2(1.0, -1.0), half_size, uv_rect, color);
    vec3 third = shaded_corner(vec2(-1.0, 1.0), half_size, uv_rect, color);
    return mat4x3(first, second, third, shaded_corner(vec2(1.0, 1.0), half_size, uv_rect, color));
}

// Fit a parallelogram. Return how far the corners are from it, along its own axes.
vec2 fit_quad(mat4x3 corners, out vec3 center, out vec3 across, out vec3 up) {
    center = corners * vec4(0.25);
    across = corners * vec4(-0.25, 0.25, -0.25, 0.25);
    up = corners * vec4(-0.25, -0.25, 0.25, 0.25);
    vec3 twist = corners * vec4(0.25, -0.25, -0.25, 0.25), normal = cross(across, up);
    vec2 own = vec2(dot(cross(twist, up), normal), dot(cross(across, twist), normal)) / max(dot(normal, normal), 1e-36);
    return clamp(own, -1.0, 1.0);
}
