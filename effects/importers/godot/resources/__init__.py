"""Curves, textures, meshes and materials."""
