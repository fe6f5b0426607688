"""The simulation: a description and a time in, plain arrays out. No GL, files or clock."""
