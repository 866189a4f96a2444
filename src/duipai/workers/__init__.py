"""Run units of work in parallel: in this machine's processes, or on a Dask cluster."""
