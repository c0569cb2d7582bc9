"""Data that do not fit in memory: summaries of them, and reductions over Dask's partitions."""
