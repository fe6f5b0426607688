"""Users' shaders, in Godot 4's shading language. They are checked, and rewritten as plain GLSL."""
