"""The drawable and the batches of particle sprites."""
