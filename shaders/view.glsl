// View space has x to the right, y up and z ahead. Pixels count from the top left, so that rows
// are read back in the order that images have them.
uniform vec2 u_viewport;
uniform vec2 u_middle;        // the pixel that the camera looks at
uniform float u_focal;        // pixels for one unit, at depth 1 in perspective
uniform float u_perspective;  // 1, or 0 if orthographic
uniform vec2 u_depth_map;     // clip z = x * depth + y

// Return homogeneous pixel coordinates. `place` is 1 for a point and 0 for a direction.
vec3 project(vec3 view, float place) {
    float w = u_perspective * view.z + (1.0 - u_perspective) * place;
    return vec3(view.xy * vec2(u_focal, -u_focal) + u_middle * w, w);
}

vec4 to_clip(vec3 view, float place) {
    vec3 pixel = project(view, place);
    float z = u_depth_map.x * view.z + u_depth_map.y * place;
    return vec4(pixel.xy * 2.0 / u_viewport - pixel.z, z, pixel.z);
}

// Drivers keep different fractions of a pixel. On a grid coarser than all, they agree on edges.
vec4 snapped(vec4 clip) {
    vec2 grid = 64.0 * u_viewport / max(clip.w, 1e-9);
    return clip.w > 1e-9 ? vec4((floor(clip.xy * grid) + 0.5) / grid, clip.zw) : clip;
}

// Return the point at this depth that shows at a pixel.
vec3 unproject(vec2 pixel, float depth) {
    float w = mix(1.0, depth, u_perspective);
    return vec3((pixel - u_middle) * vec2(1.0, -1.0) * w / u_focal, depth);
}

vec3 towards_eye(vec3 point) {
    return normalize(mix(vec3(0.0, 0.0, -1.0), -point, u_perspective));
}
