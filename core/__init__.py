"""What several parts need and none owns: exact maths, random numbers, threads, workers."""
