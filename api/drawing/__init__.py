"""Joins the simulation to the renderer."""
