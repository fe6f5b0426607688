"""Smoke and fire on a grid. Kernels are imported only by effects that have a fluid."""
