"""Trails and beams."""
