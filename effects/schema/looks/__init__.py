"""What things look like: materials, lights, meshes, beams, water and 2D sprites."""
