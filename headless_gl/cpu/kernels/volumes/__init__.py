"""The kernels of volumes."""
