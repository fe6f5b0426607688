"""The OpenGL back end. It draws everything, and is the reference picture."""
