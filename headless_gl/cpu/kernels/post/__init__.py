"""The kernels that work on whole frames."""
