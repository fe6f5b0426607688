// What tiles.comp leaves of the meshes. It writes no colours where a tile has none.
uniform sampler2D u_mesh_depths;
uniform vec4 u_samples[];
uniform int u_sample_rows;  // a mask, since one band's may be all that is kept

vec4 mesh_depths() {
    return own_texel(u_mesh_depths);
}

vec4 mesh_color(int index) {
    int first = 4 * ((block_corner.y & u_sample_rows) * u_mesh_depths.pitch + block_corner.x);
    vec4 color = u_samples[first + index + 4 * BLOCK_PIXEL.x];
    return mesh_depths()[index] < FAR_AWAY ? color : vec4(0.0);
}
