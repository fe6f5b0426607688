"""The compiled twin of sprite.vert and sprite.frag. Only `splat_pass.py` uses it."""
