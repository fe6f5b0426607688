"""Safe writes, what fxreel may replace, numbered names, and the ffmpeg process."""
