"""Arrays in, pixels out, in a headless OpenGL context. One file for each pass."""
