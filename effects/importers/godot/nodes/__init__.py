"""The other nodes: meshes, canvas items, lights, the camera and the environment."""
