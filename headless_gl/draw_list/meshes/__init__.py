"""The drawables of meshes, water and outlines."""
