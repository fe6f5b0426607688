"""When particles are born, and with what."""
