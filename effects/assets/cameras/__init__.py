"""Cameras that a tracker or a 3D program has exported."""
