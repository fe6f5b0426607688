"""Where and when particles are born, and what moves them."""
