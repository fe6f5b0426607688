"""Counts the triangles and fragments that an engine would draw."""
