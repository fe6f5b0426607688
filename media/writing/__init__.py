"""The output formats, and the queue that feeds them."""
