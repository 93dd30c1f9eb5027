# The default statistics, and those of a small network, which `hdrgroup train` fits in minutes.
kind: network
