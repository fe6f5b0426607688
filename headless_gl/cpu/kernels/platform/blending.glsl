// GL's blending of a fragment shader's outputs.
buffer float u_pixels[];
uniform int u_pitch;

void blend_fragments(bool is_drawn) {
    vec4 color = is_drawn ? o_color : vec4(0.0);
#if defined(REPLACE)
    blend_runs(u_pixels, u_pitch, transpose_quads(o_color), vec4(0.0));
#elif defined(ADD)
    blend_runs(u_pixels, u_pitch, transpose_quads(color), vec4(1.0));
#elif defined(MULTIPLY)
    blend_runs(u_pixels, u_pitch, transpose_quads(color), transpose_quads(is_drawn ? o_transmittance : vec4(1.0)));
#else
    blend_over(u_pixels, u_pitch, color);
#endif
}

#ifdef DEPTH_BUFFER
buffer float u_depth_buffer[];  // in view space
#endif

// As `blend_fragments`, behind what has written its depth.
void blend_at_depth(bool is_drawn, float depth) {
#ifdef DEPTH_BUFFER
    ivec2 pixel = block_corner + BLOCK_PIXEL;
    is_drawn = is_drawn && depth <= u_depth_buffer[pixel.y * u_pitch + pixel.x];
#ifdef DEPTH_WRITE
    if (is_drawn) u_depth_buffer[pixel.y * u_pitch + pixel.x] = depth;
#endif
#endif
#ifndef DEPTH_ONLY
    blend_fragments(is_drawn);
#endif
}
