"""Units of work on the machines of a Dask cluster, which share no files with ours."""
