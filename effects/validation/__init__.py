"""Frozen models, and the checking of raw data against their types.

The names are pydantic's. That library would take a quarter of a small job's time to import and to
define the sections; here a class costs almost nothing until a file uses it.
"""
