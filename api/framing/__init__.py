"""`camera: auto` and `duration: auto`."""
