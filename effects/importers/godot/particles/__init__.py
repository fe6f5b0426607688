"""Particle nodes as emitters."""
