"""Decodes images, clips and sound."""
