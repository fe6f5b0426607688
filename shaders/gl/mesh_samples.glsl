// Meshes are drawn into images of twice the view's size.
uniform sampler2D u_sample_colors, u_sample_depths;

vec4 sample_in(sampler2D image, int index) {
    return texelFetch(image, 2 * ivec2(gl_FragCoord.xy) + ivec2(index & 1, index >> 1), 0);
}

vec4 mesh_color(int index) {
    return sample_in(u_sample_colors, index);
}

vec4 mesh_depths() {
    vec4 depths;
    for (int index = 0; index < 4; index++) depths[index] = sample_in(u_sample_depths, index).r;
    return mix(vec4(FAR_AWAY), depths, greaterThan(depths, vec4(0.0)));
}
