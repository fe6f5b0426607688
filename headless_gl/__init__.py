"""Arrays to pixels. `renderer` runs passes over a `draw_list`, on the back ends `gl` and `cpu`."""
