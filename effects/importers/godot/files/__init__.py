"""Godot's files as a tree of nodes and resources, whose values may be animated."""
