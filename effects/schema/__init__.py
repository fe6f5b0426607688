"""What an effect file may say. Docstrings and field descriptions are the reference manual."""
