"""A snapshot as batches that any back end can draw. Nothing here uses OpenGL or the compiler."""
