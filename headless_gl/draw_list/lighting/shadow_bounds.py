"""The min/max shadow map, which finds most pixels wholly lit or wholly dark with one fetch."""

# A cell is this many texels wide, and bounds the depths in itself and in the eight round it. That
# must cover the filter's radius.
BOUNDS_CELL = 4
