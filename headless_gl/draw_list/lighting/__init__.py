"""The lights of a view, and their shadows."""
