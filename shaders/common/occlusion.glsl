// What hides transparent things: the opaque meshes and the water, at four samples in each pixel.
uniform sampler2D u_scene_depth;

// Return the fraction of the pixel in which a point shows. Soft particles fade over `soft` units.
float soft_visibility(vec3 point, float soft) {
#ifdef NO_DEPTH_TEST
    vec4 passed = vec4(1.0);
#else
    vec4 gap = own_texel(u_scene_depth) - point.z;
    // A sprite that lies on a surface shows, though the samples are beside the pixel's middle.
    float bias = 1e-4 * point.z + 0.3 * fwidth(point.z);
    vec4 passed = soft > 0.0 ? clamp(gap / soft, 0.0, 1.0) : step(-bias, gap);
#endif
    return dot(u_clip_plane, vec4(point, 1.0)) < 0.0 ? 0.0 : dot(passed, vec4(0.25));
}
