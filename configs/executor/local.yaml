# This machine's own cores.
kind: local
address: "" # only a cluster has one
