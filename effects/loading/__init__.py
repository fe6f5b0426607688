"""From a file or a mapping, with its changes, to a valid effect."""
