// The 2x2 samples in a pixel at which meshes are drawn.
const float FAR_AWAY = 1e30;  // the depth where no mesh is

ivec2 sample_position(int index) {
    return 2 * ivec2(gl_FragCoord.xy) + ivec2(index & 1, index >> 1);
}

float mesh_depth(sampler2D depths, int index) {
    float depth = texelFetch(depths, sample_position(index), 0).r;
    return depth > 0.0 ? depth : FAR_AWAY;
}

#ifdef WATER
uniform vec4 u_water_plane;  // in view space; the normal is up

// Return the depth at which a sample's ray meets the water from above.
float water_depth(int index) {
    vec2 pixel = (vec2(sample_position(index)) + 0.5) / 2.0;
    float height = dot(u_water_plane, vec4(unproject(pixel, 0.0), 1.0));
    float drop = height - dot(u_water_plane, vec4(unproject(pixel, 1.0), 1.0));
    if (u_water_plane.w <= 0.0) return FAR_AWAY;
    // An orthographic ray may start under water. It met the surface behind the camera.
    return drop > 1e-7 ? height / drop : height < 0.0 ? 0.0 : FAR_AWAY;
}
#endif
