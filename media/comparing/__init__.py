"""Decides whether two sets of frames are the same."""
