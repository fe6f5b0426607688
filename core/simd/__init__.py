"""Sixteen-lane vectors for numba kernels. They give the same bits on every CPU."""
