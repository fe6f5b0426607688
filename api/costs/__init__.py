"""What an effect would cost in a game."""
