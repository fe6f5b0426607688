"""Finds and reads the files of an effect, as plain data that knows its lines."""
