"""`--scheduler`: drawing on Dask."""
