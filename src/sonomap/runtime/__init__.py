"""How work is executed: its settings, progress, threads, worker processes, Dask and the GPU."""
