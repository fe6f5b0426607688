"""Particles against colliders, and against each other."""
