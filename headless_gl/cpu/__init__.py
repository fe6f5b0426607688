"""The numba back end: several times as fast as a software driver, for what it declares."""
