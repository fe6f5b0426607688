"""The kernels of meshes, shadow maps, water and outlines."""
