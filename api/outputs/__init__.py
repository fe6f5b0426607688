"""From output names to finished files."""
