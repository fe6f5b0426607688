"""`check` and `compare`, with goldens and reports."""
