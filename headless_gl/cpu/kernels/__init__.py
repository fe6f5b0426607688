"""The compiled counterparts of the shaders. Importing any of them loads numba."""
