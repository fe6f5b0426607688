"""Frozen models, checked by pydantic's core.

pydantic itself would spend a quarter of a second of every command on importing and on defining the
sections. Here a class costs almost nothing until a file uses it. The names are pydantic's.
"""
