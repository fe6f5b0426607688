"""Runs a frame's passes, and chooses a back end for each batch."""
