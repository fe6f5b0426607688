"""Simulates many small emitters as one, with the same bits.

A step of a few particles costs as much as one of hundreds. Emitters that differ only in how their
particles are born form a cohort: each spawns its own, and they share all the rest.
"""
