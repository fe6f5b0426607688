"""The GLSL that both back ends draw with. docs/kernels.md tells how it is put together."""
