"""The CPU back end. It compiles the shaders into its own rasterizers, which are in kernels/."""
