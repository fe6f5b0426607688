"""The arrays of particles, and the looks and trails that follow from them."""
