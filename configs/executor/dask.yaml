# The workers of a Dask cluster that is already running.
kind: dask
address: "" # its scheduler's, such as tcp://10.0.0.5:8786
timeout: 30 # seconds to wait for the scheduler, and then for a first worker
