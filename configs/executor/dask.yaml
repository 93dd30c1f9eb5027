# A Dask cluster that is already running. Add a line like `address: tcp://10.0.0.5:8786`.
kind: dask
