"""The forces, and the step that moves particles by them."""
