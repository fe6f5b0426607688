"""What follows from a valid effect: its hash, its limits, its loop and its timing."""
