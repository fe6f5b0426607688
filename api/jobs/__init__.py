"""What `batch` and `check` share: finding effects, and working on each in a process."""
