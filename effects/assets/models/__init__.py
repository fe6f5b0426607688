"""Models: one form in memory, importers into it, and a packed format that loads fast."""
