# This machine's own cores.
kind: local
