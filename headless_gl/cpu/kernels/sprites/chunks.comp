// Draws one band of each chunk of sprites. A call from Python for each would take longer.
uniform kernel u_chunks[];

void draw_band(int band, int shift) {
    for (int chunk = 0; chunk < u_chunks.length(); chunk++) invoke(u_chunks[chunk], band, shift);
}
