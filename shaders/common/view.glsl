// View space has x to the right, y up and z ahead. Pixels count from the top left, so that rows
// are read back in the order that images have them.
uniform vec2 u_viewport;
uniform vec2 u_principal_point;        // the pixel that the camera looks at
uniform float u_focal;        // pixels for one unit, at depth 1 in perspective
uniform float u_perspective;  // 1, or 0 if orthographic
uniform vec2 u_depth_range;       // near and far
uniform vec2 u_depth_to_clip;     // clip z = x * depth + y
uniform vec2 u_lens;          // its radius in pixels at depth 1, and one over the focus depth
uniform vec4 u_clip_plane;    // a reflection shows nothing beneath it

// Return homogeneous pixel coordinates. `view_w` is 1 for a point and 0 for a direction.
vec3 project(vec3 view, float view_w) {
    float w = u_perspective * view.z + (1.0 - u_perspective) * view_w;
    return vec3(view.xy * vec2(u_focal, -u_focal) + u_principal_point * w, w);
}

vec4 to_clip(vec3 view, float view_w) {
    vec3 pixel = project(view, view_w);
    float z = u_depth_to_clip.x * view.z + u_depth_to_clip.y * view_w;
    return vec4(pixel.xy * 2.0 / u_viewport - pixel.z, z, pixel.z);
}

// Drivers differ in their subpixel precision. On a grid coarser than all, they agree on edges.
vec4 snap_to_subpixel(vec4 clip) {
    vec2 grid = 64.0 * u_viewport / max(clip.w, 1e-9);
    return clip.w > 1e-9 ? vec4((floor(clip.xy * grid) + 0.5) / grid, clip.zw) : clip;
}

// Return the point at this depth that shows at a pixel.
vec3 unproject(vec2 pixel, float depth) {
    float w = mix(1.0, depth, u_perspective);
    return vec3((pixel - u_principal_point) * vec2(1.0, -1.0) * w / u_focal, depth);
}

vec3 to_eye(vec3 point) {
    return normalize(mix(vec3(0.0, 0.0, -1.0), -point, u_perspective));
}
