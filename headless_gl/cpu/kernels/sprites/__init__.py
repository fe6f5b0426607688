"""The kernels of sprites."""
