"""Finished frames: writing, reading and comparing them."""
