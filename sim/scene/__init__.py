"""What is a function of time alone: posed meshes and beams."""
