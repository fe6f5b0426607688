"""A function for each kind of batch."""
