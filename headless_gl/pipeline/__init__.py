"""What a back end implements, and the passes and targets that it works in."""
