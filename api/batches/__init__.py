"""`batch`: many effects into one folder."""
