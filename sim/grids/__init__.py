"""A fluid's grid, its snapshot, and the pressure solve on it."""
