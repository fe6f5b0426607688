"""The meshes of a snapshot, placed and with their materials."""
